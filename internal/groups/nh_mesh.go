package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

var nhMesh = register(group.Group{
	Name: "nh_mesh", Priority: group.Performance, Floor: time.Hour, Collector: group.NetworkHealth,
})

var (
	nhMeshThroughput = group.Gauge[serialLabels](nhMesh, "meraki_mr_mesh_throughput_bytes_per_second",
		"Latest measured throughput of the repeater's mesh link, in bytes per second.")
	nhMeshMetric = group.Gauge[serialLabels](nhMesh, "meraki_mr_mesh_route_metric",
		"Latest routing metric of the repeater's path to its gateway, without a unit.")
	nhMeshUsage = group.Gauge[serialLabels](nhMesh, "meraki_mr_mesh_usage_percent",
		"Latest usage of the repeater's mesh route, 0-100.")
)

type nhMeshRow struct {
	Serial                string
	LatestMeshPerformance struct{ Mbps, Metric, UsagePercentage wire.Num }
}

// Most networks have no repeater, and answer 404.
var _ = group.Poll(group.Job{
	Group: nhMesh, Scope: networksWithAccessPoints, OnChangeShare: 0.95,
	Request: group.Request{
		Operation:   "getNetworkWirelessMeshStatuses",
		Path:        "/networks/{networkId}/wireless/meshStatuses",
		PerPage:     500,
		AbsentOn400: true,
	},
	Series: group.About(0.15),
}, func(in group.In, rows []nhMeshRow, out *group.Out) {
	const bytesPerMegabit = 1e6 / 8
	for _, row := range rows {
		if d := deviceInNetwork(in, row.Serial); d != nil {
			link := row.LatestMeshPerformance
			nhMeshThroughput.Add(out, serial(d), link.Mbps.Times(bytesPerMegabit))
			nhMeshMetric.Add(out, serial(d), link.Metric)
			nhMeshUsage.Add(out, serial(d), link.UsagePercentage)
		}
	}
})
