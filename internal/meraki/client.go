// Package meraki makes requests to the Meraki Dashboard API: it holds the key,
// follows redirects and page links, retries, and classifies failures.
package meraki

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"meraki-collector/internal/clock"
	"meraki-collector/internal/config"
	"meraki-collector/internal/config/secret"
)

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
	// A custom base URL has no shards: it must not be able to send us to the real API.
	return u.Scheme == "https" && isMerakiHost(u) && isMerakiHost(c.base)
}

func isMerakiHost(u *url.URL) bool {
	host := "." + strings.ToLower(u.Hostname())
	return slices.ContainsFunc(merakiDomains, func(domain string) bool { return strings.HasSuffix(host, "."+domain) })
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
