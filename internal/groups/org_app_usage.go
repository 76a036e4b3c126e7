package groups

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

var orgAppUsage = register(group.Group{
	Name: "org_app_usage", Priority: group.Configuration, Floor: time.Hour, Collector: group.Organization,
})

type orgCategoryLabels struct {
	Category string `label:"category"`
}

var (
	orgCategoryTotal = group.Gauge[orgCategoryLabels](orgAppUsage, "meraki_org_application_usage_total_bytes",
		"Bytes moved in the last day, for the 50 busiest application categories.")
	orgCategoryDownstream = group.Gauge[orgCategoryLabels](orgAppUsage, "meraki_org_application_usage_downstream_bytes",
		"Bytes received in the last day, for the 50 busiest application categories.")
	orgCategoryUpstream = group.Gauge[orgCategoryLabels](orgAppUsage, "meraki_org_application_usage_upstream_bytes",
		"Bytes sent in the last day, for the 50 busiest application categories.")
	orgCategoryPercent = group.Gauge[orgCategoryLabels](orgAppUsage, "meraki_org_application_usage_percent",
		"The application category's share of the last day's traffic, 0-100.")
)

type orgCategoryRow struct {
	Category                                string
	Total, Downstream, Upstream, Percentage wire.Num
}

var _ = group.Poll(group.Job{
	Group: orgAppUsage, Scope: group.Org(),
	Request: group.Request{
		Operation: "getOrganizationSummaryTopApplicationsCategoriesByUsage",
		Path:      "/organizations/{organizationId}/summary/top/applications/categories/byUsage",
		Query:     url.Values{"quantity": {"50"}, "timespan": {"86400"}},
	},
	Series: group.About(4 * 10),
}, func(_ group.In, rows []orgCategoryRow, out *group.Out) {
	sums := map[string]orgCategoryRow{} // two names can share a slug
	for _, row := range rows {
		slug := slugOf(strings.ReplaceAll(row.Category, "&", " and "), `-/\`)
		sum := sums[slug]
		sums[slug] = orgCategoryRow{
			Total: sum.Total.PlusKnown(row.Total), Percentage: sum.Percentage.PlusKnown(row.Percentage),
			Downstream: sum.Downstream.PlusKnown(row.Downstream), Upstream: sum.Upstream.PlusKnown(row.Upstream),
		}
	}
	for _, slug := range slices.Sorted(maps.Keys(sums)) {
		labels := orgCategoryLabels{slug}
		sum := sums[slug]
		orgCategoryTotal.Add(out, labels, sum.Total.Times(unconfirmedMegabyte))
		orgCategoryDownstream.Add(out, labels, sum.Downstream.Times(unconfirmedMegabyte))
		orgCategoryUpstream.Add(out, labels, sum.Upstream.Times(unconfirmedMegabyte))
		orgCategoryPercent.Add(out, labels, sum.Percentage)
	}
})
