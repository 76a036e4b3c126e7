package groups

import (
	"cmp"
	"time"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/wire"
)

var msPortStatus = register(group.Group{
	Name: "ms_port_status", Priority: group.Performance, Floor: 5 * time.Minute, Collector: group.Device, When: msAnyPorts,
})

type (
	msLinkLabels struct {
		wiredPortLabels
		Speed  string `label:"link_speed"`
		Duplex string `label:"duplex"`
	}
	msPortNameLabels struct {
		serialLabels
		Port string `label:"port_id"`
		Name string `label:"port_name"`
	}
	msErrorLabels struct {
		wiredPortLabels
		Error string `label:"error_type"`
	}
	msWarningLabels struct {
		wiredPortLabels
		Warning string `label:"warning_type"`
	}
	msSTPStateLabels struct {
		wiredPortLabels
		State string `label:"state"`
	}
	msAuthLabels struct {
		wiredPortLabels
		Status string `label:"status"`
	}
	msNeighborLabels struct {
		wiredPortLabels
		Protocol string `label:"type"`
	}
)

var (
	msPortUp = group.Gauge[msLinkLabels](msPortStatus, "meraki_ms_port_status",
		"1 if the port is connected; 0 if it is disconnected or disabled.")
	msPortInfo = group.Gauge[msPortNameLabels](msPortStatus, "meraki_ms_port_info",
		"Always 1; join on serial and port_id for the port's name.")
	msPortError = group.Gauge[msErrorLabels](msPortStatus, "meraki_ms_port_error_active",
		"1 for each error that the port now reports.")
	msPortWarning = group.Gauge[msWarningLabels](msPortStatus, "meraki_ms_port_warning_active",
		"1 for each warning that the port now reports.")
	msPortSTPState = group.Gauge[msSTPStateLabels](msPortStatus, "meraki_ms_port_stp_state",
		"1 for each spanning tree state that the port is now in.")
	msPortSecure = group.Gauge[wiredPortLabels](msPortStatus, "meraki_ms_port_8021x_active",
		"1 if Secure Port is active on the port, else 0.")
	msPortAuth = group.Gauge[msAuthLabels](msPortStatus, "meraki_ms_port_8021x_status",
		"Always 1; carries the port's Secure Port authentication status.")
	msPortNeighbor = group.Gauge[msNeighborLabels](msPortStatus, "meraki_ms_port_neighbor_present",
		"1 for each protocol, CDP or LLDP, by which the port heard a neighbour within an hour.")
)

type msPortState struct {
	PortID, Status, Speed, Duplex string
	Errors, Warnings              []string
	SpanningTree                  struct{ Statuses []string }
	SecurePort                    struct {
		Active               wire.Num
		AuthenticationStatus string
	}
}

type msSwitchStatusRow struct {
	serialRef
	Ports []msPortState
}

func msStatusByOrg(c *config.Config) bool { return c.API.PortStatusUseOrgEndpoint }

// A port has a status; one that is kept has two Secure Port series, and an STP state or an error.
func msStatusSeries(in group.In) float64 { return group.PerPort(1)(in) + msPerKeptPort(2.95)(in) }

var msNeighborSeries = group.PerPort(0.2)

var _ = group.PollShared(group.Job{
	Group: msPortStatus, Part: "status", When: msStatusByOrg, Scope: msSwitches, Leaves: msConnectedNote.Topic, NeverAbsent: true,
	Request: group.Request{
		Operation: "getOrganizationSwitchPortsStatusesBySwitch",
		Path:      "/organizations/{organizationId}/switch/ports/statuses/bySwitch",
		PerPage:   20,
		Batch:     group.Serials(20),
	},
	Series: msStatusSeries,
}, msSwitchStatusRow.owner, func(in group.In, rows []msSwitchStatusRow, out *group.Out) {
	msEmitStatus(in, rows[0].Ports, out)
})

type msPortStatusRow struct {
	msPortState
	CDP, LLDP map[string]string
}

// A switch's own answer names its neighbours, so this variant needs no topology job.
var _ = group.Poll(group.Job{
	Group: msPortStatus, Part: "status", When: func(c *config.Config) bool { return !msStatusByOrg(c) },
	Scope: msSwitches, Leaves: msConnectedNote.Topic, NeverAbsent: true,
	Request: group.Request{Operation: "getDeviceSwitchPortsStatuses", Path: "/devices/{serial}/switch/ports/statuses", Query: msLastHour},
	Series:  func(in group.In) float64 { return msStatusSeries(in) + msNeighborSeries(in) },
}, func(in group.In, rows []msPortStatusRow, out *group.Out) {
	ports := make([]msPortState, len(rows))
	for i, row := range rows {
		ports[i] = row.msPortState
		if row.kept(in) {
			msEmitNeighbors(wiredPortLabels{device(in.Device), row.PortID}, len(row.CDP), len(row.LLDP), out)
		}
	}
	msEmitStatus(in, ports, out)
})

func (p *msPortState) kept(in group.In) bool {
	return p.PortID != "" && (p.Status == "Connected" || !msConnectedOnly(in.Config))
}

func msEmitStatus(in group.In, ports []msPortState, out *group.Out) {
	var kept msPortSet
	for _, p := range ports {
		port := wiredPortLabels{device(in.Device), p.PortID}
		// Every port keeps this series: an alert on a lost link needs the 0.
		msPortUp.Add(out, msLinkLabels{port, p.Speed, p.Duplex}, wire.Is(p.Status, "Connected").If(p.PortID != ""))
		if !p.kept(in) {
			continue
		}
		kept.add(p.PortID)
		for _, text := range p.Errors {
			msPortError.Add(out, msErrorLabels{port, text}, wiredNamed(text))
		}
		for _, text := range p.Warnings {
			msPortWarning.Add(out, msWarningLabels{port, text}, wiredNamed(text))
		}
		for _, state := range p.SpanningTree.Statuses {
			msPortSTPState.Add(out, msSTPStateLabels{port, state}, wiredNamed(state))
		}
		status := p.SecurePort.AuthenticationStatus
		msPortSecure.Add(out, port, p.SecurePort.Active)
		msPortAuth.Add(out, msAuthLabels{port, status}, wiredNamed(status))
	}
	if msConnectedOnly(in.Config) {
		msConnectedNote.Leave(out, kept)
	}
}

type msPortNamesRow struct {
	serialRef
	Ports []struct{ PortID, Name string }
}

// Every port keeps its name too, for joins with its status.
var _ = group.PollShared(group.Job{
	Group: msPortStatus, Part: "names", Scope: msSwitches, Steady: group.Always,
	Request: group.Request{
		Operation: "getOrganizationSwitchPortsBySwitch",
		Path:      "/organizations/{organizationId}/switch/ports/bySwitch",
		PerPage:   50,
		Batch:     group.Serials(50),
	},
	Series: group.PerPort(1),
}, msPortNamesRow.owner, func(in group.In, rows []msPortNamesRow, out *group.Out) {
	for _, p := range rows[0].Ports {
		msPortInfo.Add(out, msPortNameLabels{serial(in.Device), p.PortID, cmp.Or(p.Name, "Port "+p.PortID)}, wiredNamed(p.PortID))
	}
})

type msTopologyRow struct {
	serialRef
	Ports []struct {
		PortID    string
		CDP, LLDP []struct{}
	}
}

var _ = msPollPorts(group.Job{
	Group: msPortStatus, Part: "neighbors", When: msStatusByOrg, Scope: group.Devices(inventory.Switch).Reachable(), Every: time.Hour,
	Request: group.Request{
		Operation: "getOrganizationSwitchPortsTopologyDiscoveryByDevice",
		Path:      "/organizations/{organizationId}/switch/ports/topology/discovery/byDevice",
		Query:     msLastHour,
		PerPage:   20,
		Batch:     group.Serials(20),
	},
	Series: msNeighborSeries,
}, msTopologyRow.owner, func(in group.In, rows []msTopologyRow, out *group.Out) {
	kept := msKeptPorts(in)
	for _, p := range rows[0].Ports {
		if kept(p.PortID) {
			msEmitNeighbors(wiredPortLabels{device(in.Device), p.PortID}, len(p.CDP), len(p.LLDP), out)
		}
	}
})

func msEmitNeighbors(port wiredPortLabels, cdpFields, lldpFields int, out *group.Out) {
	if cdpFields > 0 {
		msPortNeighbor.Info(out, msNeighborLabels{port, "cdp"})
	}
	if lldpFields > 0 {
		msPortNeighbor.Info(out, msNeighborLabels{port, "lldp"})
	}
}
