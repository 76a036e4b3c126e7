package main

import "github.com/grafana/grafana-foundation-sdk/go/units"

var (
	allDevices        = perDevice("meraki_device_status_info")
	offlineDevices    = perDevice(`meraki_device_status_info{status="offline"}`)
	liveDevices       = perDevice(`meraki_device_status_info{status=~"online|alerting"}`)
	nonDormantDevices = perDevice(`meraki_device_status_info{status!="dormant"}`)
	troubledDevices   = perDevice(`meraki_device_status_info{status=~"offline|alerting"}`, "status", "model")
)

var overview = board{
	uid: "meraki-overview", title: "Fleet overview", help: "What is down, where, and what Meraki is alerting about.",
	variables: []variable{networkVariable},
	sections: []section{
		{"Now", [][]panel{{
			number("Devices", "Devices with a known status.", countUnit, aggregate("count", allDevices)),
			number("Reachable", "Online or alerting, as a share of the devices that are not dormant.", units.PercentUnit,
				"("+countAmong(liveDevices, allDevices)+") / "+aggregate("count", nonDormantDevices)),
			faultCount("Offline", "Dormant devices are not counted.", countAmong(offlineDevices, allDevices)),
			faultCount("Alerting", "Reachable, with a fault.",
				countAmong(perDevice(`meraki_device_status_info{status="alerting"}`), allDevices)),
			faultCount("Networks down", "Networks with offline devices and no reachable one.", countAmong(
				aggregate("group", offlineDevices, networkKey...)+" unless "+aggregate("group", liveDevices, networkKey...),
				allDevices)),
			faultCount("Silent organizations",
				"Reported in this time range but not now, so their devices are missing from this page.", silentOrgs),
		}, {
			graph("Devices that are not online", "Alerting, offline and dormant, by the first two characters of the model.",
				countUnit,
				curve{"{{device_type}}", sum(perDevice("meraki_device_up", "device_type")+" == bool 0", "device_type")}),
			graph("Open Meraki alerts", "For whole organizations, whichever networks are chosen.", countUnit,
				curve{"{{severity}}", sum(perOrg("meraki_alerts_by_severity", "severity"), "severity")}),
		}}},
		{"Where", [][]panel{{
			networkList("Networks with most devices offline", "Click a network's id to narrow the page to it.", nil,
				descending("Offline", countUnit, highest(aggregate("count", offlineDevices, networkKey...)))),
			networkList("Most frequent open alerts", "Meraki's own assurance alerts.", []string{"alert_type", "severity"},
				descending("Open", countUnit,
					highest(sum(perNetwork("meraki_alerts_active", "alert_type", "severity", "category_type", "device_type"),
						"org_id", "network_id", "alert_type", "severity")))),
		}, {
			deviceList("Offline and alerting devices",
				"At most 500; choose a network to see the rest. The switch and port are those that last heard the device.",
				[]string{"status", "model", "switch", "port_id"},
				rowsOnly(withSwitchPort("topk(500, "+troubledDevices+")", "status, model"))),
			deviceList("Highest memory use", "The peak over 5 minutes.", []string{"model"},
				descending("Memory", units.Percent, highest(perDevice("meraki_device_memory_usage_percent", "model")))),
		}, {
			list("Firmware in use", "The most common pairs of model and version.", []string{"model", "firmware"},
				descending("Devices", countUnit,
					highest(sum(perDevice("meraki_device_firmware_info", "model", "firmware"), "model", "firmware")))),
		}}},
		{"Whole organizations, whichever networks are chosen", [][]panel{{
			list("Organizations", "Licences expire within the warning period, 30 days by default.", []string{"org_name"},
				descending("Devices not online", countUnit,
					withOrg(sum(perOrg("meraki_device_up", "serial")+" == bool 0", "org_id"))),
				descending("Networks", countUnit, withOrg(perOrg("meraki_org_networks"))),
				descending("Clients in the last hour", countUnit, withOrg(perOrg("meraki_org_clients_count"))),
				descending("Licences expiring", countUnit,
					withOrg(sum(perOrg("meraki_org_licenses_expiring", "license_type"), "org_id")))),
			graph("Client traffic", "The mean over the hour before each point.", units.BitsPerSecondSI,
				curve{"down", sum(perOrg("meraki_org_usage_downstream_bytes")) + " * 8 / 3600"},
				curve{"up", sum(perOrg("meraki_org_usage_upstream_bytes")) + " * 8 / 3600"}),
		}}},
	},
}
