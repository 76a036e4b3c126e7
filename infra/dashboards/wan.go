package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/units"
)

var appliance = product{"appliance", "Appliance", "([Vv]?MX|Z[0-9]|C8).*"}

// toBitRate converts an uplink's usage, which is in bytes over 5 minutes.
const toBitRate = " * 8 / 300"

var (
	allUplinks      = perDevice("meraki_mx_uplink_info", "interface")
	activeUplinks   = perDevice(`meraki_mx_uplink_info{status="active"}`, "interface")
	troubledUplinks = perDevice(`meraki_mx_uplink_info{status=~"failed|connecting"}`, "interface", "status")
	vpnPeers        = perNetwork("meraki_mx_vpn_peer_status", "peer_network_id")
	dhcpUsed        = perDevice("meraki_mx_dhcp_subnet_used_ips", "subnet")
)

// onActiveUplinks leaves out failed and standby uplinks, whose 100% loss would hide the rest.
func onActiveUplinks(selector string) string {
	return perDevice(selector, "interface") + " and " + activeUplinks
}

// withPeer names a VPN peer. One that is third-party or filtered out keeps its address or id.
func withPeer(expr string) string {
	names := fmt.Sprintf(`label_join(label_join(%s, "peer_network_id", "", "network_id"), "peer", "", "network_name")`,
		scoped("meraki_network_info", orgScope))
	unnamed := fmt.Sprintf(`label_join(%s, "peer", "", "peer_network_id")`, expr)
	named := join(expr, names, []string{"org_id", "peer_network_id"}, "peer")
	return orUnjoined(named, unnamed, []string{"org_id", "network_id", "peer_network_id"})
}

// onActiveTunnels leaves out the paths that start at a failed or standby uplink.
func onActiveTunnels(selector string) string {
	return fmt.Sprintf(`(%s and on (org_id, network_id, sender_uplink) label_join(%s, "sender_uplink", "", "interface"))`,
		perNetwork(selector, "peer_network_id", "sender_uplink", "receiver_uplink"), activeUplinks)
}

var (
	tunnelMOS    = onActiveTunnels("meraki_mx_vpn_stats_avg_mos")
	tunnelLoss   = onActiveTunnels("meraki_mx_vpn_stats_avg_loss_percent")
	tunnelJitter = onActiveTunnels("meraki_mx_vpn_stats_avg_jitter_seconds")
)

func tunnelList(title, help string, c column) panel {
	return networkList(title, help, []string{"peer", "sender_uplink", "receiver_uplink"}, c)
}

var wan = board{
	uid: "meraki-wan", title: "WAN and VPN", help: "Uplinks, site-to-site VPN and cellular, down to one appliance.",
	variables: []variable{networkVariable, appliance.queryVariable()},
	sections: []section{
		{"Totals", [][]panel{{
			number("Appliances", "With a known status.", countUnit, aggregate("count", perDevice(appliance.statuses()))),
			faultCount("Offline", "Dormant appliances are not counted.", appliance.offline()),
			number("Active uplinks", "Carrying traffic.", countUnit, countAmong(activeUplinks, allUplinks)),
			faultCount("Failed uplinks", "Unplugged ones are not counted.",
				countAmong(perDevice(`meraki_mx_uplink_info{status="failed"}`, "interface"), allUplinks)),
			faultCount("Lossy uplinks", "Active, and losing more than 5% of probes.",
				sum("("+onActiveUplinks("meraki_mx_uplink_loss_mean_percent")+") > bool 5")),
			faultCount("VPN peers unreachable", "Counted from each network that has the peer.", sum(vpnPeers+" == bool 0")),
		}, {
			graph("WAN traffic", "The mean over 5 minutes, on all uplinks.", units.BitsPerSecondSI,
				curve{"received", sum(perDevice("meraki_mx_uplink_recv_bytes", "interface")) + toBitRate},
				curve{"sent", sum(perDevice("meraki_mx_uplink_sent_bytes", "interface")) + toBitRate}),
			graph("Loss on active uplinks", "To the worst of each one's probe addresses.", units.Percent,
				maxMeanMin(onActiveUplinks("meraki_mx_uplink_loss_mean_percent"))...),
			graph("Latency on active uplinks", "To the worst of each one's probe addresses.", units.Seconds,
				maxMeanMin(onActiveUplinks("meraki_mx_uplink_latency_seconds"))...),
		}}},
		{"Uplinks, worst first", [][]panel{{
			appliance.list("Failed and connecting uplinks", "At most 500. Click a serial for its detail below.",
				[]string{"interface", "status"},
				rowsOnly("topk(500, "+troubledUplinks+")")),
			appliance.list("Highest loss", "Active uplinks only.", []string{"interface"},
				descending("Loss", units.Percent, highest(onActiveUplinks("meraki_mx_uplink_loss_mean_percent")))),
		}, {
			appliance.list("Highest latency", "Active uplinks only.", []string{"interface"},
				descending("Latency", units.Seconds, highest(onActiveUplinks("meraki_mx_uplink_latency_seconds")))),
			appliance.list("Busiest uplinks", "The mean over 5 minutes.", []string{"interface"},
				descending("Received", units.BitsPerSecondSI,
					highest(perDevice("meraki_mx_uplink_recv_bytes", "interface"))+toBitRate)),
		}}},
		{"VPN", [][]panel{{
			networkList("Unreachable peers", "At most 500. A third party is named by its public address.", []string{"peer"},
				rowsOnly("topk(500, "+withPeer(vpnPeers+" == 0")+")")),
			networkList("Slowest tunnels", "The mean over 15 minutes.", []string{"peer"},
				descending("Latency", units.Seconds,
					highest(withPeer(perNetwork("meraki_mx_vpn_stats_avg_latency_seconds", "peer_network_id"))))),
		}, {
			tunnelList("Worst for calls", "The mean opinion score over 15 minutes; under 3.5 is poor.",
				ascending("MOS", units.Short, lowest(withPeer(tunnelMOS)))),
			tunnelList("Lossiest tunnels", "The mean over 15 minutes.",
				descending("Loss", units.Percent, highest(withPeer(tunnelLoss)))),
			tunnelList("Most jitter", "The mean over 15 minutes.",
				descending("Jitter", units.Seconds, highest(withPeer(tunnelJitter)))),
		}, {
			graph("Tunnel MOS", "From active uplinks. Choose a network to see its own.", units.Short, maxMeanMin(tunnelMOS)...),
			graph("Tunnel loss", "From active uplinks.", units.Percent, maxMeanMin(tunnelLoss)...),
			graph("Tunnel jitter", "From active uplinks.", units.Seconds, maxMeanMin(tunnelJitter)...),
		}}},
		{"Capacity and cellular", [][]panel{{
			appliance.list("Busiest appliances", "Meraki's utilization score over 30 minutes.", []string{"model"},
				descending("Utilization", units.Percent, highest(perDevice("meraki_mx_performance_score", "model")))),
			appliance.list("Fullest DHCP subnets", "The share of addresses that are leased.", []string{"subnet"},
				descending("Leased", units.PercentUnit,
					highest(dhcpUsed+" / ("+dhcpUsed+" + "+perDevice("meraki_mx_dhcp_subnet_free_ips", "subnet")+" > 0)"))),
			deviceList("Weakest cellular signal", "Reference signal received power, of gateways and appliances.", nil,
				ascending("RSRP", units.DecibelMilliWatt,
					lowest(perDevice("meraki_mg_uplink_signal_rsrp_dbm")+" or "+perDevice("meraki_mx_uplink_signal_rsrp_dbm")))),
		}}},
		{"Appliance ${appliance:text}", [][]panel{{
			graph("Its traffic", "The mean over 5 minutes.", units.BitsPerSecondSI,
				curve{"{{interface}} received", appliance.selected("meraki_mx_uplink_recv_bytes", "interface") + toBitRate},
				curve{"{{interface}} sent", appliance.selected("meraki_mx_uplink_sent_bytes", "interface") + toBitRate}),
			graph("Its active uplinks", "A failover shows as one line ending and another beginning.", units.BoolYesNo,
				curve{"{{interface}}", appliance.selected(`meraki_mx_uplink_info{status="active"}`, "interface")}),
		}, {
			graph("Its loss", "Over 5 minutes, to the worst of its probe addresses.", units.Percent,
				curve{"{{interface}} mean", appliance.selected("meraki_mx_uplink_loss_mean_percent", "interface")},
				curve{"{{interface}} worst minute", appliance.selected("meraki_mx_uplink_loss_max_percent", "interface")}),
			graph("Its latency", "To the worst of its probe addresses.", units.Seconds,
				curve{"{{interface}}", appliance.selected("meraki_mx_uplink_latency_seconds", "interface")}),
		}}},
	},
}
