package main

import (
	"fmt"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/units"
)

var accessPoint = product{"ap", "Access point", "(MR|CW9[^8]|C91).*"}

// utilizationByBand gathers the channel utilization families, which have the band in their
// names, under a band label. The level is "ap" or "network".
func utilizationByBand(level string, reduce func(selector string, labels ...string) string) string {
	var parts []string
	for _, band := range []string{"2.4", "5", "6"} {
		selector := fmt.Sprintf(`meraki_%s_channel_utilization_%sghz_percent{utilization_type="total"}`, level,
			strings.ReplaceAll(band, ".", "_"))
		parts = append(parts, fmt.Sprintf(`label_replace(%s, "band", "%s GHz", "", "")`, reduce(selector), band))
	}
	return strings.Join(parts, " or ")
}

var (
	wirelessAttempts = perNetwork("meraki_network_wireless_connection_stats_count", "stat_type")
	wirelessFailures = perNetwork(`meraki_network_wireless_connection_stats_count{stat_type!="success"}`, "stat_type")
)

var wireless = board{
	uid: "meraki-wireless", title: "Wireless", help: "Clients, airtime, loss and failed connections, down to one access point.",
	variables: []variable{networkVariable, accessPoint.queryVariable()},
	sections: []section{
		{"Totals", [][]panel{{
			number("Access points", "With a known status.", countUnit, aggregate("count", perDevice(accessPoint.statuses()))),
			faultCount("Offline", "Dormant access points are not counted.", accessPoint.offline()),
			faultCount("In low power mode", "Short of PoE, so radios may be off or weakened.",
				countAmong(perDevice(`meraki_mr_power_info{mode="low"}`), perDevice("meraki_mr_power_info"))),
			number("Clients", "Online now.", countUnit, sum(perDevice("meraki_mr_clients_connected"))),
			number("Failed connections", "The share of attempts over 30 minutes.", units.PercentUnit,
				sum(wirelessFailures)+" / ("+sum(wirelessAttempts)+" > 0)"),
			number("Packet loss", "Of all packets over 5 minutes, both ways.", units.PercentUnit,
				sum(perNetwork("meraki_mr_network_packets_lost_count"))+" / ("+sum(perNetwork("meraki_mr_network_packets_count"))+" > 0)"),
		}, {
			graph("Clients over time", "Online through any access point.", countUnit,
				curve{"clients", sum(perDevice("meraki_mr_clients_connected"))}),
			graph("Mean channel utilization", "Each network counts once, whatever its size.", units.Percent,
				curve{"{{band}}", aggregate("avg", utilizationByBand("network", perNetwork), "band")}),
			graph("Failed connections by step", "Over the 30 minutes before each point.", countUnit,
				curve{"{{stat_type}}", sum(wirelessFailures, "stat_type")}),
		}}},
		{"Worst first", [][]panel{{
			accessPoint.offlineList("Offline access points"),
		}, {
			accessPoint.list("Busiest channels", "Airtime in use over 10 minutes. Click a serial for its detail below.",
				[]string{"band"},
				descending("Utilization", units.Percent, highest(utilizationByBand("ap", perDevice)))),
			accessPoint.list("Most clients", "Online now.", nil,
				descending("Clients", countUnit, highest(perDevice("meraki_mr_clients_connected")))),
		}, {
			accessPoint.list("Highest packet loss", "Over 5 minutes, where there were at least 1,000 packets.", nil,
				descending("Loss", units.Percent,
					highest(perDevice("meraki_mr_packet_loss_total_percent")+" and "+perDevice("meraki_mr_packets_count")+" >= 1000"))),
			accessPoint.list("Weakest client signal", "The mean signal-to-noise ratio over an hour.", nil,
				ascending("SNR", units.Decibel, lowest(perDevice("meraki_mr_signal_snr_db")))),
		}, {
			networkList("Networks with most failed connections", "Over 30 minutes.", nil,
				descending("Failures", countUnit, highest(sum(wirelessFailures, networkKey...)+" > 0"))),
			networkList("Foreign SSIDs on the wired network", "Heard by Air Marshal over an hour, and also seen on the LAN.", nil,
				descending("SSIDs", countUnit, highest(perNetwork("meraki_mr_air_marshal_wired_detected_count")+" > 0"))),
		}}},
		{"Access point ${ap:text}", [][]panel{{
			graph("Its clients", "Online through it.", countUnit,
				curve{"clients", accessPoint.selected("meraki_mr_clients_connected")}),
			graph("Its channel utilization", "Airtime in use over 10 minutes.", units.Percent,
				curve{"{{band}}", utilizationByBand("ap", accessPoint.selected)}),
			graph("Its packet loss", "Over 5 minutes.", units.Percent,
				curve{"to clients", accessPoint.selected("meraki_mr_packet_loss_downstream_percent")},
				curve{"from clients", accessPoint.selected("meraki_mr_packet_loss_upstream_percent")}),
		}, {
			graph("Its connection attempts", "Over 30 minutes, by the step that failed.", countUnit,
				curve{"{{stat_type}}", accessPoint.selected("meraki_mr_connection_stats_count", "stat_type")}),
			graph("Its latency", "The mean over an hour.", units.Seconds,
				curve{"{{traffic_class}}", accessPoint.selected("meraki_mr_device_latency_seconds", "traffic_class")}),
			graph("Its CPU load", "Above 100% when work is queueing.", units.Percent,
				curve{"load", accessPoint.selected("meraki_mr_cpu_load_5min")}),
		}, {
			list("Its radios", "Bands are in GHz.", []string{"band", "radio_index"},
				ascending("Channel", units.NoUnit, accessPoint.selected("meraki_mr_radio_channel", "band", "radio_index")),
				ascending("Width", "suffix: MHz",
					accessPoint.selected("meraki_mr_radio_channel_width_mhz", "band", "radio_index")),
				ascending("Power", units.DecibelMilliWatt,
					accessPoint.selected("meraki_mr_radio_power_dbm", "band", "radio_index")),
				ascending("Broadcasting", units.BoolYesNo,
					accessPoint.selected("meraki_mr_radio_broadcasting", "band", "radio_index"))),
		}}},
	},
}
