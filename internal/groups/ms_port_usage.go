package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

var msPortUsage = register(group.Group{
	Name: "ms_port_usage", Priority: group.Performance, Floor: usageBucket, Collector: group.Device,
})

var (
	msPortTraffic = group.Gauge[wiredDirectionLabels](msPortUsage, "meraki_ms_port_traffic_bytes_per_second",
		"Mean traffic of the port over an hour, in bytes a second."+stretchedMean)
	msPortBytes = group.Gauge[wiredDirectionLabels](msPortUsage, "meraki_ms_port_usage_bytes",
		"Bytes that the port carried in an hour."+stretchedCount)
	_             = msPortBytes.LeanOmits(group.TotalOf(msPortBytes.Family, "direction", "rx", "tx"))
	msPortClients = group.Gauge[wiredPortLabels](msPortUsage, "meraki_ms_port_client_count",
		"Clients online on the port, of those seen within an hour.")
	msPortEnergy = group.Gauge[wiredPortLabels](msPortUsage, "meraki_ms_poe_port_energy_joules",
		"PoE energy that the port supplied in an hour, in joules."+stretchedCount)
	msSwitchEnergy = group.Gauge[deviceLabels](msPortUsage, "meraki_ms_poe_total_energy_joules",
		"PoE energy that the switch supplied in an hour, in joules."+stretchedCount)
	msSwitchPower = group.Gauge[deviceLabels](msPortUsage, "meraki_ms_power_usage_watts",
		"Mean PoE power that the switch supplied over an hour, in watts; its own draw is not included."+stretchedMean)
	msNetworkEnergy = group.Gauge[networkLabels](msPortUsage, "meraki_ms_poe_network_total_energy_joules",
		"PoE energy that the network's switches supplied in an hour, in joules."+stretchedCount)
)

const msJoulesPerWattHour = 3600

var msUsageWindow = group.Window{
	History: group.Summed, Span: time.Hour, Longest: 31 * day,
	Buckets: []time.Duration{usageBucket}, BucketParam: "interval", Lag: usageLag,
}

type msUsageRow struct {
	serialRef
	Ports []msUsagePort
}

type msUsagePort struct {
	PortID    string
	Intervals []msUsageInterval
}

type msUsageInterval struct {
	group.Bucket
	Data struct {
		Usage struct{ Total, Upstream, Downstream wire.Num }
	} // kilobytes
	Bandwidth struct {
		Usage struct{ Upstream, Downstream wire.Num }
	} // kbit/s
	Energy struct{ Usage struct{ Total wire.Num } } // Wh
}

type msUsage struct {
	Ports  group.PortSet `json:"ports,omitzero"` // those in use
	Joules wire.Num      `json:"joules"`
}

var msUsageNote = group.NewNote[msUsage]()

// msPerUsedPort is n series for each port in use, less those of the switches that are down.
func msPerUsedPort(n float64) group.Estimate { return msPerConnectedPort(0.95 * n) }

// A switch that is down is asked too: what it supplied earlier in the hour is
// part of its network's total.
var _ = group.PollShared(group.Job{
	Group: msPortUsage, Part: "usage", Scope: msSwitches, WritesNote: msUsageNote.NoteKind, ReadsNotes: []group.NoteKind{group.StatusNote.NoteKind},
	Request: group.Request{
		Operation: "getOrganizationSwitchPortsUsageHistoryByDeviceByInterval",
		Path:      "/organizations/{organizationId}/switch/ports/usage/history/byDevice/byInterval",
		Window:    msUsageWindow,
		PerPage:   50,
		Batch:     group.Serials(50),
		Sparse:    true,
	},
	Fills: group.Fills{
		msPortTraffic.Family:  msPerUsedPort(2),
		msPortBytes.Family:    group.IfLean(msPerUsedPort(2), msPerUsedPort(3)),
		msPortEnergy.Family:   msPerUsedPort(1),
		msSwitchEnergy.Family: group.About(1),
		msSwitchPower.Family:  group.About(1),
	},
}, msUsageRow.owner, msEmitUsage)

func msEmitUsage(in group.In, rows []msUsageRow, out *group.Out) {
	ports := wire.Only(rows).Ports
	labels := device(in.Device)
	if ports != nil && len(ports) == 0 {
		// Only ports in use are listed, so this adds nothing to the network's total.
		// It says nothing about a switch that is down, though.
		idle := wire.Known(0).If(in.Reachable(in.Key))
		msSwitchEnergy.Add(out, labels, idle)
		msSwitchPower.Add(out, labels, idle)
		msUsageNote.Write(out, msUsage{Joules: wire.Known(0)})
		return
	}
	var note msUsage
	switchWattHours := in.Period.Total()
	for _, p := range ports {
		wattHours := in.Period.Total()
		for _, i := range p.Intervals {
			wattHours.AddClosed(i.Bucket, i.Energy.Usage.Total)
			switchWattHours.AddClosed(i.Bucket, i.Energy.Usage.Total)
		}
		joules := wattHours.Flow().Times(msJoulesPerWattHour)
		note.Joules = note.Joules.PlusKnown(joules)
		if p.PortID != "" {
			note.Ports.Add(p.PortID)
			msPortEnergy.Add(out, wiredPortLabels{labels, p.PortID}, joules)
			if out.WantsPort(p.PortID, msPortTraffic.Family, msPortBytes.Family) {
				msEmitTraffic(wiredPortLabels{labels, p.PortID}, p.Intervals, in.Period, out)
			}
		}
	}
	msSwitchEnergy.Add(out, labels, note.Joules)
	msSwitchPower.Add(out, labels, switchWattHours.PerSecond().Times(msJoulesPerWattHour))
	msUsageNote.Write(out, note)
}

func msEmitTraffic(port wiredPortLabels, intervals []msUsageInterval, period group.Period, out *group.Out) {
	rx := period.Total()
	tx := period.Total()
	total := period.Total()
	var rxRate, txRate wire.Mean
	for _, i := range intervals {
		data := i.Data.Usage
		rx.AddClosed(i.Bucket, data.Downstream)
		tx.AddClosed(i.Bucket, data.Upstream)
		total.AddClosed(i.Bucket, data.Total)
		rxRate.AddWeighted(i.Bandwidth.Usage.Downstream.Times(kilobit), period.Weight(i.Bucket))
		txRate.AddWeighted(i.Bandwidth.Usage.Upstream.Times(kilobit), period.Weight(i.Bucket))
	}
	msPortTraffic.Add(out, wiredDirectionLabels{port, "rx"}, rxRate.Num())
	msPortBytes.Add(out, wiredDirectionLabels{port, "rx"}, rx.Flow().Times(trafficKilobyte))
	msPortTraffic.Add(out, wiredDirectionLabels{port, "tx"}, txRate.Num())
	msPortBytes.Add(out, wiredDirectionLabels{port, "tx"}, tx.Flow().Times(trafficKilobyte))
	partsKnown := rx.Flow().Known() && tx.Flow().Known()
	msPortBytes.Add(out, wiredDirectionLabels{port, "total"}, out.Implied(total.Flow().Times(trafficKilobyte), partsKnown))
}

type msClientsRow struct {
	serialRef
	Ports []struct {
		PortID string
		Counts struct{ ByStatus struct{ Online wire.Num } }
	}
}

var _ = group.PollShared(group.Job{
	Group: msPortUsage, Part: "clients", When: msAnyPorts,
	Scope: group.Devices(inventory.Switch).Reachable(), ReadsNotes: []group.NoteKind{msUsageNote.NoteKind},
	Request: group.Request{
		Operation: "getOrganizationSwitchPortsClientsOverviewByDevice",
		Path:      "/organizations/{organizationId}/switch/ports/clients/overview/byDevice",
		Query:     msLastHour,
		PerPage:   20,
		Batch:     group.Serials(20),
		Sparse:    true,
	},
	Fills: group.Fills{msPortClients.Family: msBusyPorts},
}, msClientsRow.owner, func(in group.In, rows []msClientsRow, out *group.Out) {
	// Only ports with a client are listed; the others in use have none.
	usage, _ := msUsageNote.Get(in, in.Key)
	ids := usage.Ports.IDs()
	online := map[string]wire.Num{}
	for _, p := range wire.Only(rows).Ports {
		online[p.PortID] = p.Counts.ByStatus.Online
		if !usage.Ports.Has(p.PortID) {
			ids = append(ids, p.PortID)
		}
	}
	for _, id := range ids {
		count, listed := online[id]
		if !listed {
			count = wire.Known(0)
		}
		msPortClients.Add(out, wiredPortLabels{device(in.Device), id}, count.If(id != ""))
	}
})

var _ = group.Derive(group.Job{
	Group: msPortUsage, Part: "networks", Scope: group.NetworksHolding(1, inventory.Switch),
	ReadsNotes: []group.NoteKind{msUsageNote.NoteKind}, Fills: group.Fills{msNetworkEnergy.Family: group.About(1)},
}, func(in group.In, out *group.Out) {
	var joules wire.Num
	for _, d := range in.Network.Devices {
		if d.Product != inventory.Switch {
			continue
		}
		usage, ok := msUsageNote.Get(in, d.Serial)
		if !ok {
			return // a part of the total would be a wrong value
		}
		joules = joules.PlusKnown(usage.Joules)
	}
	msNetworkEnergy.Add(out, network(in.Network), joules)
})
