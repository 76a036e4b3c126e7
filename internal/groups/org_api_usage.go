package groups

import (
	"maps"
	"slices"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

var orgAPIUsage = register(group.Group{
	Name: "org_api_usage", Priority: group.Performance, Floor: 5 * time.Minute, Collector: group.Organization,
})

var (
	orgAPIRequests = group.Gauge[orgLabels](orgAPIUsage, "meraki_org_api_requests_count",
		"Dashboard API requests in the last hour, from all of the organization's API clients."+stretchedCount)
	orgAPIRequestsByStatus = group.Gauge[statusCodeLabels](orgAPIUsage, "meraki_org_api_requests_by_status",
		"Dashboard API requests in the last hour, by HTTP status."+stretchedCount)
)

type orgAPIUsageRow struct{ ResponseCodeCounts map[string]wire.Num }

var _ = group.Poll(group.Job{
	Group: orgAPIUsage, Scope: group.Org(),
	Request: group.Request{
		Operation: "getOrganizationApiRequestsOverview",
		Path:      "/organizations/{organizationId}/apiRequests/overview",
		Window:    summedWindow(time.Hour, 31*day),
	},
	Series: group.About(49), // every status is listed, used or not
}, func(in group.In, rows []orgAPIUsageRow, out *group.Out) {
	counts := wire.Only(rows).ResponseCodeCounts
	var total wire.Num
	if counts != nil && len(counts) == 0 {
		total = wire.Known(0) // an empty object means no requests, but a missing one is unknown
	}
	for _, code := range slices.Sorted(maps.Keys(counts)) {
		orgAPIRequestsByStatus.Add(out, statusCodeLabels{code}, in.Period.PerSpan(counts[code]))
		total = total.PlusKnown(counts[code])
	}
	orgAPIRequests.Add(out, org, in.Period.PerSpan(total))
})
