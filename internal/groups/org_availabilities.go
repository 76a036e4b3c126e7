package groups

import (
	"time"

	"meraki-collector/internal/group"
)

var orgAvailabilities = register(group.Group{
	Name: "org_availabilities", Priority: group.Availability, Floor: 2 * time.Minute, Collector: group.Organization,
})

var devicesByAvailability = group.Gauge[productStatusLabels](orgAvailabilities, "meraki_org_devices_availability",
	"Devices, by product type and current status.")

var _ = group.Derive(group.Job{
	Group:      orgAvailabilities,
	Scope:      group.Org(),
	ReadsNotes: []group.NoteKind{group.StatusNote.NoteKind},
	Series:     group.About(12),
}, func(in group.In, out *group.Out) {
	counts := map[productStatusLabels]int{}
	for _, d := range in.Inventory.Devices {
		if status, ok := group.StatusNote.Get(in, d.Serial); ok {
			counts[productStatusLabels{orUnknown(d.Product), status}]++
		}
	}
	devicesByAvailability.AddCounts(out, counts)
})
