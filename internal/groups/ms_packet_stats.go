package groups

import (
	"slices"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

// The floor is a minute short of the API's 15-minute window, since a poll can fall anywhere in its tick.
var msPacketStats = register(group.Group{
	Name: "ms_packet_stats", Priority: group.Performance, Floor: 14 * time.Minute, Collector: group.Device, When: msAnyPorts,
})

// An msPacketKind is one of a port's counters.
type msPacketKind struct {
	desc, suffix, help string // the API's name, the families' and the help's
	fault              bool   // it counts something that should not happen
	// counting is the ports on which sizing assumes the counter to be above 0.
	counting group.Estimate
}

var (
	msBusyPorts   = msPerConnectedPort(1)
	msFaultyPorts = msPerConnectedPort(0.01)
)

var msPacketKinds = [...]msPacketKind{
	{"Total", "", "Packets", false, msBusyPorts},
	{"Broadcast", "_broadcast", "Broadcast packets", false, msBusyPorts},
	{"Multicast", "_multicast", "Multicast packets", false, msBusyPorts},
	{"CRC align errors", "_crcerrors", "CRC and alignment errors", true, msFaultyPorts},
	{"Fragments", "_fragments", "Packet fragments", true, msFaultyPorts},
	{"Collisions", "_collisions", "Collisions", true, msFaultyPorts},
	{"Topology changes", "_topologychanges", "Spanning tree topology changes", true, group.About(msTypicalUplinks)},
}

var msDirections = [...]string{"total", "sent", "recv"}

// msCountSeconds is the window that counts are scaled to.
const msCountSeconds = 300

// msPacketFamilies holds a count and then a rate for each kind.
var msPacketFamilies = func() (families []group.Metric[wiredDirectionLabels]) {
	const window = ", averaged over 15 minutes. When polled less often, over the hour or the day that covers the time since the last poll."
	for _, kind := range msPacketKinds {
		count := group.Gauge[wiredDirectionLabels](msPacketStats, "meraki_ms_port_packets"+kind.suffix+"_count", kind.help+" in 5 minutes"+window)
		rate := group.Gauge[wiredDirectionLabels](msPacketStats, "meraki_ms_port_packets_rate"+kind.suffix, kind.help+" a second"+window)
		if kind.fault {
			// The total stays: it costs little, and is what alerts and dashboards read.
			count.LeanOmits(group.Omission{
				Kind: group.Zeros, What: "The zeros of a port that counted none",
				Expr: "0 * " + families[0].Restored() + " unless " + count.Name,
			})
		} else {
			count.LeanOmits(group.TotalOf(count.Family, "direction", "sent", "recv"), group.Omission{
				Kind: group.Zeros, What: "The zeros of a port that counted no packet. The query gives one for each port that is down",
				Expr: msPortsDown + " unless ignoring (direction) " + count.Name,
			})
		}
		families = append(families, count, rate.LeanOmits(group.RateOf(count.Family, msCountSeconds)))
	}
	return families
}()

func msPacketFills() group.Fills {
	fills := group.Fills{}
	everything := msPerWantedPort(float64(len(msDirections)))
	for k, kind := range msPacketKinds {
		directions := float64(len(msDirections))
		if !kind.fault {
			directions--
		}
		count := msPacketFamilies[2*k]
		rate := msPacketFamilies[2*k+1]
		fills[count.Family] = group.IfLean(func(in group.In) float64 { return directions * kind.counting(in) }, everything)
		fills[rate.Family] = everything
	}
	return fills
}

// The API's own rates are whole numbers, which hide rare errors, so they are not read.
type msPacketsRow struct {
	PortID  string
	Packets []struct {
		Desc              string
		Total, Sent, Recv wire.Num
	}
}

// msCounts is one counter of a port, in the order of msDirections.
type msCounts [len(msDirections)]wire.Num

func (c msCounts) aboveZero() bool { return slices.ContainsFunc(c[:], wire.Num.True) }

func (r msPacketsRow) counts() (byKind [len(msPacketKinds)]msCounts) {
	for _, p := range r.Packets {
		for k := range msPacketKinds {
			if msPacketKinds[k].desc == p.Desc {
				byKind[k] = msCounts{p.Total, p.Sent, p.Recv}
			}
		}
	}
	return byKind
}

var msPacketWindow = group.Window{
	History: group.Preset, Span: msCountSeconds * time.Second,
	Lengths: []time.Duration{5 * time.Minute, 15 * time.Minute, time.Hour, day},
}

// msCounting holds, for each kind, the ports that had something to show for it.
// The next poll gives those a 0 before the lean set ends their series.
type msCounting [len(msPacketKinds)]group.PortSet

var msCountingNote = group.NewNote[msCounting]()

var _ = group.Poll(group.Job{
	Group: msPacketStats, Scope: group.Devices(inventory.Switch).Reachable(), WritesNote: msCountingNote.NoteKind,
	Request: group.Request{
		Operation: "getDeviceSwitchPortsStatusesPackets",
		Path:      "/devices/{serial}/switch/ports/statuses/packets",
		Window:    msPacketWindow,
	},
	Fills: msPacketFills(),
}, msEmitPackets)

// msEmitPackets makes most of a large organization's series. Each value is one
// division of a whole number, and a label set's samples are together: state
// stores both compactly.
func msEmitPackets(in group.In, rows []msPacketsRow, out *group.Out) {
	before, _ := msCountingNote.Fresh(in, in.Key)
	var now msCounting
	for _, row := range rows {
		if row.PortID == "" || !out.WantsPort(row.PortID, msPacketStats.Families...) {
			continue
		}
		byKind := row.counts()
		busy := slices.ContainsFunc(byKind[:], msCounts.aboveZero)
		var values [len(msDirections)][2 * len(msPacketKinds)]wire.Num
		for k, counts := range byKind {
			fault := msPacketKinds[k].fault
			if counts.aboveZero() || busy && !fault {
				now[k].Add(row.PortID)
			} else if out.Lean && !before[k].Has(row.PortID) {
				continue
			}
			counts[0] = out.Implied(counts[0], !fault && counts[1].Known() && counts[2].Known())
			for d, count := range counts {
				values[d][2*k] = in.Period.PerSpan(count)
				values[d][2*k+1] = in.Period.PerSecond(count)
			}
		}
		port := wiredPortLabels{device(in.Device), row.PortID}
		for d, direction := range msDirections {
			group.AddAll(out, wiredDirectionLabels{port, direction}, msPacketFamilies, values[d][:])
		}
	}
	if len(rows) > 0 {
		msCountingNote.Write(out, now)
	}
}
