package main

import "github.com/grafana/grafana-foundation-sdk/go/units"

var camera = product{"camera", "Camera", "MV.*"}

var cameras = board{
	uid: "meraki-cameras", title: "Cameras", help: "Which are down, how they record, and how many people they see.",
	variables: []variable{networkVariable, camera.queryVariable()},
	sections: []section{
		{"Totals", [][]panel{{
			number("Cameras", "With a known status.", countUnit, aggregate("count", perDevice(camera.statuses()))),
			faultCount("Offline", "Dormant cameras are not counted.", camera.offline()),
			number("Recording audio", "By their settings.", countUnit, sum(perDevice("meraki_mv_audio_recording_enabled"))),
			number("On restricted bandwidth", "By their settings.", countUnit,
				sum(perDevice("meraki_mv_restricted_bandwidth_mode_enabled"))),
		}}},
		{"By camera", [][]panel{{
			camera.offlineList("Offline cameras"),
			camera.list("Most people in view", "In the busiest zone. Click a serial for its detail below.", nil,
				descending("People", units.Short, highest(perDevice("meraki_mv_people_count")))),
		}, {
			list("Video settings in use", "A camera that follows a profile may give none.", []string{"quality", "resolution"},
				descending("Cameras", countUnit,
					sum(perDevice("meraki_mv_quality_retention_info", "quality", "resolution"), "quality", "resolution"))),
			list("Onboarding", "As Meraki words it.", []string{"status"},
				descending("Cameras", countUnit, sum(perDevice("meraki_mv_onboarding_status", "status"), "status"))),
		}}},
		{"Camera ${camera:text}", [][]panel{{
			graph("People by zone", "The mean in its latest record.", units.Short,
				curve{"zone {{zone_id}}", camera.selected("meraki_mv_people_count", "zone_id")}),
			timeline("Its status", "Alerting counts as down.", curve{"online", camera.selected("meraki_device_up")}),
		}}},
	},
}
