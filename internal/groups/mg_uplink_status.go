package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

// The job of mx_uplink_status feeds this group.
var mgUplinkStatus = register(group.Group{
	Name: "mg_uplink_status", Priority: group.Availability, Floor: 5 * time.Minute, Collector: group.Device,
})

type mgUplinkLabels struct {
	uplinkLabels
	Status     string `label:"status"`
	Provider   string `label:"provider"`
	Connection string `label:"connection_type"`
	Signal     string `label:"signal_type"`
	Roaming    string `label:"roaming_status"`
	APN        string `label:"apn"`
	IP         string `label:"ip"`
}

var (
	mgUplinkInfo = group.Gauge[mgUplinkLabels](mgUplinkStatus, "meraki_mg_uplink_status_info",
		"Always 1; carries the cellular uplink's status, carrier and address.")
	mgRSRP = group.Gauge[uplinkLabels](mgUplinkStatus, "meraki_mg_uplink_signal_rsrp_dbm",
		"Latest reference signal received power, in dBm.")
	mgRSRQ = group.Gauge[uplinkLabels](mgUplinkStatus, "meraki_mg_uplink_signal_rsrq_db",
		"Latest reference signal received quality, in dB.")
	mgRoaming = group.Gauge[uplinkLabels](mgUplinkStatus, "meraki_mg_uplink_roaming",
		"1 if the cellular uplink is roaming; 0 if it is on its home network.")
)

func emitGatewayUplinks(in group.In, row uplinkStatusRow, out *group.Out) {
	for _, u := range row.Uplinks {
		uplink := uplinkLabels{device(in.Device), u.Interface}
		roaming := u.Roaming.Status
		labels := mgUplinkLabels{uplink, u.Status, u.Provider, u.ConnectionType, u.SignalType, roaming, u.APN, u.IP}
		mgUplinkInfo.Add(out, labels, oneIfSet(u.Status))
		mgRSRP.Add(out, uplink, u.SignalStat.RSRP)
		mgRSRQ.Add(out, uplink, u.SignalStat.RSRQ)
		if roaming == "roaming" || roaming == "home" {
			mgRoaming.Add(out, uplink, wire.Flag(roaming == "roaming"))
		}
	}
}
