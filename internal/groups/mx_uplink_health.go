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

var mxUplinkHealth = register(group.Group{
	Name: "mx_uplink_health", Priority: group.Availability, Floor: 5 * time.Minute, Collector: group.Device,
})

var (
	mxUplinkLoss = group.Gauge[wiredUplinkLabels](mxUplinkHealth, "meraki_mx_uplink_loss_percent",
		"Latest packet loss on the uplink within 5 minutes, 0-100, to the worst of its probe addresses.")
	mxUplinkLatency = group.Gauge[wiredUplinkLabels](mxUplinkHealth, "meraki_mx_uplink_latency_seconds",
		"Latest latency on the uplink within 5 minutes, in seconds, to the worst of its probe addresses.")
)

// There is a row for each uplink and probe address.
type mxProbeRow struct {
	serialRef
	Uplink     string
	TimeSeries []struct {
		Ts                     wire.Time
		LossPercent, LatencyMs wire.Num
	}
}

// latest skips nulls: the newest samples are often not filled in yet.
func (r mxProbeRow) latest() (loss, latency wire.Num) {
	var lossAt, latencyAt time.Time
	for _, s := range r.TimeSeries {
		if s.LossPercent.Known() && !s.Ts.Before(lossAt) {
			loss, lossAt = s.LossPercent, s.Ts.Time
		}
		if s.LatencyMs.Known() && !s.Ts.Before(latencyAt) {
			latency, latencyAt = s.LatencyMs, s.Ts.Time
		}
	}
	return loss, latency
}

var _ = group.PollShared(group.Job{
	Group: mxUplinkHealth, Scope: group.Devices(inventory.Appliance, inventory.Gateway).Where(wiredOrgHas(inventory.Appliance)),
	Request: group.Request{
		Operation: "getOrganizationDevicesUplinksLossAndLatency",
		Path:      "/organizations/{organizationId}/devices/uplinksLossAndLatency",
		Query:     url.Values{"timespan": {"300"}},
	},
	Series: group.About(1.9 * mxTypicalUplinks),
}, mxProbeRow.owner, func(in group.In, rows []mxProbeRow, out *group.Out) {
	loss, latency := map[string]wire.Num{}, map[string]wire.Num{}
	for _, row := range rows {
		percent, ms := row.latest()
		loss[row.Uplink], latency[row.Uplink] = loss[row.Uplink].Max(percent), latency[row.Uplink].Max(ms)
	}
	for _, uplink := range slices.Sorted(maps.Keys(loss)) {
		labels := wiredUplinkLabels{device(in.Device), uplink}
		mxUplinkLoss.Add(out, labels, loss[uplink])
		mxUplinkLatency.Add(out, labels, latency[uplink].Over(1000))
	}
})
