package groups

import (
	"net/url"
	"strconv"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/wire"
)

var msPacketStats = register(group.Group{
	Name: "ms_packet_stats", Priority: group.Performance, Floor: 10 * time.Minute, Collector: group.Device, When: msAnyPorts,
})

// The counters of a port: the API's name, the families' and the help's.
var msPacketKinds = [...]struct{ desc, suffix, help string }{
	{"Total", "", "Packets"},
	{"Broadcast", "_broadcast", "Broadcast packets"},
	{"Multicast", "_multicast", "Multicast packets"},
	{"CRC align errors", "_crcerrors", "CRC and alignment errors"},
	{"Fragments", "_fragments", "Packet fragments"},
	{"Collisions", "_collisions", "Collisions"},
	{"Topology changes", "_topologychanges", "Spanning tree topology changes"},
}

// msPacketFamilies holds a count and then a rate for each kind.
var msPacketFamilies = func() (families []group.Metric[wiredDirectionLabels]) {
	const window = ", averaged over a window that covers the polling interval (15 minutes by default)."
	for _, kind := range msPacketKinds {
		families = append(families,
			group.Gauge[wiredDirectionLabels](msPacketStats, "meraki_ms_port_packets"+kind.suffix+"_count", kind.help+" in 5 minutes"+window),
			group.Gauge[wiredDirectionLabels](msPacketStats, "meraki_ms_port_packets_rate"+kind.suffix, kind.help+" a second"+window))
	}
	return families
}()

// The API's own rates are whole numbers, which hide rare errors, so they are not read.
type msPacketsRow struct {
	PortID  string
	Packets []struct {
		Desc              string
		Total, Sent, Recv wire.Num
	}
}

// msPacketWindow is the shortest of the API's windows, in seconds, that leaves no packet unseen.
func msPacketWindow(interval time.Duration) int {
	for _, seconds := range []int{300, 900, 3600} {
		if interval <= time.Duration(seconds)*time.Second {
			return seconds
		}
	}
	return 86400
}

var _ = msPollPorts(group.Job{
	Group: msPacketStats, Scope: group.Devices(inventory.Switch).Reachable(),
	Request: group.Request{
		Operation: "getDeviceSwitchPortsStatusesPackets",
		Path:      "/devices/{serial}/switch/ports/statuses/packets",
		Params: func(in group.In) url.Values {
			return url.Values{"timespan": {strconv.Itoa(msPacketWindow(in.Interval))}}
		},
	},
	Series: msPerKeptPort(float64(3 * len(msPacketFamilies))),
}, nil, msEmitPackets)

// msEmitPackets makes most of a large organization's series. Each value is one
// division of a whole number, and a label set's samples are together: state
// stores both compactly.
func msEmitPackets(in group.In, rows []msPacketsRow, out *group.Out) {
	window := float64(msPacketWindow(in.Interval))
	periods, kept := window/300, msKeptPorts(in)
	for _, row := range rows {
		if !kept(row.PortID) {
			continue
		}
		var values [3][2 * len(msPacketKinds)]wire.Num
		for _, p := range row.Packets {
			for k := range msPacketKinds {
				if msPacketKinds[k].desc != p.Desc {
					continue
				}
				for d, count := range [...]wire.Num{p.Total, p.Sent, p.Recv} {
					values[d][2*k], values[d][2*k+1] = count.Over(periods), count.Over(window)
				}
			}
		}
		port := wiredPortLabels{device(in.Device), row.PortID}
		for d, direction := range [...]string{"total", "sent", "recv"} {
			group.AddAll(out, wiredDirectionLabels{port, direction}, msPacketFamilies, values[d][:])
		}
	}
}
