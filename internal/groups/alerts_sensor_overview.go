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
	"Sensor alerts raised in the last hour, by what was measured; those of an hourly bucket that began earlier count by its share of the hour.")

type sensorAlertBucket struct {
	bucketSpan
	Counts map[string]sensorAlertCount
}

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
	totals := map[string]*hourTotal{}
	add := func(metric string, bucket sensorAlertBucket, count wire.Num) {
		if totals[metric] == nil {
			totals[metric] = &hourTotal{now: in.Now}
		}
		totals[metric].add(bucket.bucketSpan, count)
	}
	alerted := false
	for _, bucket := range buckets { // the hour can lie across two
		for metric, count := range bucket.Counts {
			alerted = alerted || count.total.True()
			if count.parts == nil {
				add(metric, bucket, count.total)
			}
			for part, n := range count.parts {
				add(metric+"_"+part, bucket, n)
			}
		}
	}
	for _, metric := range slices.Sorted(maps.Keys(totals)) {
		sensorAlertsRaised.Add(out, sensorMetricLabels{network(in.Network), metric}, totals[metric].count())
	}
	sensorAlertedNote.Leave(out, alerted)
})
