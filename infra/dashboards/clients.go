package main

import "github.com/grafana/grafana-foundation-sdk/go/units"

var (
	clientsSeen   = perNetwork("meraki_mr_ssid_clients_seen_count", "ssid", "ssid_name")
	clientsFailed = perNetwork("meraki_mr_ssid_clients_failed_count", "ssid", "ssid_name")
)

func withClient(expr string) string {
	clientKey := []string{"org_id", "network_id", "client_id"}
	return join(expr, scoped("meraki_client_info", networkScope), clientKey, "description", "mac")
}

var clients = board{
	uid: "meraki-clients", title: "Clients", help: "How many there are, which cannot connect, and which use most.",
	variables: []variable{networkVariable},
	sections: []section{
		{"Totals", [][]panel{{
			number("Wireless clients", "Online now.", countUnit, sum(perDevice("meraki_mr_clients_connected"))),
			number("Wired clients", "On switch ports. Needs per-port series.", countUnit,
				sum(perDevice("meraki_ms_port_client_count", "port_id"))),
			number("Failed to connect", "The share of wireless clients over 15 minutes.", units.PercentUnit,
				sum(clientsFailed)+" / ("+sum(clientsSeen+" and "+clientsFailed)+" > 0)"),
		}, {
			graph("Wireless clients and failures", "In the 15 minutes before each point.", countUnit,
				curve{"seen", sum(clientsSeen)}, curve{"failed", sum(clientsFailed)}),
			networkList("SSIDs that clients fail to join", "Over 15 minutes.", []string{"ssid_name"},
				descending("Failed", units.PercentUnit, highest("("+clientsFailed+" > 0) / ("+clientsSeen+" > 0)"))),
		}}},
		{"Whole organizations, whichever networks are chosen", [][]panel{{
			list("Busiest SSIDs", "In the last day.", []string{"ssid", "org_name"},
				descending("Traffic", units.BytesIEC, withOrg(highest(perOrg("meraki_org_top_ssid_usage_total_bytes", "ssid"))))),
			list("Busiest makes of client", "In the last day.", []string{"manufacturer", "org_name"},
				descending("Traffic", units.BytesIEC,
					withOrg(highest(perOrg("meraki_org_top_manufacturer_usage_total_bytes", "manufacturer"))))),
		}}},
		{"With CLIENTS__ENABLED", [][]panel{{
			networkList("Busiest clients", "In the last hour.", []string{"description", "mac"},
				descending("Traffic", units.BytesIEC,
					withClient(highest(perNetwork("meraki_client_usage_total_bytes", "client_id"))))),
			networkList("Fullest VLANs", "Clients seen in the last hour.", []string{"vlan"},
				descending("Clients", countUnit, highest(perNetwork("meraki_clients_per_vlan_count", "vlan")))),
		}}},
	},
}
