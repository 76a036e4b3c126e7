package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/wire"
)

var msPortUsage = register(group.Group{
	Name: "ms_port_usage", Priority: group.Performance, Floor: 10 * time.Minute, Collector: group.Device,
})

var (
	msPortTraffic = group.Gauge[wiredDirectionLabels](msPortUsage, "meraki_ms_port_traffic_bytes_per_second",
		"Mean traffic of the port over an hour, in bytes a second.")
	msPortBytes = group.Gauge[wiredDirectionLabels](msPortUsage, "meraki_ms_port_usage_bytes",
		"Bytes that the port carried in an hour.")
	msPortClients = group.Gauge[wiredPortLabels](msPortUsage, "meraki_ms_port_client_count",
		"Clients online on the port, of those seen within an hour.")
	msPortEnergy = group.Gauge[wiredPortLabels](msPortUsage, "meraki_ms_poe_port_energy_joules",
		"PoE energy that the port supplied in an hour, in joules.")
	msSwitchEnergy = group.Gauge[deviceLabels](msPortUsage, "meraki_ms_poe_total_energy_joules",
		"PoE energy that the switch supplied in an hour, in joules.")
	msSwitchPower = group.Gauge[deviceLabels](msPortUsage, "meraki_ms_power_usage_watts",
		"Mean PoE power that the switch supplied over an hour, in watts; its own draw is not included.")
	msNetworkEnergy = group.Gauge[networkLabels](msPortUsage, "meraki_ms_poe_network_total_energy_joules",
		"PoE energy that the network's switches supplied in an hour, in joules.")
)

const msJoulesPerWattHour = 3600

type msUsageRow struct {
	serialRef
	Ports []struct {
		PortID    string
		Intervals []msUsageInterval
	}
}

type msUsageInterval struct {
	StartTs, EndTs wire.Time
	Data           struct {
		Usage struct{ Total, Upstream, Downstream wire.Num }
	} // kB
	Bandwidth struct {
		Usage struct{ Upstream, Downstream wire.Num }
	} // kbit/s
	Energy struct{ Usage struct{ Total wire.Num } } // Wh
}

type msUsage struct {
	Ports  msPortSet `json:"ports,omitzero"` // those given series
	Joules wire.Num  `json:"joules"`
}

var msUsageNote = group.NewNote[msUsage]()

// A switch that is down is asked too: what it supplied earlier in the hour is
// part of its network's total.
var _ = msPollPorts(group.Job{
	Group: msPortUsage, Part: "usage", Scope: msSwitches, Leaves: msUsageNote.Topic, Needs: []group.Topic{group.StatusNote.Topic},
	Request: group.Request{
		Operation: "getOrganizationSwitchPortsUsageHistoryByDeviceByInterval",
		Path:      "/organizations/{organizationId}/switch/ports/usage/history/byDevice/byInterval",
		Query:     msLastHour,
		PerPage:   50,
		Batch:     group.Serials(50),
		Sparse:    true,
	},
	Series: func(in group.In) float64 {
		if !msAnyPorts(in.Config) {
			return 2
		}
		return 2 + msPerConnectedPort(5.7)(in) // 6 each, less the switches that are down
	},
}, msUsageRow.owner, msEmitUsage)

func msEmitUsage(in group.In, rows []msUsageRow, out *group.Out) {
	ports, kept, labels := wire.Only(rows).Ports, msKeptPorts(in), device(in.Device)
	if ports != nil && len(ports) == 0 {
		// Only ports in use are listed, so this adds nothing to the network's total.
		// It says nothing about a switch that is down, though.
		idle := wire.Known(0).If(in.Reachable(in.Key))
		msSwitchEnergy.Add(out, labels, idle)
		msSwitchPower.Add(out, labels, idle)
		msUsageNote.Leave(out, msUsage{Joules: wire.Known(0)})
		return
	}
	var (
		note     msUsage
		from, to time.Time // what the energy readings cover
	)
	for _, p := range ports {
		var wattHours wire.Num
		for _, i := range p.Intervals {
			wattHours = wattHours.PlusKnown(i.Energy.Usage.Total)
			if !i.Energy.Usage.Total.Known() || i.StartTs.IsZero() {
				continue
			}
			if from.IsZero() || i.StartTs.Before(from) {
				from = i.StartTs.Time
			}
			if i.EndTs.After(to) {
				to = i.EndTs.Time
			}
		}
		joules := wattHours.Times(msJoulesPerWattHour)
		note.Joules = note.Joules.PlusKnown(joules)
		if msAnyPorts(in.Config) && kept(p.PortID) {
			note.Ports.add(p.PortID)
			msPortEnergy.Add(out, wiredPortLabels{labels, p.PortID}, joules)
			msEmitTraffic(wiredPortLabels{labels, p.PortID}, p.Intervals, out)
		}
	}
	msSwitchEnergy.Add(out, labels, note.Joules)
	msSwitchPower.Add(out, labels, note.Joules.Over(to.Sub(from).Seconds()).If(to.After(from)))
	msUsageNote.Leave(out, note)
}

func msEmitTraffic(port wiredPortLabels, intervals []msUsageInterval, out *group.Out) {
	var rx, tx, total wire.Num
	var rxRate, txRate wire.Mean
	for _, i := range intervals {
		data := i.Data.Usage
		rx, tx, total = rx.PlusKnown(data.Downstream), tx.PlusKnown(data.Upstream), total.PlusKnown(data.Total)
		rxRate.Add(i.Bandwidth.Usage.Downstream)
		txRate.Add(i.Bandwidth.Usage.Upstream)
	}
	msPortTraffic.Add(out, wiredDirectionLabels{port, "rx"}, rxRate.Num().Times(kilobit))
	msPortBytes.Add(out, wiredDirectionLabels{port, "rx"}, rx.Times(trafficKilobyte))
	msPortTraffic.Add(out, wiredDirectionLabels{port, "tx"}, txRate.Num().Times(kilobit))
	msPortBytes.Add(out, wiredDirectionLabels{port, "tx"}, tx.Times(trafficKilobyte))
	msPortBytes.Add(out, wiredDirectionLabels{port, "total"}, total.Times(trafficKilobyte))
}

type msClientsRow struct {
	serialRef
	Ports []struct {
		PortID string
		Counts struct{ ByStatus struct{ Online wire.Num } }
	}
}

var _ = msPollPorts(group.Job{
	Group: msPortUsage, Part: "clients", When: msAnyPorts,
	Scope: group.Devices(inventory.Switch).Reachable(), Needs: []group.Topic{msUsageNote.Topic},
	Request: group.Request{
		Operation: "getOrganizationSwitchPortsClientsOverviewByDevice",
		Path:      "/organizations/{organizationId}/switch/ports/clients/overview/byDevice",
		Query:     msLastHour,
		PerPage:   20,
		Batch:     group.Serials(20),
		Sparse:    true,
	},
	Series: msPerConnectedPort(1),
}, msClientsRow.owner, func(in group.In, rows []msClientsRow, out *group.Out) {
	// Only ports with a client are listed; the others in use have none.
	usage, _ := msUsageNote.Get(in, in.Key)
	ids, online := usage.Ports.ids(), map[string]wire.Num{}
	for _, p := range wire.Only(rows).Ports {
		online[p.PortID] = p.Counts.ByStatus.Online
		if !usage.Ports.has(p.PortID) {
			ids = append(ids, p.PortID)
		}
	}
	kept := msKeptPorts(in)
	for _, id := range ids {
		count, listed := online[id]
		if !listed {
			count = wire.Known(0)
		}
		msPortClients.Add(out, wiredPortLabels{device(in.Device), id}, count.If(kept(id)))
	}
})

var _ = group.Derive(group.Job{
	Group: msPortUsage, Part: "networks", Scope: group.NetworksHolding(1, inventory.Switch),
	Needs: []group.Topic{msUsageNote.Topic}, Series: group.About(1),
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
