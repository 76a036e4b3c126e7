package groups

import (
	"time"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

var insightAppHealth = register(group.Group{
	Name: "insight_app_health", Priority: group.Configuration, Floor: 15 * time.Minute, Collector: group.Insight,
	When: func(c *config.Config) bool { return c.Collectors.Insight && c.Collectors.InsightAppHealth },
})

type insightLabels struct {
	networkLabels
	ID string `label:"application_id"`
}

func insightGauge(name, help string) group.Metric[insightLabels] {
	return group.Gauge[insightLabels](insightAppHealth, name, help+stretchedMean)
}

var (
	insightWANLatency = insightGauge("meraki_insight_application_wan_latency_seconds",
		"The application's WAN latency over 5 minutes, in seconds.")
	insightLANLatency = insightGauge("meraki_insight_application_lan_latency_seconds",
		"The application's LAN latency over 5 minutes, in seconds.")
	insightWANLoss = insightGauge("meraki_insight_application_wan_loss_percent",
		"The application's WAN packet loss over 5 minutes, 0-100.")
	insightLANLoss = insightGauge("meraki_insight_application_lan_loss_percent",
		"The application's LAN packet loss over 5 minutes, 0-100.")
	insightResponse = insightGauge("meraki_insight_application_response_duration_seconds",
		"The application's response time over 5 minutes, in seconds.")
	insightSent = insightGauge("meraki_insight_application_sent_bytes_per_second",
		"Bytes a second sent to the application over 5 minutes; a kilobyte of 1,000 is unconfirmed.")
	insightRecv = insightGauge("meraki_insight_application_recv_bytes_per_second",
		"Bytes a second received from the application over 5 minutes; a kilobyte of 1,000 is unconfirmed.")
	insightClients = insightGauge("meraki_insight_application_clients_count",
		"Clients that used the application over 5 minutes.")
)

type insightBucket struct {
	group.Bucket
	insightHealth
}

type insightHealth struct {
	WANLatencyMs, LANLatencyMs, WANLossPercent, LANLossPercent wire.Num
	ResponseDuration, Sent, Recv, NumClients                   wire.Num
}

func (b insightBucket) Filled() bool { return b.insightHealth != insightHealth{} }

var insightWindow = group.Window{
	History: group.Sampled, Span: 5 * time.Minute, Longest: 7 * day, Lag: bucketLag,
	Buckets: []time.Duration{5 * time.Minute, time.Hour, day}, BucketParam: "resolution",
}

var _ = group.Poll(group.Job{
	Group: insightAppHealth, ReadsNotes: []group.NoteKind{insightApplicationsNote.NoteKind},
	Scope: group.Networks(inventory.Appliance).Items(insightTypicalApplications, func(in group.In) []string {
		ids, _ := insightApplicationsNote.Get(in, group.OrgKey)
		return ids
	}),
	Request: group.Request{
		Operation:   "getNetworkInsightApplicationHealthByTime",
		Path:        "/networks/{networkId}/insight/applications/{applicationId}/healthByTime",
		Window:      insightWindow,
		AbsentOn400: true,
	},
	Series: group.About(8),
}, func(in group.In, buckets []insightBucket, out *group.Out) {
	mean := group.NewReadings(in, buckets, out).Mean
	labels := insightLabels{network(in.Network), in.Item}
	insightWANLatency.Add(out, labels, mean(func(b insightBucket) wire.Num { return b.WANLatencyMs }).Over(1000))
	insightLANLatency.Add(out, labels, mean(func(b insightBucket) wire.Num { return b.LANLatencyMs }).Over(1000))
	insightWANLoss.Add(out, labels, mean(func(b insightBucket) wire.Num { return b.WANLossPercent }))
	insightLANLoss.Add(out, labels, mean(func(b insightBucket) wire.Num { return b.LANLossPercent }))
	insightResponse.Add(out, labels, mean(func(b insightBucket) wire.Num { return b.ResponseDuration }).Over(1000))
	insightSent.Add(out, labels, mean(func(b insightBucket) wire.Num { return b.Sent }).Times(unconfirmedKilobyte))
	insightRecv.Add(out, labels, mean(func(b insightBucket) wire.Num { return b.Recv }).Times(unconfirmedKilobyte))
	insightClients.Add(out, labels, mean(func(b insightBucket) wire.Num { return b.NumClients }))
})
