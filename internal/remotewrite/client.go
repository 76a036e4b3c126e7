// Package remotewrite sends samples by Prometheus remote write 1.0.
package remotewrite

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/s2"
	"golang.org/x/sync/errgroup"

	"meraki-collector/internal/clock"
	"meraki-collector/internal/config"
	"meraki-collector/internal/logging"
	"meraki-collector/internal/retryafter"
	"meraki-collector/internal/secret"
	"meraki-collector/internal/series"
	"meraki-collector/internal/version"
)

// maxMessageBytes is Amazon Managed Prometheus's limit on a request, the lowest known.
const maxMessageBytes = 1_000_000

// A Client writes to one receiver. One Write runs at a time.
type Client struct {
	cfg              config.RemoteWrite
	url              *url.URL // without its user and password
	username, region string
	credentials      Credentials
	transport        http.RoundTripper
	clock            clock.Clock

	message []byte
}

// New returns a client for validated settings.
func New(cfg config.RemoteWrite, credentials Credentials, transport http.RoundTripper, clk clock.Clock) (*Client, error) {
	u, err := url.Parse(cfg.URL.Reveal())
	if err != nil {
		return nil, errors.New("MERAKI_EXPORTER_REMOTE_WRITE__URL is not a URL")
	}
	if password, ok := u.User.Password(); ok && credentials.Password == nil {
		credentials.Password = secret.Literal(password)
	}
	c := &Client{
		cfg: cfg, url: u, credentials: credentials, transport: transport, clock: clk,
		username: cmp.Or(cfg.Username, u.User.Username()), region: cmp.Or(cfg.SigV4Region, managedRegion(u.Hostname())),
	}
	u.User = nil
	return c, nil
}

// CommonLabels returns the labels that a scrape would have added, sorted.
func CommonLabels(cfg *config.Config) []series.Label {
	labels := []series.Label{
		{Name: "job", Value: cfg.RemoteWrite.Job},
		{Name: "instance", Value: cmp.Or(cfg.RemoteWrite.Instance, cfg.Meraki.OrgID)},
	}
	for name, value := range cfg.RemoteWrite.Labels {
		labels = append(labels, series.Label{Name: name, Value: value})
	}
	slices.SortFunc(labels, func(a, b series.Label) int { return strings.Compare(a.Name, b.Name) })
	return labels
}

// A Batch is samples of distinct series, with one timestamp.
type Batch struct {
	Samples  []series.Sample
	Stamp    int64
	Common   []series.Label
	Deadline time.Time // no request starts after it
}

// A Result counts what became of a batch.
type Result struct {
	Requests, Bytes int
	Accepted        int    // samples
	Refused         int    // samples that the receiver will never take
	Refusal         string // its words
	RefusedFamilies []string
}

// Add includes another result.
func (r *Result) Add(other Result) {
	r.Requests, r.Bytes = r.Requests+other.Requests, r.Bytes+other.Bytes
	r.Accepted, r.Refused, r.Refusal = r.Accepted+other.Accepted, r.Refused+other.Refused, cmp.Or(other.Refusal, r.Refusal)
	r.RefusedFamilies = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.RefusedFamilies, other.RefusedFamilies))))
}

// Write sends a batch in parallel requests, and returns when all are answered.
// After an error some samples may have been stored, and the batch should be sent again.
func (c *Client) Write(ctx context.Context, b Batch) (Result, error) {
	var (
		mu    sync.Mutex
		total Result
	)
	// Requests in flight are not cancelled by another's failure: one that landed
	// late, behind the next tick's, would be out of order.
	requests, failed := errgroup.WithContext(ctx)
	requests.SetLimit(c.cfg.Concurrency)
	e := newEncoder(b.Common)
	e.stamp = b.Stamp
	rest := b.Samples
	for len(rest) > 0 && failed.Err() == nil {
		part := rest[:min(len(rest), c.cfg.MaxSamplesPerRequest)]
		for c.message = e.request(c.message[:0], part); len(c.message) > maxMessageBytes && len(part) > 1; {
			part = part[:len(part)/2]
			c.message = e.request(c.message[:0], part)
		}
		rest = rest[len(part):]
		body := compress(c.message)
		requests.Go(func() error {
			result, err := c.deliver(ctx, b, part, body)
			mu.Lock()
			defer mu.Unlock()
			total.Add(result)
			return err
		})
	}
	err := requests.Wait()
	if err == nil && len(rest) > 0 {
		err = ctx.Err()
	}
	return total, err
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// compress returns a copy of the right size, as snappy wants room for the worst case.
func compress(message []byte) []byte {
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	*buffer = s2.EncodeSnappy((*buffer)[:cap(*buffer)], message)
	return bytes.Clone(*buffer)
}

// ErrNoTime means that the tick ended before a request could start.
var ErrNoTime = errors.New("the tick ran out of time to send")

// deliver gets one request to the receiver, or learns that it never will.
func (c *Client) deliver(ctx context.Context, b Batch, part []series.Sample, body []byte) (Result, error) {
	var result Result
	for attempt, refreshed := 0, false; ; attempt++ {
		if c.clock.Now().After(b.Deadline) {
			return result, ErrNoTime
		}
		a, err := c.post(ctx, body)
		if err != nil {
			return result, fmt.Errorf("remote write to %s failed: %w", c.url.Host, err)
		}
		result.Requests, result.Bytes = result.Requests+1, result.Bytes+len(body)
		// The first retry is at once: a connection goes stale while Lambda has the process frozen.
		attempts, pause := 3, cmp.Or(a.retryAfter, time.Duration(attempt)*time.Second)
		switch {
		case a.status/100 == 2:
			result.Accepted = len(part)
			return result, nil
		case a.status == http.StatusRequestEntityTooLarge && len(part) > 1:
			e := newEncoder(b.Common)
			e.stamp = b.Stamp
			for half := range slices.Chunk(part, (len(part)+1)/2) {
				r, err := c.deliver(ctx, b, half, compress(e.request(nil, half)))
				if result.Add(r); err != nil {
					return result, err
				}
			}
			return result, nil
		case a.status == http.StatusBadRequest || a.status == http.StatusConflict || a.status == http.StatusUnprocessableEntity:
			result.Refused, result.Refusal = len(part), a.reason
			for _, s := range part {
				result.RefusedFamilies = append(result.RefusedFamilies, s.Name)
			}
			return result, nil
		case a.status == http.StatusTooManyRequests:
			attempts, pause = 6, cmp.Or(a.retryAfter, time.Second/2<<attempt)
		case a.status == http.StatusUnauthorized && !refreshed && c.rotated(ctx, a.secret):
			refreshed = true
			continue
		case a.status != 0 && a.status < 500 && a.status != http.StatusRequestTimeout:
			attempts = 1 // a wrong URL or credential; the samples keep until it is mended
		}
		resume := c.clock.Now().Add(pause)
		if attempt+1 >= attempts || resume.After(b.Deadline) || c.clock.SleepUntil(ctx, resume) != nil {
			return result, c.explain(a)
		}
	}
}

type answer struct {
	status     int // 0 if there was none
	reason     string
	retryAfter time.Duration
	secret     string
}

// post makes one request. An error means that it could not even be made.
func (c *Client) post(ctx context.Context, body []byte) (answer, error) {
	ctx, cancel := context.WithTimeout(ctx, c.cfg.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url.String(), bytes.NewReader(body))
	if err != nil {
		return answer{}, errors.New("MERAKI_EXPORTER_REMOTE_WRITE__URL is not usable")
	}
	request.Header.Set("Content-Type", "application/x-protobuf")
	request.Header.Set("Content-Encoding", "snappy")
	request.Header.Set("X-Prometheus-Remote-Write-Version", "0.1.0")
	request.Header.Set("User-Agent", "meraki-collector/"+version.Version)
	if c.cfg.Tenant != "" {
		request.Header.Set("X-Scope-OrgID", c.cfg.Tenant)
	}
	var a answer
	if a.secret, err = c.authorize(request, body); err != nil {
		return answer{}, err
	}
	_, credential, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	secrets := []string{credential, a.secret, c.url.RawQuery}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return answer{reason: logging.Excerpt(err.Error(), secrets...)}, nil
	}
	defer func() { _ = response.Body.Close() }()
	// The status is the news, but reading on frees the connection for reuse.
	text, _ := io.ReadAll(io.LimitReader(response.Body, 8192))
	if a.status = response.StatusCode; a.status/100 != 2 {
		a.reason = fmt.Sprintf("HTTP %d: %s", a.status, logging.Excerpt(cmp.Or(string(text), http.StatusText(a.status)), secrets...))
		a.retryAfter = retryafter.Pause(response.Header, c.clock.Now())
	}
	return a, nil
}

func (c *Client) explain(a answer) error {
	advice := "check MERAKI_EXPORTER_REMOTE_WRITE__URL, and that the receiver is up and accepts remote write"
	switch a.status {
	case http.StatusUnauthorized, http.StatusForbidden:
		advice = "check the MERAKI_EXPORTER_REMOTE_WRITE__* credentials and tenant"
	case http.StatusRequestEntityTooLarge:
		advice = "even one sample is over the receiver's size limit; raise that"
	case http.StatusTooManyRequests:
		advice = "raise the receiver's limits, or send less with MERAKI_EXPORTER_COLLECTORS__PORT_SERIES"
	}
	return fmt.Errorf("remote write to %s failed (%s); %s", c.url.Host, a.reason, advice)
}
