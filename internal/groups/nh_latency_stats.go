package groups

import (
	"net/url"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

var nhLatencyStats = register(group.Group{
	Name: "nh_latency_stats", Priority: group.Performance, Floor: time.Hour, Collector: group.NetworkHealth,
})

type (
	nhDeviceLatencyLabels struct {
		serialLabels
		Class string `label:"traffic_class"`
	}
	nhClientLatencyLabels struct {
		networkLabels
		Class string `label:"traffic_class"`
	}
)

var (
	nhDeviceLatency = group.Gauge[nhDeviceLatencyLabels](nhLatencyStats, "meraki_mr_device_latency_seconds",
		"Mean wireless latency at the access point over an hour, in seconds."+stretchedMean)
	nhClientLatency = group.Gauge[nhClientLatencyLabels](nhLatencyStats, "meraki_mr_network_client_latency_seconds",
		"Mean of each client's wireless latency over an hour, in seconds."+stretchedMean)
)

type (
	nhLatencyRow struct {
		LatencyStats struct {
			BackgroundTraffic, BestEffortTraffic, VideoTraffic, VoiceTraffic struct{ Avg wire.Num }
		}
	}
	nhDeviceLatencyRow struct {
		nhLatencyRow
		Serial string
	}
)

var nhTrafficClasses = [...]string{"background", "best_effort", "video", "voice"}

func (r nhLatencyRow) milliseconds() [len(nhTrafficClasses)]wire.Num {
	s := r.LatencyStats
	return [...]wire.Num{s.BackgroundTraffic.Avg, s.BestEffortTraffic.Avg, s.VideoTraffic.Avg, s.VoiceTraffic.Avg}
}

var nhLatencyQuery = url.Values{"fields": {"avg"}}

var nhLatencyWindow = summedWindow(time.Hour, 7*day)

var _ = group.Poll(group.Job{
	Group: nhLatencyStats, Part: "devices", Scope: networksWithAccessPoints,
	Request: group.Request{
		Operation: "getNetworkWirelessDevicesLatencyStats",
		Path:      "/networks/{networkId}/wireless/devices/latencyStats",
		Query:     nhLatencyQuery,
		Window:    nhLatencyWindow,
	},
	Fills: group.Fills{nhDeviceLatency.Family: group.PerDevice(3.8, inventory.Wireless)},
}, func(in group.In, rows []nhDeviceLatencyRow, out *group.Out) {
	for _, row := range rows {
		if d := deviceInNetwork(in, row.Serial); d != nil {
			for i, ms := range row.milliseconds() {
				nhDeviceLatency.Add(out, nhDeviceLatencyLabels{serial(d), nhTrafficClasses[i]}, ms.Over(1000))
			}
		}
	}
})

// The network's mean gives each client equal weight, so it cannot be worked out from the access points' means.
var _ = group.Poll(group.Job{
	Group: nhLatencyStats, Part: "clients", Scope: networksWithAccessPoints,
	Request: group.Request{
		Operation: "getNetworkWirelessClientsLatencyStats",
		Path:      "/networks/{networkId}/wireless/clients/latencyStats",
		Query:     nhLatencyQuery,
		Window:    nhLatencyWindow,
	},
	Fills: group.Fills{nhClientLatency.Family: group.About(4)},
}, func(in group.In, rows []nhLatencyRow, out *group.Out) {
	for i, class := range nhTrafficClasses {
		var mean wire.Mean
		for _, row := range rows {
			mean.Add(row.milliseconds()[i])
		}
		nhClientLatency.Add(out, nhClientLatencyLabels{network(in.Network), class}, mean.Num().Over(1000))
	}
})
