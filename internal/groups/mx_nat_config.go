package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

var mxNATConfig = register(group.Group{
	Name: "mx_nat_config", Priority: group.Configuration, Floor: 15 * time.Minute, Collector: group.Device,
})

type mxNATLabels struct {
	networkLabels
	Type string `label:"nat_type"`
}

var (
	mxForwardingRules = group.Gauge[networkLabels](mxNATConfig, "meraki_mx_port_forwarding_rules",
		"Port forwarding rules of the network.")
	mxNATRules = group.Gauge[mxNATLabels](mxNATConfig, "meraki_mx_nat_rules",
		"NAT rules of the network, 1:1 or 1:many; a rule counts once, however many ports it maps.")
)

var _ = group.Poll(
	applianceConfigJob("forwarding", "getNetworkApplianceFirewallPortForwardingRules", "firewall/portForwardingRules", 1,
		mxForwardingRules.Family),
	func(in group.In, rows []ruleListRow, out *group.Out) {
		mxForwardingRules.Add(out, network(in.Network), wire.Len(wire.Only(rows).Rules))
	})

var _ = group.Poll(
	applianceConfigJob("one_to_one", "getNetworkApplianceFirewallOneToOneNatRules", "firewall/oneToOneNatRules", 1,
		mxNATRules.Family),
	func(in group.In, rows []ruleListRow, out *group.Out) {
		mxNATRules.Add(out, mxNATLabels{network(in.Network), "1:1"}, wire.Len(wire.Only(rows).Rules))
	})

var _ = group.Poll(
	applianceConfigJob("one_to_many", "getNetworkApplianceFirewallOneToManyNatRules", "firewall/oneToManyNatRules", 1,
		mxNATRules.Family),
	func(in group.In, rows []ruleListRow, out *group.Out) {
		mxNATRules.Add(out, mxNATLabels{network(in.Network), "1:many"}, wire.Len(wire.Only(rows).Rules))
	})
