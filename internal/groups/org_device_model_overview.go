package groups

import (
	"cmp"
	"time"

	"meraki-collector/internal/group"
)

var orgModelOverview = register(group.Group{
	Name: "org_device_model_overview", Priority: group.Configuration, Floor: 15 * time.Minute, Collector: group.Organization,
})

type orgModelLabels struct {
	Model string `label:"model"`
}

var orgDevicesByModel = group.Gauge[orgModelLabels](orgModelOverview, "meraki_org_devices_by_model",
	"Devices in the selected networks, by model.")

func countModels(in group.In) map[orgModelLabels]int {
	counts := map[orgModelLabels]int{}
	for _, d := range in.Inventory.Devices {
		if d.NetworkID != "" {
			counts[orgModelLabels{cmp.Or(d.Model, "Unknown")}]++
		}
	}
	return counts
}

var _ = group.Derive(group.Job{
	Group: orgModelOverview, Scope: group.Org(), ReadsNotes: []group.NoteKind{group.DevicesNote.NoteKind},
	Series: func(in group.In) float64 { return float64(len(countModels(in))) },
}, func(in group.In, out *group.Out) {
	orgDevicesByModel.AddCounts(out, countModels(in))
})
