package groups

import (
	"cmp"
	"net/url"
	"slices"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

var orgSSIDUsage = register(group.Group{
	Name: "mr_ssid_usage", Priority: group.Configuration, Floor: time.Hour, Collector: group.Device,
})

type orgSSIDLabels struct {
	SSID string `label:"ssid"`
}

var (
	orgSSIDTotal = group.Gauge[orgSSIDLabels](orgSSIDUsage, "meraki_mr_ssid_usage_total_bytes",
		"Bytes moved in the last day in all networks, for the 50 busiest SSID names.")
	orgSSIDDownstream = group.Gauge[orgSSIDLabels](orgSSIDUsage, "meraki_mr_ssid_usage_downstream_bytes",
		"Bytes that clients received in the last day in all networks, for the 50 busiest SSID names.")
	orgSSIDUpstream = group.Gauge[orgSSIDLabels](orgSSIDUsage, "meraki_mr_ssid_usage_upstream_bytes",
		"Bytes that clients sent in the last day in all networks, for the 50 busiest SSID names.")
	orgSSIDPercent = group.Gauge[orgSSIDLabels](orgSSIDUsage, "meraki_mr_ssid_usage_percent",
		"The SSID name's share of the last day's wireless traffic, 0-100.")
	orgSSIDClients = group.Gauge[orgSSIDLabels](orgSSIDUsage, "meraki_mr_ssid_client_count",
		"Clients that used the SSID name in the last day, in all networks.")
)

type orgSSIDRow struct {
	Name    string
	Usage   struct{ Total, Downstream, Upstream, Percentage wire.Num }
	Clients struct {
		Counts struct{ Total wire.Num }
	}
}

// The job is org_top_usage's, as that group wants the answer more often.
var _ = group.Poll(group.Job{
	Group: orgTopUsage, Part: "ssids", Also: []*group.Group{orgSSIDUsage}, Scope: group.Org(),
	Request: group.Request{
		Operation: "getOrganizationSummaryTopSsidsByUsage",
		Path:      "/organizations/{organizationId}/summary/top/ssids/byUsage",
		Query:     url.Values{"quantity": {"50"}, "timespan": {"86400"}}, AbsentOn400: true,
	},
	Fills: group.Evenly(group.About(6*5),
		orgTopSSID.Family, orgSSIDTotal.Family, orgSSIDDownstream.Family, orgSSIDUpstream.Family, orgSSIDPercent.Family, orgSSIDClients.Family),
}, func(_ group.In, rows []orgSSIDRow, out *group.Out) {
	slices.SortStableFunc(rows, func(a, b orgSSIDRow) int { return cmp.Compare(b.Usage.Total.Float(), a.Usage.Total.Float()) })
	for rank, row := range rows {
		if row.Name == "" {
			continue
		}
		labels := orgSSIDLabels{row.Name}
		total := row.Usage.Total.Times(unconfirmedMegabyte)
		orgTopSSID.Add(out, labels, total.If(rank < orgTopCount))
		orgSSIDTotal.Add(out, labels, total)
		orgSSIDDownstream.Add(out, labels, row.Usage.Downstream.Times(unconfirmedMegabyte))
		orgSSIDUpstream.Add(out, labels, row.Usage.Upstream.Times(unconfirmedMegabyte))
		orgSSIDPercent.Add(out, labels, row.Usage.Percentage)
		orgSSIDClients.Add(out, labels, row.Clients.Counts.Total)
	}
})
