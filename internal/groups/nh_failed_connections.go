package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
)

var nhFailedConnections = register(group.Group{
	Name: "nh_failed_connections", Priority: group.Performance, Floor: time.Hour, Collector: group.NetworkHealth,
})

type nhFailureLabels struct {
	networkLabels
	SSIDNumber string `label:"ssid"`
	Step       string `label:"failure_step"`
}

var nhFailures = group.Gauge[nhFailureLabels](nhFailedConnections, "meraki_mr_ssid_failed_connections_count",
	"Failed wireless connections over an hour, by SSID number and the step that failed."+stretchedCount)

type nhFailureRow struct{ SSIDNumber, FailureStep string }

var _ = group.Poll(group.Job{
	Group: nhFailedConnections, Scope: networksWithAccessPoints,
	Request: group.Request{
		Operation:   "getNetworkWirelessFailedConnections",
		Path:        "/networks/{networkId}/wireless/failedConnections",
		Window:      summedWindow(time.Hour, 7*day),
		AbsentOn400: true,
	},
	// A connection to each SSID can fail at four steps, but a small network sees only some of them.
	Series: func(in group.In) float64 {
		return mrTypicalSSIDs * min(4, 1.3*float64(in.Network.Count(inventory.Wireless)))
	},
}, func(in group.In, rows []nhFailureRow, out *group.Out) {
	counts := map[nhFailureLabels]int{}
	for _, row := range rows {
		counts[nhFailureLabels{network(in.Network), orUnknown(row.SSIDNumber), orUnknown(row.FailureStep)}]++
	}
	nhFailures.AddScaledCounts(out, counts, in.Period.PerSpan)
})
