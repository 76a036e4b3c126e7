package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/units"
)

var networkSwitch = product{"switch", "Switch", "(MS|C9[2-6]).*"}

// portErrors leaves out two errors, because Meraki reports every unplugged or disabled port as an error.
const portErrors = `meraki_ms_port_error_active{error_type!~"Port disconnected|Port disabled"}`

// portProblems gives the errors and warnings of ports under one label. reduce is perDevice, or a product's selected.
func portProblems(reduce func(selector string, labels ...string) string) string {
	const rename = `label_join(%s, "problem", "", %q)`
	return fmt.Sprintf(rename+" or "+rename,
		reduce(portErrors, "port_id", "error_type"), "error_type",
		reduce("meraki_ms_port_warning_active", "port_id", "warning_type"), "warning_type")
}

func portTraffic(direction string) string {
	return networkSwitch.selected(`meraki_ms_port_traffic_bytes_per_second{direction="`+direction+`"}`, "port_id") + " * 8"
}

const crcErrors = `meraki_ms_port_packets_crcerrors_count{direction="total"}`

const linkChanges = "meraki_ms_port_link_changes_total"

// portHistory leaves out the ports that were down throughout the time range.
func portHistory() string {
	status := networkSwitch.scopedToSelected("meraki_ms_port_status")
	everUp := aggregate("max", "max_over_time("+status+"["+timeRange+"] @ end())", "port_id") + " == 1"
	return selectedPorts + " and " + everUp
}

var portLinkChanges = increaseOver(scoped(linkChanges, networkScope), timeRange, "org_id", "network_id", "serial", "port_id")

var selectedPorts = networkSwitch.selected("meraki_ms_port_status", "port_id")

// describePort gives a column of the port table the same labels as the others.
func describePort(expr string) string {
	port := []string{"port_id"}
	named := join(expr, networkSwitch.selected("meraki_ms_port_info", "port_id", "port_name"), port, "port_name")
	link := []string{"port_id", "link_speed", "duplex"}
	links := aggregate("group", networkSwitch.selected("meraki_ms_port_status", link...), link...)
	return join(named, links, port, "link_speed", "duplex")
}

var switching = board{
	uid: "meraki-switching", title: "Switching",
	help:      "Port faults, PoE, stacks and power supplies, down to the ports of one switch.",
	variables: []variable{networkVariable, networkSwitch.queryVariable()},
	sections: []section{
		{"Totals", [][]panel{{
			number("Switches", "With a known status.", countUnit, aggregate("count", perDevice(networkSwitch.statuses()))),
			faultCount("Offline", "Dormant switches are not counted.", networkSwitch.offline()),
			number("Ports connected", "Needs per-port series.", countUnit, sum(perDevice("meraki_ms_port_status", "port_id"))),
			faultCount("Ports with errors", "Other than being unplugged or disabled.",
				countAmong(perDevice(portErrors, "port_id"), perDevice("meraki_ms_port_status"))),
			faultCount("Stack members down", "Offline or dormant.", sum(perDevice("meraki_ms_stack_member_status")+" == bool 0")),
			number("PoE supplied", "The mean over an hour.", units.Watt, sum(perDevice("meraki_ms_power_usage_watts"))),
		}, {
			graph("Switches not online", "Alerting, offline and dormant.", countUnit,
				curve{"switches", sum(perDevice(`meraki_device_up{model=~"`+networkSwitch.models+`"}`) + " == bool 0")}),
			graph("PoE over time", "The mean over the hour before each point.", units.Watt,
				curve{"supplied", sum(perDevice("meraki_ms_power_usage_watts"))}),
		}}},
		{"Worst first", [][]panel{{
			networkSwitch.list("Switches with most port problems", "Errors and warnings. Click a serial for its ports below.",
				[]string{"problem"},
				descending("Ports", countUnit,
					highest(aggregate("count", portProblems(perDevice), "org_id", "network_id", "serial", "problem")))),
			networkSwitch.list("Most CRC errors", "In 5 minutes, averaged over the polling interval.", []string{"port_id"},
				descending("Errors", units.Short, highest(perDevice(crcErrors, "port_id")+" > 0"))),
		}, {
			networkSwitch.list("Most link changes", "In this time range, from the event log. Down and up are two.",
				[]string{"port_id"},
				descending("Changes", countUnit, highest(portLinkChanges+" > 0"))),
			networkSwitch.list("Busiest ports", "The mean over an hour.", []string{"port_id", "direction"},
				descending("Traffic", units.BitsPerSecondSI,
					highest(perDevice("meraki_ms_port_traffic_bytes_per_second", "port_id", "direction"))+" * 8")),
			networkSwitch.list("Most PoE supplied", "The mean over an hour.", []string{"model"},
				descending("PoE", units.Watt, highest(perDevice("meraki_ms_power_usage_watts", "model")))),
		}, {
			networkSwitch.list("Power supplies that are not powering", "Empty slots are listed too. At most 500.",
				[]string{"slot", "status"},
				rowsOnly("topk(500, "+perDevice(`meraki_ms_power_supply_status{status!="powering"}`, "slot", "status")+")")),
			networkList("DHCP servers that are not allowed", "Seen by the network's switches in the last day.", nil,
				descending("Servers", countUnit,
					highest(perNetwork(`meraki_ms_dhcp_servers_seen_count{is_allowed="false"}`)+" > 0"))),
		}}},
		{"Switch ${switch:text}", [][]panel{{
			list("Its ports", "Traffic and PoE are means over an hour.", []string{"port_id", "port_name", "link_speed", "duplex"},
				descending("Connected", units.BoolYesNo, describePort(selectedPorts)),
				descending("Received", units.BitsPerSecondSI, describePort(portTraffic("rx"))),
				descending("Sent", units.BitsPerSecondSI, describePort(portTraffic("tx"))),
				descending("Clients", countUnit, describePort(networkSwitch.selected("meraki_ms_port_client_count", "port_id"))),
				descending("PoE", units.Watt,
					describePort(networkSwitch.selected("meraki_ms_poe_port_energy_joules", "port_id")+" / 3600"))),
		}, {
			timeline("Port history",
				"As polled, for the ports that were up in this time range. Shorter outages show only as link changes.",
				curve{"port {{port_id}}", portHistory()}).tall(),
		}, {
			graph("Link changes by port", "In the 15 minutes before each point. They show when the event log is next read.",
				countUnit,
				curve{"port {{port_id}}", increaseOver(networkSwitch.scopedToSelected(linkChanges), "15m", "port_id")}),
			list("Its neighbours", "Devices of the organization, and whatever is on an uplink.",
				[]string{"port_id", "neighbor_name"},
				rowsOnly(networkSwitch.selected("meraki_ms_port_neighbor_info", "port_id", "neighbor_name"))),
		}, {
			graph("Received by port", "The mean over the hour before each point.", units.BitsPerSecondSI,
				curve{"port {{port_id}}", portTraffic("rx")}),
			graph("Sent by port", "The mean over the hour before each point.", units.BitsPerSecondSI,
				curve{"port {{port_id}}", portTraffic("tx")}),
		}, {
			graph("CRC errors by port", "In 5 minutes. Ports with none are left out.", units.Short,
				curve{"port {{port_id}}", networkSwitch.selected(crcErrors, "port_id") + " > 0"}),
			list("Its port problems", "Errors and warnings.", []string{"port_id", "problem"},
				rowsOnly(portProblems(networkSwitch.selected))),
		}}},
	},
}
