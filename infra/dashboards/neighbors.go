package main

import "fmt"

// switchPorts has a series for each port that hears a device, with that device's serial, the
// switch's name and the port. A device that is no longer heard keeps the last day's ports.
func switchPorts() string {
	heard := scoped(`meraki_ms_port_neighbor_info{neighbor_serial!=""}`, orgScope)
	lastHeard := fmt.Sprintf("%[1]s or on (org_id, neighbor_serial) last_over_time(%[1]s[1d])", heard)
	// A switch that hears a device on its uplink is behind that device, and does not feed it.
	uplinks := scoped("meraki_ms_port_uplink", orgScope)
	ports := fmt.Sprintf("(%s) unless on (org_id, serial, port_id) last_over_time(%s[1d])", lastHeard, uplinks)
	named := join(ports, scoped("meraki_device_status_info", orgScope), serialKey, "name")
	reduced := aggregate("group", named, "org_id", "neighbor_serial", "name", "port_id")
	renamed := fmt.Sprintf(`label_join(label_join(%s, "switch", "", "name"), "serial", "", "neighbor_serial")`, reduced)
	return aggregate("group", renamed, "org_id", "serial", "switch", "port_id")
}

// withSwitchPort adds where each device is plugged in, if that is known. labels lists the further labels that the devices have.
func withSwitchPort(devices string, labels string) string {
	joined := fmt.Sprintf("(%s) * on (org_id, serial) group_right (network_id, %s) %s", devices, labels, switchPorts())
	return orUnjoined(joined, devices, serialKey)
}

// offlineList shows the product's offline devices, and where they are plugged in.
func (p product) offlineList(title string) panel {
	offline := "topk(500, " + perDevice(scoped(p.statuses(), `status="offline"`), "model") + ")"
	return p.list(title, "At most 500. The switch and port are those that last heard it by LLDP or CDP.",
		[]string{"switch", "port_id", "model"},
		rowsOnly(withSwitchPort(offline, "model")))
}
