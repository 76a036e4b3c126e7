package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

var orgClientOverview = register(group.Group{
	Name: "org_client_overview", Priority: group.Performance, Floor: 5 * time.Minute, Collector: group.Organization,
})

var (
	orgClients = group.Gauge[orgLabels](orgClientOverview, "meraki_org_clients_count",
		"Clients seen in the last hour, in all networks."+stretchedSeen)
	orgUsageTotal = group.Gauge[orgLabels](orgClientOverview, "meraki_org_usage_total_bytes",
		"Bytes that all clients moved in the last hour."+stretchedCount)
	orgUsageDownstream = group.Gauge[orgLabels](orgClientOverview, "meraki_org_usage_downstream_bytes",
		"Bytes that all clients received in the last hour."+stretchedCount)
	orgUsageUpstream = group.Gauge[orgLabels](orgClientOverview, "meraki_org_usage_upstream_bytes",
		"Bytes that all clients sent in the last hour."+stretchedCount)
)

type orgClientOverviewRow struct {
	Counts struct{ Total wire.Num }
	Usage  struct {
		Overall struct{ Total, Downstream, Upstream wire.Num }
	}
}

// orgBusyNote is whether the last answer had a value other than 0.
var orgBusyNote = group.NewNote[bool]()

var _ = group.Poll(group.Job{
	Group: orgClientOverview, Scope: group.Org(), WritesNote: orgBusyNote.NoteKind,
	Request: group.Request{
		Operation: "getOrganizationClientsOverview",
		Path:      "/organizations/{organizationId}/clients/overview",
		Window:    distinctWindow(time.Hour, 31*day),
	},
	Series: group.About(4),
}, func(in group.In, rows []orgClientOverviewRow, out *group.Out) {
	row := wire.Only(rows)
	usage := row.Usage.Overall
	busy := row.Counts.Total.True() || usage.Total.True() || usage.Downstream.True() || usage.Upstream.True()
	wasBusy, _ := orgBusyNote.Fresh(in, in.Key)
	orgBusyNote.Write(out, busy)
	// Now and then a busy organization is answered with zeros. So a sudden 0 is
	// unknown until the next poll repeats it, if that poll comes soon enough.
	const longestDoubt = 15 * time.Minute
	if wasBusy && !busy && 2*in.Interval <= longestDoubt {
		return
	}
	orgClients.Add(out, org, row.Counts.Total)
	orgUsageTotal.Add(out, org, in.Period.PerSpan(usage.Total).Times(trafficKilobyte))
	orgUsageDownstream.Add(out, org, in.Period.PerSpan(usage.Downstream).Times(trafficKilobyte))
	orgUsageUpstream.Add(out, org, in.Period.PerSpan(usage.Upstream).Times(trafficKilobyte))
})
