package config

import (
	"errors"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const chinaRoot = "https://api.meraki.cn/api/v1"

var regionalRoots = []string{
	"https://api.meraki.com/api/v1",
	"https://api.meraki.ca/api/v1",
	chinaRoot,
	"https://api.meraki.in/api/v1",
	"https://api.gov-meraki.com/api/v1",
}

// parseURL drops the error of url.Parse, which quotes the URL and any password in it.
func parseURL(value string) (*url.URL, bool) {
	u, err := url.Parse(value)
	return u, err == nil && u.Hostname() != ""
}

func hasUserinfo(value string) bool {
	u, ok := parseURL(value)
	return ok && u.User != nil
}

func address(field *Secret, schemes ...string) kind {
	accepts := "an " + oneOf(schemes) + " URL"
	return kind{accepts: accepts, credential: hasUserinfo, set: func(value string) error {
		u, ok := parseURL(value)
		if !ok || !slices.Contains(schemes, u.Scheme) {
			return errors.New("must be " + accepts + ", with any special characters of a password percent-encoded")
		}
		*field = Secret(value)
		return nil
	}}
}

func apiRoot(field *string) kind {
	const accepts = "an https URL, or http on loopback"
	return kind{accepts: accepts, set: func(value string) error {
		u, ok := parseURL(value)
		if !ok || !isSafeForKey(u) {
			return errors.New("must be " + accepts)
		}
		if u.User != nil || strings.ContainsAny(value, "?#") {
			return errors.New("must have no credentials, query or fragment")
		}
		u.Host = strings.ToLower(u.Host)
		*field = strings.TrimRight(u.String(), "/")
		return nil
	}}
}

// isSafeForKey reports whether a request to a URL is encrypted, or else stays on this machine.
func isSafeForKey(u *url.URL) bool {
	return u.Scheme == "https" || (u.Scheme == "http" && isLoopback(u.Hostname()))
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	if err != nil {
		return strings.EqualFold(host, "localhost")
	}
	return ip.IsLoopback()
}

var managedPrometheusHost = regexp.MustCompile(
	`(?:^|\.)aps-workspaces(?:-fips)?\.([a-z0-9-]+)\.(?:vpce\.)?(?:amazonaws\.com(?:\.cn)?|api\.aws)$`)

// ManagedRegion returns the region of an Amazon Managed Prometheus host, or "".
func ManagedRegion(host string) string {
	if match := managedPrometheusHost.FindStringSubmatch(strings.ToLower(host)); match != nil {
		return match[1]
	}
	return ""
}
