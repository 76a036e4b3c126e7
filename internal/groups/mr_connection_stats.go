package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

var mrConnectionStats = register(group.Group{
	Name: "mr_connection_stats", Priority: group.Performance, Floor: 30 * time.Minute, Collector: group.Device,
})

type mrConnectionLabels struct {
	deviceLabels
	Outcome string `label:"stat_type"`
}

var mrConnections = group.Gauge[mrConnectionLabels](mrConnectionStats, "meraki_mr_connection_stats_count",
	"Connection attempts at the access point over 30 minutes, by the step that failed, or success."+stretchedCount)

type mrConnectionRow struct {
	Serial          string
	ConnectionStats struct{ Assoc, Auth, DHCP, DNS, Success wire.Num }
}

var mrConnectionOutcomes = [...]string{"assoc", "auth", "dhcp", "dns", "success"}

func (r mrConnectionRow) counts() [len(mrConnectionOutcomes)]wire.Num {
	s := r.ConnectionStats
	return [...]wire.Num{s.Assoc, s.Auth, s.DHCP, s.DNS, s.Success}
}

var _ = group.Poll(group.Job{
	Group: mrConnectionStats, Also: []*group.Group{nhConnectionStats}, Scope: wirelessNetworks,
	Request: group.Request{
		Operation:   "getNetworkWirelessDevicesConnectionStats",
		Path:        "/networks/{networkId}/wireless/devices/connectionStats",
		Window:      summedWindow(30*time.Minute, 7*day),
		AbsentOn400: true,
	},
	Fills: group.Fills{mrConnections.Family: group.PerDevice(4.8, inventory.Wireless), nhConnections.Family: group.About(5)},
}, func(in group.In, rows []mrConnectionRow, out *group.Out) {
	for i, outcome := range mrConnectionOutcomes {
		total := wire.Known(0) // an idle network lists no access point
		for _, row := range rows {
			count := row.counts()[i]
			count = count.If(count.Float() >= 0) // a negative count is taken as unknown
			total = total.Plus(count)
			if d := deviceInNetwork(in, row.Serial); d != nil {
				mrConnections.Add(out, mrConnectionLabels{device(d), outcome}, in.Period.PerSpan(count))
			}
		}
		nhConnections.Add(out, nhConnectionLabels{network(in.Network), outcome}, in.Period.PerSpan(total))
	}
})
