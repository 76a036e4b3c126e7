package sizing

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"meraki-collector/internal/config"
)

// The receivers that have prices or limits.
const (
	Managed     = "amp"
	Grafana     = "grafana-cloud"
	GrafanaFree = "grafana-cloud-free"
	Mimir       = "mimir"
	SelfHosted  = "self-hosted"
)

// Receivers lists those that can be priced.
var Receivers = []string{Managed, Grafana, Mimir, SelfHosted}

// ReceiverAt tells a receiver by its URL, and returns "" if there is none.
func ReceiverAt(address config.Secret) string {
	u, err := url.Parse(address.Reveal())
	switch {
	case err != nil || u.Host == "":
		return ""
	case config.ManagedRegion(u.Hostname()) != "":
		return Managed
	case strings.HasSuffix(strings.ToLower(u.Hostname()), ".grafana.net"):
		return Grafana
	case strings.HasSuffix(u.Path, "/api/v1/push"):
		return Mimir
	}
	return SelfHosted
}

// overInternet reports whether samples leave AWS on their way to a receiver.
// Amazon Managed Prometheus is taken to be in the function's region.
func overInternet(receiver string, address config.Secret) bool {
	if receiver == Managed {
		return false
	}
	u, err := url.Parse(address.Reveal())
	if err != nil || u.Host == "" {
		return true
	}
	// The user can price a receiver other than the one at the URL, and the URL then says nothing about where that is.
	pricedAsGrafana := receiver == Grafana
	urlIsGrafana := ReceiverAt(address) == Grafana
	if pricedAsGrafana != urlIsGrafana {
		return true
	}
	return !privateHost(strings.ToLower(u.Hostname()))
}

// privateHost reports whether a host can be told, without a look-up, to be inside a VPC.
func privateHost(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsPrivate() || ip.IsLoopback()
	}
	internalBalancer := strings.HasPrefix(host, "internal-") && strings.HasSuffix(host, ".elb.amazonaws.com")
	privateZone := slices.ContainsFunc([]string{".internal", ".local", ".vpce.amazonaws.com"}, func(zone string) bool {
		return strings.HasSuffix(host, zone)
	})
	return internalBalancer || privateZone || !strings.Contains(host, ".")
}

// A Limit is what a receiver takes at its default settings.
type Limit struct {
	Receiver         string `json:"receiver"`
	Series           int    `json:"series"`
	SamplesPerSecond int    `json:"samples_per_second"`
	Exceeded         bool   `json:"exceeded"`
}

const (
	mimirSeries       = 150_000 // Grafana Cloud runs Mimir
	grafanaFreeSeries = 10_000  // the limit of the free plan, and what a paid one includes
)

func limitsFor(f flow) []Limit {
	limits := []Limit{
		{Receiver: Managed, Series: 2_000_000, SamplesPerSecond: 70_000},
		{Receiver: Grafana, Series: mimirSeries, SamplesPerSecond: 10_000},
		{Receiver: GrafanaFree, Series: grafanaFreeSeries, SamplesPerSecond: 10_000},
		{Receiver: Mimir, Series: mimirSeries, SamplesPerSecond: 10_000},
	}
	for i, limit := range limits {
		limits[i].Exceeded = f.series > float64(limit.Series) || f.samples > float64(limit.SamplesPerSecond)
	}
	return limits
}
