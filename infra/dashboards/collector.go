package main

import (
	"fmt"
	"slices"

	"github.com/grafana/grafana-foundation-sdk/go/units"
)

// The collector's own series are told apart by instance. This one also has org_id.
var (
	heartbeat     = scoped("meraki_exporter_org_collection_status", orgScope)
	pastHeartbeat = "last_over_time(" + heartbeat + "[$__range])"
	silentOrgs    = countAmong(by("group", pastHeartbeat, orgKey...)+" unless on (org_id) "+heartbeat, pastHeartbeat)
)

const instanceScope = `instance=~"$instance"`

func own(name string) string { return scoped("meraki_exporter_"+name, instanceScope) }

// gauge and rate give a series for each collector, and each value of the further labels.
func gauge(name string, labels ...string) string {
	return by("max", own(name), slices.Concat([]string{"instance"}, labels)...)
}

func rate(name string, labels ...string) string {
	return sum("rate("+own(name)+"[$__rate_interval])", slices.Concat([]string{"instance"}, labels)...)
}

func perMinute(name string, labels ...string) string { return rate(name, labels...) + " * 60" }

// Not up: for a collector that is scraped, that says only that it answers.
var collectorUp = "1 - " + gauge(`problem{kind="collection_failed"}`)

var (
	groupAge      = gauge("scheduler_group_data_age_seconds", "group")
	groupInterval = gauge("scheduler_interval_seconds", "group")
)

var collector = board{
	uid: "meraki-collector", title: "Collector health", help: "API budget, intervals against their floors, data age and delivery.",
	variables: []variable{several(choice("instance", "Collector", pastHeartbeat, "instance", "instance"))},
	sections: []section{
		{"Now", [][]panel{{
			faults("Silent organizations", "Reported in this time range but not now: ticks have stopped, or cannot deliver.", silentOrgs),
			faults("Cannot collect", "Collectors that tick, but that Meraki refuses or does not answer.", sum(collectorUp+" == bool 0")),
			faults("Groups deferred", "They get only the budget that is left over.", sum(gauge("scheduler_group_shed", "group"))),
			faults("Targets failing", "Networks, devices and listings whose last fetch failed.", sum(gauge("scheduler_group_failing_targets", "group"))),
			number("First pass", "The share of targets asked for at least once, at the collector that is furthest behind.", units.PercentUnit,
				by("min", gauge("cold_start_progress_ratio"))),
			number("Live series", "At all chosen collectors.", count, sum(gauge("total_series"))),
		}, {
			list("Collectors", "A silent one has only its first value.", []string{"instance"},
				descending("Last heard", units.Seconds, fmt.Sprintf("time() - max by (instance) (max_over_time(timestamp(%s)[$__range:1m]))", own("build_info"))),
				descending("Collecting", units.BoolYesNo, collectorUp),
				descending("Budget planned", units.PercentUnit, gauge("scheduler_budget_utilization_ratio")),
				descending("Over budget", units.BoolYesNo, gauge("scheduler_over_budget")),
				descending("Requests left due", count, gauge("scheduler_backlog_requests")),
				descending("Series", count, gauge("total_series"))),
		}}},
		{"API budget", [][]panel{{
			graph("Requests against the budget", "The budget falls after a 429 and recovers slowly.", units.RequestsPerSecond,
				curve{"{{instance}} sent", rate("api_requests_total")},
				curve{"{{instance}} planned", sum(gauge("scheduler_estimated_demand_rps", "group"), "instance")},
				curve{"{{instance}} budget", gauge("scheduler_effective_budget_rps")}),
			graph("Answers by status", "A 400 or 404 is often a network saying that it lacks a feature.", units.RequestsPerSecond,
				curve{"{{status_code}}", sum(rate("api_requests_total", "status_code"), "status_code")}),
			graph("Back-offs a minute", "Cuts of the request rate after a 429.", units.Short,
				curve{"{{instance}}", perMinute("scheduler_throttle_backoffs_total")}),
		}, {
			graph("Requests from all API clients", "Meraki's count for the organization, as a mean over an hour. The rate limit is shared.", units.RequestsPerSecond,
				curve{"{{org_name}}", withOrg(perOrg("meraki_org_api_requests_count") + " / 3600")}),
			graph("Requests left due", "At the end of each tick. After the first pass it should not keep growing.", count,
				curve{"{{instance}}", gauge("scheduler_backlog_requests")}),
			graph("Tick duration", "From the start of a tick to the end of its polling.", units.Seconds, curve{"{{instance}}", gauge("tick_duration_seconds")}),
		}}},
		{"Groups", [][]panel{{
			list("Intervals and data age", "Age is that of the oldest target. Port neighbours and VPN usage are read less often than the rest of their groups.",
				[]string{"group", "instance"},
				descending("Age in intervals", units.Short, groupAge+" / "+groupInterval),
				descending("Age", units.Seconds, groupAge),
				descending("Interval", units.Seconds, groupInterval),
				descending("Floor", units.Seconds, groupInterval+" / "+gauge("scheduler_stretch_factor", "group")),
				descending("Deferred", units.BoolYesNo, gauge("scheduler_group_shed", "group")),
				descending("Failing", count, gauge("scheduler_group_failing_targets", "group")),
				descending("Demand", units.RequestsPerSecond, gauge("scheduler_estimated_demand_rps", "group"))),
		}, {
			graph("Age of availability data", "The groups that outage alerts rest on.", units.Seconds, curve{"{{group}}",
				by("max", own(`scheduler_group_data_age_seconds{group=~"device_availability|mx_uplink_status|mx_uplink_health|mt_sensor_readings"}`), "group")}),
			graph("Longest stretch", "The largest interval over its floor; 1 when every group runs as often as it may.", units.Short,
				curve{"{{instance}}", gauge("scheduler_stretch_factor")}),
		}}},
		{"Delivery and state", [][]panel{{
			graph("Samples a minute", "Re-sends and stale markers included.", units.Short,
				curve{"{{instance}} accepted", perMinute("remote_write_samples_total")},
				curve{"{{instance}} dropped", perMinute(`remote_write_dropped_samples_total{reason!="replayed"}`)}),
			graph("Age of undelivered samples", "Above 0 when an earlier tick could not deliver.", units.Seconds,
				curve{"{{instance}}", gauge("remote_write_outbox_age_seconds")}),
			graph("Delivery failures a minute", "A full outage shows as a gap, since this series cannot arrive either.", units.Short,
				curve{"{{instance}}", perMinute("remote_write_failures_total")}),
		}, {
			graph("Series", "A step up is new devices, a wider filter or a newly enabled group.", count, curve{"{{instance}}", gauge("total_series")}),
			list("Largest families", "Those with 1,000 series or more.", []string{"metric", "instance"},
				descending("Series", count, highest(gauge("cardinality_family_series", "metric")))),
			graph("State write units a minute", "Kilobytes, as DynamoDB bills them.", units.Short, curve{"{{instance}}", perMinute("state_write_units_total")}),
		}}},
	},
}
