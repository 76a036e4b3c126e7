package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
)

var mtRelationships = register(group.Group{
	Name: "mt_relationships", Priority: group.Configuration, Floor: 15 * time.Minute, Collector: group.SensorAlerts,
})

type sensorLinkLabels struct {
	networkLabels
	Sensor  string `label:"sensor_serial"`
	Related string `label:"related_serial"`
	Product string `label:"product_type"`
}

var sensorLink = group.Gauge[sensorLinkLabels](mtRelationships, "meraki_mt_related_device_info",
	"Always 1; links a sensor to a camera that watches it.")

type sensorRelationshipRow struct {
	Device        serialRef
	Relationships struct {
		Livestream struct {
			RelatedDevices []struct{ Serial, ProductType string }
		}
	}
}

func hasCamera(in group.In) bool { return in.Network.Count(inventory.Camera) > 0 }

var _ = group.Poll(group.Job{
	Group: mtRelationships, ReadOnChange: group.Always,
	Scope:   group.NetworksHolding(1, inventory.Sensor).Where(hasCamera),
	Request: group.Request{Operation: "getNetworkSensorRelationships", Path: "/networks/{networkId}/sensor/relationships"},
	Series:  group.About(1),
}, func(in group.In, rows []sensorRelationshipRow, out *group.Out) {
	for _, row := range rows {
		// A camera's row has the same links, the other way round.
		if d := in.Inventory.Device(row.Device.Serial); d == nil || d.Product != inventory.Sensor {
			continue
		}
		for _, related := range row.Relationships.Livestream.RelatedDevices {
			if related.Serial != "" {
				labels := sensorLinkLabels{network(in.Network), row.Device.Serial, related.Serial, related.ProductType}
				sensorLink.Info(out, labels)
			}
		}
	}
})
