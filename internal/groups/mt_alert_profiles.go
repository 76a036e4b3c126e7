package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

var mtAlertProfiles = register(group.Group{
	Name: "mt_alert_profiles", Priority: group.Configuration, Floor: 15 * time.Minute, Collector: group.SensorAlerts,
})

var sensorProfiles = group.Gauge[networkLabels](mtAlertProfiles, "meraki_mt_alert_profiles",
	"Sensor alert profiles in the network.")

// sensorProfilesNote holds how many alert profiles the network has.
var sensorProfilesNote = group.NewNote[int]()

var _ = group.Poll(group.Job{
	Group:        mtAlertProfiles,
	Scope:        group.Networks(inventory.Sensor),
	ReadOnChange: group.Always,
	WritesNote:   sensorProfilesNote.NoteKind,
	Request: group.Request{
		Operation: "getNetworkSensorAlertsProfiles",
		Path:      "/networks/{networkId}/sensor/alerts/profiles",
	},
	Series: group.About(1),
}, func(in group.In, rows []struct{}, out *group.Out) {
	sensorProfiles.Add(out, network(in.Network), wire.Known(len(rows)))
	sensorProfilesNote.Write(out, len(rows))
})
