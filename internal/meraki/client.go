// Package meraki makes requests to the Meraki Dashboard API: it holds the key,
// follows redirects and page links, retries, and classifies failures.
package meraki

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
	"sync/atomic"
	"time"

	"meraki-collector/internal/clock"
	"meraki-collector/internal/config"
	"meraki-collector/internal/config/secret"
	"meraki-collector/internal/meraki/wire"
	"meraki-collector/internal/telemetry/logging"
	"meraki-collector/internal/telemetry/version"
)

// MaxBodyBytes bounds one answer after decompression. The largest real pages,
// of 5,000 devices or clients, are under a fifth of it.
const MaxBodyBytes = 32 << 20

var merakiDomains = []string{"meraki.com", "meraki.ca", "meraki.cn", "meraki.in", "gov-meraki.com"}

// A Client reaches one Meraki region with one key. Requests are made through a Session.
type Client struct {
	cfg       config.API
	base      *url.URL
	key       *secret.Value
	transport http.RoundTripper
	clock     clock.Clock

	// shard is where the base host last redirected to. Going there directly
	// saves a request, and its token, on every call.
	shard atomic.Pointer[string]
}

// New returns a client for validated settings.
func New(cfg *config.Config, key *secret.Value, transport http.RoundTripper, clk clock.Clock) (*Client, error) {
	base, err := url.Parse(cfg.Meraki.BaseURL)
	if err != nil {
		return nil, errors.New("MERAKI_EXPORTER_MERAKI__API_BASE_URL is not a URL")
	}
	return &Client{cfg: cfg.API, base: base, key: key, transport: transport, clock: clk}, nil
}

// trusts reports whether the key may be sent to u.
func (c *Client) trusts(u *url.URL) bool {
	if u.Scheme == c.base.Scheme && u.Host == c.base.Host {
		return true
	}
	host := "." + strings.ToLower(u.Hostname())
	under := func(host string) func(string) bool {
		return func(domain string) bool { return strings.HasSuffix(host, "."+domain) }
	}
	// A custom base URL has no shards: it must not be able to send us to the real API.
	return u.Scheme == "https" && slices.ContainsFunc(merakiDomains, under(host)) &&
		slices.ContainsFunc(merakiDomains, under("."+c.base.Hostname()))
}

// locate turns a path below the base URL, or a page link, into a URL.
func (c *Client) locate(uri string) (*url.URL, error) {
	if !strings.HasPrefix(uri, "/") {
		return url.Parse(uri)
	}
	u, err := url.Parse(c.base.String() + uri)
	if shard := c.shard.Load(); err == nil && shard != nil {
		u.Host = *shard
	}
	return u, err
}

// An exchange is the outcome of one HTTP request.
type exchange struct {
	status   int
	redirect *url.URL
	next     string
	empty    bool
	err      *Error
}

func (c *Client) exchange(ctx context.Context, call Call, u *url.URL, key string, granted time.Time) exchange {
	ctx, cancel := context.WithTimeout(ctx, c.cfg.Timeout)
	defer cancel()
	var x exchange
	fail := func(kind Kind, reason string) exchange {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) && x.status < 300 {
			kind = Timeout
			reason = "no answer in time"
		}
		x.err = &Error{Kind: kind, Operation: call.Operation, Status: x.status, Reason: logging.Excerpt(reason, key)}
		return x
	}

	request := (&http.Request{Method: http.MethodGet, URL: u, Host: u.Host, Header: http.Header{
		"Authorization": {"Bearer " + key},
		"Accept":        {"application/json"},
		"User-Agent":    {"MerakiCollector/" + version.Version + " OpenSource"}, // Meraki asks for "Application/version Vendor"
	}}).WithContext(clock.WithTime(ctx, granted))
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return fail(Connectivity, err.Error())
	}
	defer func() { _ = response.Body.Close() }()
	x.status = response.StatusCode
	body := &cappedReader{r: response.Body}

	if location, err := response.Location(); x.status/100 == 3 && err == nil {
		x.redirect = location
		return x
	}
	if x.status/100 != 2 {
		reason, fromMeraki := reasonIn(body, x.status)
		fail(kindOfStatus(x.status), reason)
		x.err.FromMeraki = fromMeraki
		x.err.retryAfter = clock.RetryAfter(response.Header, granted)
		return x
	}

	err = call.Decode(body)
	_, _ = io.CopyN(io.Discard, body, 512) // reaching the end checks gzip's sum, and frees the connection for reuse
	limit, pastLimit := errors.AsType[wire.LimitError](err)
	switch {
	case errors.Is(body.err, errTooLong):
		return fail(Invalid, body.err.Error())
	case body.err != nil:
		return fail(Connectivity, "the answer was cut off: "+body.err.Error())
	case pastLimit:
		return fail(Invalid, limit.Error())
	case errors.As(err, new(*OwnError)):
		return fail(Invalid, err.Error())
	case errors.Is(err, wire.ErrNoBody):
		x.empty = true
	case errors.As(err, new(*wire.Errors)):
		return fail(kindOfReport(err.Error()), err.Error())
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fail(Connectivity, "the answer was cut off")
	case err != nil:
		return fail(Parsing, fmt.Sprintf("the answer (%s) is not JSON rows", response.Header.Get("Content-Type")))
	}

	relation := "next"
	if call.Backwards {
		relation = "prev"
	}
	if target := link(response.Header.Values("Link"), relation); target != "" {
		next, err := u.Parse(target)
		if err != nil {
			return fail(Parsing, "the link to the next page is not a URL")
		}
		next.User = nil
		x.next = next.String()
	}
	return x
}

// reasonIn returns the words of a failed answer: those of Meraki's error object, if it is one.
func reasonIn(body io.Reader, status int) (reason string, fromMeraki bool) {
	text, _ := io.ReadAll(io.LimitReader(body, 4096)) // the status is the news
	if _, err := wire.Rows[struct{}](bytes.NewReader(text)); errors.As(err, new(*wire.Errors)) && err.Error() != "" {
		return err.Error(), true
	}
	return cmp.Or(strings.TrimSpace(string(text)), http.StatusText(status), "no reason given"), false
}

var errTooLong = fmt.Errorf("the answer is over the limit of %d MiB", MaxBodyBytes>>20)

// cappedReader enforces MaxBodyBytes, and keeps a transport fault apart from a JSON one.
type cappedReader struct {
	r    io.Reader
	read int
	err  error
}

func (c *cappedReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.read += n
	if c.read > MaxBodyBytes {
		n = 0
		err = errTooLong
	}
	if err != nil && !errors.Is(err, io.EOF) {
		c.err = err
	}
	return n, err
}
