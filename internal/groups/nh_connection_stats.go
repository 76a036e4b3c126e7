package groups

import (
	"time"

	"meraki-collector/internal/group"
)

// The totals are summed by the job of mr_connection_stats, and cost no call of their own.
var nhConnectionStats = register(group.Group{
	Name: "nh_connection_stats", Priority: group.Performance, Floor: 30 * time.Minute, Collector: group.NetworkHealth,
})

type nhConnectionLabels struct {
	networkLabels
	Outcome string `label:"stat_type"`
}

var nhConnections = group.Gauge[nhConnectionLabels](nhConnectionStats, "meraki_network_wireless_connection_stats_count",
	"Wireless connection attempts in the network over 30 minutes, by the step that failed, or success."+stretchedCount)
