package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

var mxUplinkUsage = register(group.Group{
	Name: "mx_uplink_usage", Priority: group.Performance, Floor: 5 * time.Minute, Collector: group.Device,
})

var (
	mxUplinkSent = group.Gauge[uplinkLabels](mxUplinkUsage, "meraki_mx_uplink_sent_bytes",
		"Bytes sent over the uplink in 5 minutes."+stretchedCount)
	mxUplinkReceived = group.Gauge[uplinkLabels](mxUplinkUsage, "meraki_mx_uplink_recv_bytes",
		"Bytes received over the uplink in 5 minutes."+stretchedCount)
)

type mxUsageRow struct {
	networkIDRef
	ByUplink []struct {
		Serial, Interface string
		Sent, Received    wire.Num
	}
}

var _ = group.PollShared(group.Job{
	Group: mxUplinkUsage, Scope: group.NetworksHolding(1, inventory.Appliance),
	Request: group.Request{
		Operation: "getOrganizationApplianceUplinksUsageByNetwork",
		Path:      "/organizations/{organizationId}/appliance/uplinks/usage/byNetwork",
		Window:    summedWindow(5*time.Minute, 14*day),
	},
	Series: group.PerDevice(1.9*mxTypicalUplinks, inventory.Appliance),
}, mxUsageRow.owner, func(in group.In, rows []mxUsageRow, out *group.Out) {
	for _, u := range rows[0].ByUplink {
		// An appliance that has just moved is listed under both networks; its series belong to one.
		if d := deviceInNetwork(in, u.Serial); d != nil {
			mxUplinkSent.Add(out, uplinkLabels{device(d), u.Interface}, in.Period.PerSpan(u.Sent))
			mxUplinkReceived.Add(out, uplinkLabels{device(d), u.Interface}, in.Period.PerSpan(u.Received))
		}
	}
})
