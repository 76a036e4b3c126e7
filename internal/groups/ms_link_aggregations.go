package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

var msLinkAggregations = register(group.Group{
	Name: "ms_link_aggregations", Priority: group.Configuration, Floor: 15 * time.Minute, Collector: group.Device,
})

type msAggregatedLabels struct {
	serialLabels
	Aggregation string `label:"lag_id"`
	Port        string `label:"port_id"`
}

var (
	msAggregations = group.Gauge[networkLabels](msLinkAggregations, "meraki_ms_link_aggregations",
		"Link aggregation groups configured in the network.")
	msAggregatedPort = group.Gauge[msAggregatedLabels](msLinkAggregations, "meraki_ms_link_aggregation_member",
		"1 for each port configured in a link aggregation group.").ForEveryPort()
)

type msAggregationRow struct {
	ID          string
	SwitchPorts []struct{ Serial, PortID string }
}

var _ = group.Poll(group.Job{
	Group: msLinkAggregations, Scope: switchNetworks, ReadOnChange: group.Always,
	Request: group.Request{Operation: "getNetworkSwitchLinkAggregations", Path: "/networks/{networkId}/switch/linkAggregations"},
	Fills:   group.Fills{msAggregations.Family: group.About(1), msAggregatedPort.Family: group.PerDevice(0.5, inventory.Switch)},
}, func(in group.In, rows []msAggregationRow, out *group.Out) {
	msAggregations.Add(out, network(in.Network), wire.Known(len(rows)))
	for _, row := range rows {
		for _, p := range row.SwitchPorts {
			labels := msAggregatedLabels{serialLabels{in.Network.ID, p.Serial}, row.ID, p.PortID}
			msAggregatedPort.Add(out, labels, oneIfSet(p.PortID))
		}
	}
})
