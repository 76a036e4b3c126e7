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
	"time"

	"meraki-collector/internal/clock"
	"meraki-collector/internal/config"
	"meraki-collector/internal/logging"
	"meraki-collector/internal/output"
	"meraki-collector/internal/retryafter"
	"meraki-collector/internal/secret"
	"meraki-collector/internal/version"
)

// A Client is the output.Sink for one receiver.
type Client struct {
	cfg              config.RemoteWrite
	url              *url.URL // without its user and password
	username, region string
	credentials      Credentials
	transport        http.RoundTripper
}

// New returns a client for validated settings.
func New(cfg config.RemoteWrite, credentials Credentials, transport http.RoundTripper) (*Client, error) {
	u, err := url.Parse(cfg.URL.Reveal())
	if err != nil {
		return nil, errors.New("MERAKI_EXPORTER_REMOTE_WRITE__URL is not a URL")
	}
	if password, ok := u.User.Password(); ok && credentials.Password == nil {
		credentials.Password = secret.Literal(password)
	}
	c := &Client{
		cfg: cfg, url: u, credentials: credentials, transport: transport,
		username: cmp.Or(cfg.Username, u.User.Username()), region: cmp.Or(cfg.SigV4Region, config.ManagedRegion(u.Hostname())),
	}
	u.User = nil
	return c, nil
}

// Send implements output.Sink.
func (c *Client) Send(ctx context.Context, r output.Request) output.Reply {
	body, fits := encode(r)
	if !fits {
		return output.Reply{Outcome: output.TooLarge, Err: fmt.Errorf("one sample takes over %d bytes", maxMessageBytes)}
	}
	reply, rejected := c.post(ctx, body)
	if rejected != nil && c.rotated(ctx, *rejected) {
		reply, _ = c.post(ctx, body)
	}
	return reply
}

// post makes one request. After a 401 it also returns the secrets that were used.
func (c *Client) post(ctx context.Context, body []byte) (_ output.Reply, rejected *usedSecrets) {
	limited, cancel := context.WithTimeout(ctx, c.cfg.Timeout)
	defer cancel()
	request, used, err := c.newRequest(limited, body)
	if err != nil {
		return output.Reply{Outcome: output.Misconfigured, Err: fmt.Errorf("remote write to %s failed: %w", c.url.Host, err)}, nil
	}
	secrets := append(used.all(request), c.url.RawQuery)

	began := time.Now()
	response, err := c.transport.RoundTrip(request)
	var a answer
	if err != nil {
		a = answer{fault: err, words: logging.Excerpt(err.Error(), secrets...), timedOut: limited.Err() != nil}
	} else {
		defer func() { _ = response.Body.Close() }()
		// The status is the news, but reading on frees the connection for reuse.
		text, _ := io.ReadAll(io.LimitReader(response.Body, 8192))
		a = answer{status: response.StatusCode, text: string(text), retryAfter: retryafter.Pause(response.Header, clock.TimeOf(ctx))}
		if a.status/100 != 2 {
			a.words = fmt.Sprintf("HTTP %d: %s", a.status, logging.Excerpt(cmp.Or(a.text, http.StatusText(a.status)), secrets...))
		}
	}
	a.took = time.Since(began)

	reply := a.reply(c.url.Host)
	reply.Bytes = len(body)
	if a.status == http.StatusUnauthorized {
		return reply, &used
	}
	return reply, nil
}

func (c *Client) newRequest(ctx context.Context, body []byte) (*http.Request, usedSecrets, error) {
	var used usedSecrets
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, used, errors.New("MERAKI_EXPORTER_REMOTE_WRITE__URL is not usable")
	}
	request.Header.Set("Content-Type", "application/x-protobuf")
	request.Header.Set("Content-Encoding", "snappy")
	request.Header.Set("X-Prometheus-Remote-Write-Version", "0.1.0")
	request.Header.Set("User-Agent", "meraki-collector/"+version.Version)
	if c.cfg.Tenant != "" {
		request.Header.Set("X-Scope-OrgID", c.cfg.Tenant)
	}
	if err := c.addHeaders(request, &used); err != nil {
		return nil, used, err
	}
	used.credential, err = c.authorize(request, body)
	return request, used, err
}
