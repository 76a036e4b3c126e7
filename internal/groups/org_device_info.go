package groups

import (
	"slices"
	"strings"
	"time"

	"meraki-collector/internal/group"
)

// These families come from the inventory, but are kept out of org_inventory, whose series are sent on every tick.
var orgDeviceInfo = register(group.Group{
	Name: "org_device_info", Priority: group.Health, Floor: 15 * time.Minute, Collector: group.Organization,
})

type (
	deviceInfoLabels struct {
		serialLabels
		LANIP string `label:"lan_ip"`
		Tags  string `label:"device_tags"`
	}
	networkTagsLabels struct {
		networkLabels
		Tags string `label:"network_tags"`
	}
)

var (
	deviceInfo = group.Gauge[deviceInfoLabels](orgDeviceInfo, "meraki_device_info",
		"Always 1; carries the device's LAN address, and its tags in the form ,a,b, for matching. Join on serial.")
	networkTags = group.Gauge[networkTagsLabels](orgDeviceInfo, "meraki_network_tags_info",
		"Always 1; carries the network's tags in the form ,a,b, for matching. Join on network_id.")
)

// Every device and network has a series, tags or not, so that a join loses none.
var _ = group.Derive(group.Job{
	Group:      orgDeviceInfo,
	Scope:      group.Networks(),
	ReadsNotes: []group.NoteKind{group.NetworksNote.NoteKind, group.DevicesNote.NoteKind},
	Fills:      group.Fills{deviceInfo.Family: group.PerDevice(1), networkTags.Family: group.About(1)},
}, func(in group.In, out *group.Out) {
	networkTags.Info(out, networkTagsLabels{network(in.Network), tagList(in.Network.Tags)})
	for _, d := range in.Network.Devices {
		deviceInfo.Info(out, deviceInfoLabels{serial(d), d.LANIP, tagList(d.Tags)})
	}
})

// tagList joins sorted tags with commas. It has a comma at each end too, so that one pattern finds a tag in any place.
func tagList(tags []string) string {
	if len(tags) == 0 {
		return ""
	}
	return cleanLabelValue("," + strings.Join(slices.Sorted(slices.Values(tags)), ",") + ",")
}
