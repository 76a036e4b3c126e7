package main

var (
	licenseExpiry = perOrg("meraki_org_license_expiry_timestamp_seconds", "license_type")
	endOfSale     = perOrg("meraki_org_model_end_of_sale_timestamp_seconds", "model")
	endOfSupport  = perOrg("meraki_org_model_end_of_support_timestamp_seconds", "model")
	modelsInUse   = aggregate("count", perDevice("meraki_device_status_info", "model"), "org_id", "model")
)

var deviceEndOfSupport = perDevice("meraki_device_status_info", "model") + " * on (org_id, model) group_left () " + endOfSupport

func daysUntil(timestamp string) string { return "floor((" + timestamp + " - time()) / 86400)" }

// unsupportedIn counts the chosen devices whose support ends within a number of days.
func unsupportedIn(days string) string {
	unsupported := sum(modelsInUse + " and " + daysUntil(endOfSupport) + " < " + days)
	withADate := aggregate("count", endOfSupport+" and "+modelsInUse)
	return unsupported + " or 0 * " + withADate
}

var lifecycle = board{
	uid: "meraki-lifecycle", title: "Licences and end of support", help: "What has to be renewed or replaced, and by when.",
	variables: []variable{networkVariable},
	sections: []section{
		{"Licences, whichever networks are chosen", [][]panel{{
			number("Days to the first expiry", "Negative once a licence that is still needed has expired.", countUnit,
				aggregate("min", daysUntil(licenseExpiry))),
			faultCount("Expiring", "Within the warning period, 30 days by default.",
				sum(perOrg("meraki_org_licenses_expiring", "license_type"))),
		}, {
			list("First expiry by type", "Under co-termination there is one date, for the type All.",
				[]string{"license_type", "org_name"},
				ascending("Days left", countUnit, withOrg(daysUntil(licenseExpiry))),
				ascending("Expires", dateUnit, withOrg(licenseExpiry+toMilliseconds))),
			list("Licences", "Licensed devices, licences or subscription seats.", []string{"license_type", "status", "org_name"},
				descending("Count", countUnit, withOrg(perOrg("meraki_org_licenses", "license_type", "status")))),
		}}},
		{"Hardware", [][]panel{{
			faultCount("Past end of support", "Devices. No data if no model in use has a date.", unsupportedIn("0")),
			number("Unsupported in a year", "Devices, those already past it included.", countUnit, unsupportedIn("365")),
		}, {
			list("Models with an announced date", "Of the chosen networks.", []string{"model", "org_name"},
				ascending("End of support", dateUnit, withOrg(endOfSupport+toMilliseconds+" and "+modelsInUse)),
				ascending("End of sale", dateUnit, withOrg(endOfSale+toMilliseconds+" and "+modelsInUse)),
				descending("Devices", countUnit, withOrg(modelsInUse+" and ("+endOfSale+" or "+endOfSupport+")"))),
			deviceList("Devices to replace first", "The earliest end of support.", []string{"model"},
				ascending("End of support", dateUnit, lowest(deviceEndOfSupport)+toMilliseconds)),
		}}},
	},
}
