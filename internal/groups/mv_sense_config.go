package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

var mvSenseConfig = register(group.Group{
	Name: "mv_sense_config", Priority: group.Configuration, Floor: 15 * time.Minute, Collector: group.Device,
})

var (
	mvSenseEnabled = group.Gauge[deviceLabels](mvSenseConfig, "meraki_mv_sense_enabled",
		"1 if MV Sense is enabled on the camera, else 0.")
	mvSenseBroker = group.Gauge[deviceLabels](mvSenseConfig, "meraki_mv_sense_mqtt_broker_configured",
		"1 if the camera has an MQTT broker set, else 0.")
)

type mvSenseRow struct {
	SenseEnabled wire.Num
	MqttBrokerID string // null if there is none
}

var _ = group.Poll(group.Job{
	Group: mvSenseConfig, Scope: group.Devices(inventory.Camera).Assigned(), ReadOnChange: group.Always,
	Request: group.Request{Operation: "getDeviceCameraSense", Path: "/devices/{serial}/camera/sense", AbsentOn400: true},
	Series:  group.About(2),
}, func(in group.In, rows []mvSenseRow, out *group.Out) {
	row := wire.Only(rows)
	mvSenseEnabled.Add(out, device(in.Device), row.SenseEnabled)
	mvSenseBroker.Add(out, device(in.Device), wire.Flag(row.MqttBrokerID != "").If(len(rows) > 0))
})
