package groups

import (
	"maps"
	"net/url"
	"slices"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/wire"
)

var alertsSensorOverview = register(group.Group{
	Name: "alerts_sensor_overview", Priority: group.Health, Floor: 5 * time.Minute, Collector: group.Alerts,
})

var sensorAlertsRaised = group.Gauge[sensorMetricLabels](alertsSensorOverview, "meraki_sensor_alerts_count",
	"Sensor alerts raised in the last hour, by what was measured.")

type sensorAlertBucket struct{ Counts map[string]sensorAlertCount }

var sensorAlertedNote = group.NewNote[bool]()

var _ = group.Poll(group.Job{
	Group: alertsSensorOverview, Scope: group.NetworksHolding(1, inventory.Sensor),
	Leaves: sensorAlertedNote.Topic, Needs: []group.Topic{sensorProfilesNote.Topic},
	Steady: sensorsQuiet(sensorAlertedNote), SteadyShare: sensorQuietShare,
	Request: group.Request{
		Operation: "getNetworkSensorAlertsOverviewByMetric",
		Path:      "/networks/{networkId}/sensor/alerts/overview/byMetric",
		Query:     url.Values{"timespan": {"3600"}, "interval": {"3600"}},
	},
	Series: group.About(sensorAlertMetrics),
}, func(in group.In, buckets []sensorAlertBucket, out *group.Out) {
	sums, alerted := map[string]wire.Num{}, false
	for _, bucket := range buckets { // the hour can lie across two
		for metric, count := range bucket.Counts {
			alerted = alerted || count.total.True()
			if count.parts == nil {
				sums[metric] = sums[metric].PlusKnown(count.total)
			}
			for part, n := range count.parts {
				sums[metric+"_"+part] = sums[metric+"_"+part].PlusKnown(n)
			}
		}
	}
	for _, metric := range slices.Sorted(maps.Keys(sums)) {
		sensorAlertsRaised.Add(out, sensorMetricLabels{network(in.Network), metric}, sums[metric])
	}
	sensorAlertedNote.Leave(out, alerted)
})
