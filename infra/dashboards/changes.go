package main

const (
	configurationChanges = "meraki_org_configuration_changes_total"
	securityEvents       = "meraki_mx_security_events_total"
	statusChanges        = "meraki_device_status_changes_total"
)

// countedIn gives what a counter of the chosen networks gained in a window. Its series that have no network are included.
func countedIn(window, counter, label string) string {
	return increaseOver(scoped(counter, orgScope+`, network_id=~"$network|"`), window, "org_id", "network_id", label)
}

// mostCounted lists the networks in which a counter gained most over the time range.
func mostCounted(title, help, heading, counter, label string) panel {
	top := highest(countedIn(timeRange, counter, label))
	return list(title, help, []string{"network_name", label, "org_name"},
		descending(heading, countUnit, withOrg(orUnjoined(withNetworkName(top), top, networkKey))))
}

func statusChangesIn(window string) string {
	return increaseOver(scoped(statusChanges, networkScope), window, "org_id", "network_id", "serial", "device_type")
}

var alertStarts = perDevice(`meraki_alerts_start_timestamp_seconds{serial!=""}`, "alert_type", "severity")

var changes = board{
	uid: "meraki-changes", title: "Changes and security",
	help:      "What was changed, what went down and came back, and what appliances detected.",
	variables: []variable{networkVariable},
	sections: []section{
		{"Configuration", [][]panel{{
			graph("Changes by page", "In the 15 minutes before each point.", countUnit,
				curve{"{{page}}", sum(countedIn("15m", configurationChanges, "page"), "page")}),
			mostCounted("Most changed", "In this time range. A row with no network is about the organization or a template.",
				"Changes", configurationChanges, "page"),
		}}},
		{"Security events", [][]panel{{
			graph("Events by type", "In the 15 minutes before each point.", countUnit,
				curve{"{{event_type}}", sum(countedIn("15m", securityEvents, "event_type"), "event_type")}),
			mostCounted("Networks with most events", "In this time range. Some events name no network.",
				"Events", securityEvents, "event_type"),
		}}},
		{"Devices", [][]panel{{
			graph("Status changes", "In the 15 minutes before each point.", countUnit,
				curve{"{{device_type}}", sum(statusChangesIn("15m"), "device_type")}),
			deviceList("Devices with most changes", "In this time range. Going offline and coming back are two changes.", nil,
				descending("Changes", countUnit, highest(statusChangesIn(timeRange)+" > 0"))),
		}, {
			deviceList("Newest open alerts", "Meraki's own alerts that name a device.", []string{"alert_type", "severity"},
				descending("Since", dateUnit, highest(alertStarts)+toMilliseconds)),
		}}},
	},
}
