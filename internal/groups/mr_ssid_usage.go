package groups

import (
	"cmp"
	"net/url"
	"slices"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

var mrSSIDUsage = register(group.Group{
	Name: "mr_ssid_usage", Priority: group.Configuration, Floor: time.Hour, Collector: group.Device,
})

type ssidNameLabels struct {
	SSID string `label:"ssid"`
}

var (
	mrSSIDTotal = group.Gauge[ssidNameLabels](mrSSIDUsage, "meraki_mr_ssid_usage_total_bytes",
		"Bytes moved in the last day in all networks, for the 50 busiest SSID names.")
	mrSSIDDownstream = group.Gauge[ssidNameLabels](mrSSIDUsage, "meraki_mr_ssid_usage_downstream_bytes",
		"Bytes that clients received in the last day in all networks, for the 50 busiest SSID names.")
	mrSSIDUpstream = group.Gauge[ssidNameLabels](mrSSIDUsage, "meraki_mr_ssid_usage_upstream_bytes",
		"Bytes that clients sent in the last day in all networks, for the 50 busiest SSID names.")
	mrSSIDPercent = group.Gauge[ssidNameLabels](mrSSIDUsage, "meraki_mr_ssid_usage_percent",
		"The SSID name's share of the last day's wireless traffic, 0-100.")
	mrSSIDClients = group.Gauge[ssidNameLabels](mrSSIDUsage, "meraki_mr_ssid_client_count",
		"Clients that used the SSID name in the last day, in all networks.")
)

type mrSSIDUsageRow struct {
	Name    string
	Usage   struct{ Total, Downstream, Upstream, Percentage wire.Num }
	Clients struct {
		Counts struct{ Total wire.Num }
	}
}

// This job belongs to org_top_usage, because that group wants the same answer more often.
var _ = group.Poll(group.Job{
	Group: orgTopUsage, Part: "ssids", Also: []*group.Group{mrSSIDUsage}, Scope: group.Org(),
	Request: group.Request{
		Operation: "getOrganizationSummaryTopSsidsByUsage",
		Path:      "/organizations/{organizationId}/summary/top/ssids/byUsage",
		Query:     url.Values{"quantity": {"50"}, "timespan": {"86400"}}, AbsentOn400: true,
	},
	Fills: group.Evenly(group.About(6*5),
		orgTopSSID.Family, mrSSIDTotal.Family, mrSSIDDownstream.Family,
		mrSSIDUpstream.Family, mrSSIDPercent.Family, mrSSIDClients.Family),
}, func(_ group.In, rows []mrSSIDUsageRow, out *group.Out) {
	slices.SortStableFunc(rows, func(a, b mrSSIDUsageRow) int {
		return cmp.Compare(b.Usage.Total.Float(), a.Usage.Total.Float())
	})
	for rank, row := range rows {
		if row.Name == "" {
			continue
		}
		labels := ssidNameLabels{row.Name}
		total := row.Usage.Total.Times(unconfirmedMegabyte)
		orgTopSSID.Add(out, labels, total.If(rank < orgTopCount))
		mrSSIDTotal.Add(out, labels, total)
		mrSSIDDownstream.Add(out, labels, row.Usage.Downstream.Times(unconfirmedMegabyte))
		mrSSIDUpstream.Add(out, labels, row.Usage.Upstream.Times(unconfirmedMegabyte))
		mrSSIDPercent.Add(out, labels, row.Usage.Percentage)
		mrSSIDClients.Add(out, labels, row.Clients.Counts.Total)
	}
})
