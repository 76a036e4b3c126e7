package main

import "github.com/grafana/grafana-foundation-sdk/go/units"

var sensor = product{"sensor", "Sensor", "MT.*"}

func readingGraph(title, unit, metric string) panel {
	return graph(title, "Empty if the model does not measure it.", unit, curve{"reading", sensor.selected(metric)})
}

var sensors = board{
	uid: "meraki-sensors", title: "Sensors", help: "Water, doors, climate, air and power, down to one sensor.",
	variables: []variable{networkVariable, sensor.queryVariable()},
	sections: []section{
		{"Totals", [][]panel{{
			number("Sensors", "With a known status.", countUnit, aggregate("count", perDevice(sensor.statuses()))),
			faultCount("Offline", "An offline sensor detects nothing.", sensor.offline()),
			faultCount("Water detected", "Sensors that are wet now.", sum(perDevice("meraki_mt_water_detected"))),
			faultCount("Sensor alerts", "Readings outside an alert profile now.",
				sum(perNetwork("meraki_mt_alerting_sensors_count", "metric"))),
			faultCount("Low batteries", "Below 20%.", sum(perDevice("meraki_mt_battery_percent")+" < bool 20")),
			number("Doors open", "Now.", countUnit, sum(perDevice("meraki_mt_door_status"))),
		}, {
			graph("Temperature", "Across the chosen networks.", units.Celsius,
				maxMeanMin(perDevice("meraki_mt_temperature_celsius"))...),
			graph("Humidity", "Across the chosen networks.", units.Percent,
				maxMeanMin(perDevice("meraki_mt_humidity_percent"))...),
			graph("Carbon dioxide", "Across the chosen networks.", units.PartsPerMillion,
				maxMeanMin(perDevice("meraki_mt_co2_ppm"))...),
		}}},
		{"Worst first", [][]panel{{
			sensor.list("Water sensors", "Wet ones first. Click a serial for its detail below.", nil,
				descending("Wet", units.BoolYesNo, highest(perDevice("meraki_mt_water_detected")))),
			networkList("Networks with sensor alerts", "By what is measured.", []string{"metric"},
				descending("Sensors", countUnit, highest(perNetwork("meraki_mt_alerting_sensors_count", "metric")+" > 0"))),
		}, {
			sensor.list("Hottest", "The latest reading.", nil,
				descending("Temperature", units.Celsius, highest(perDevice("meraki_mt_temperature_celsius")))),
			sensor.list("Most carbon dioxide", "The latest reading.", nil,
				descending("CO2", units.PartsPerMillion, highest(perDevice("meraki_mt_co2_ppm")))),
		}, {
			sensor.list("Lowest batteries", "Charge left.", nil,
				ascending("Battery", units.Percent, lowest(perDevice("meraki_mt_battery_percent")))),
			sensor.list("Doors", "Open ones first.", nil,
				descending("Open", units.BoolYesNo, highest(perDevice("meraki_mt_door_status")))),
		}}},
		{"Sensor ${sensor:text}", [][]panel{{
			readingGraph("Its temperature", units.Celsius, "meraki_mt_temperature_celsius"),
			readingGraph("Its humidity", units.Percent, "meraki_mt_humidity_percent"),
			readingGraph("Its carbon dioxide", units.PartsPerMillion, "meraki_mt_co2_ppm"),
			graph("Its particles and VOCs", "Empty if the model does not measure them.", units.MicrogramPerCubicMeter,
				curve{"PM2.5", sensor.selected("meraki_mt_pm25_ug_m3")},
				curve{"VOCs", sensor.selected("meraki_mt_tvoc_ppb")}), // in these units despite its name
		}, {
			graph("Its water and door", "Empty if the model detects neither.", units.BoolYesNo,
				curve{"wet", sensor.selected("meraki_mt_water_detected")},
				curve{"open", sensor.selected("meraki_mt_door_status")}),
			readingGraph("Its power draw", units.Watt, "meraki_mt_real_power_watts"),
			readingGraph("Its battery", units.Percent, "meraki_mt_battery_percent"),
			graph("Its best gateway signal", "The strongest among the gateways that hear it.", units.DecibelMilliWatt,
				curve{"RSSI", sensor.selected("meraki_mt_gateway_rssi")}),
		}}},
	},
}
