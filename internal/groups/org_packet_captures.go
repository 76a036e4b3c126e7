package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

var orgPacketCaptures = register(group.Group{
	Name: "org_packet_captures", Priority: group.Configuration, Floor: 15 * time.Minute, Collector: group.Organization,
})

var (
	orgCaptures = group.Gauge[orgLabels](orgPacketCaptures, "meraki_org_packetcaptures",
		"Packet captures of the last 365 days.")
	orgCapturesRemaining = group.Gauge[orgLabels](orgPacketCaptures, "meraki_org_packetcaptures_remaining",
		"Packet captures of the last 365 days beyond the first three; not a queue of work.")
)

const (
	orgCapturesOperation = "getOrganizationDevicesPacketCaptureCaptures"
	orgCapturesPath      = "/organizations/{organizationId}/devices/packetCapture/captures"
	orgCapturesFirstPage = 3
)

type orgCapturesEnvelope struct {
	Meta struct {
		Counts struct {
			Items struct{ Total, Remaining wire.Num }
		}
	}
}

// Without a network filter, the envelope of the smallest page has the totals.
var _ = group.Poll(group.Job{
	Group: orgPacketCaptures, Scope: group.Org(), When: networkFilterOff,
	Request: group.Request{
		Operation:     orgCapturesOperation,
		Path:          orgCapturesPath,
		PerPage:       orgCapturesFirstPage,
		FirstPageOnly: true,
		KeepEnvelope:  true,
	},
	Series: group.About(2),
}, func(_ group.In, rows []orgCapturesEnvelope, out *group.Out) {
	items := wire.Only(rows).Meta.Counts.Items
	orgCaptures.Add(out, org, items.Total)
	orgCapturesRemaining.Add(out, org, items.Remaining)
})

type orgCaptureRow struct{ Network idRef }

// With a network filter, the rows are counted here, because the selected networks may not fit in a URL.
var _ = group.Poll(group.Job{
	Group: orgPacketCaptures, Scope: group.Org(), When: networkFilterOn,
	Request: group.Request{Operation: orgCapturesOperation, Path: orgCapturesPath, PerPage: 100},
	Series:  group.About(2),
}, func(in group.In, rows []orgCaptureRow, out *group.Out) {
	total := 0
	for _, row := range rows {
		if in.Inventory.Allows(row.Network.ID) {
			total++
		}
	}
	orgCaptures.Add(out, org, wire.Known(total))
	orgCapturesRemaining.Add(out, org, wire.Known(max(total-orgCapturesFirstPage, 0)))
})
