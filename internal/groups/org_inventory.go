package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

var orgInventory = register(group.Group{
	Name: "org_inventory", Priority: group.Availability, Floor: 15 * time.Minute, Collector: group.Organization,
})

type (
	orgInfoLabels struct {
		Name       string `label:"org_name"`
		APIEnabled string `label:"api_enabled"`
		URL        string `label:"url"`
	}
	networkInfoLabels struct {
		networkLabels
		Name string `label:"network_name"`
	}
	deviceTypeLabels struct {
		Type string `label:"device_type"`
	}
	deviceFirmwareLabels struct {
		deviceLabels
		Firmware string `label:"firmware"`
	}
)

var (
	orgInfo = group.Gauge[orgInfoLabels](orgInventory, "meraki_org_info",
		"Always 1; carries the organization's name and dashboard URL.")
	orgNetworks = group.Gauge[orgLabels](orgInventory, "meraki_org_networks",
		"Networks that the network filter selects.")
	orgDevices = group.Gauge[deviceTypeLabels](orgInventory, "meraki_org_devices",
		"Devices, by the first two characters of their model.")
	networkInfo = group.Gauge[networkInfoLabels](orgInventory, "meraki_network_info",
		"Always 1; join on network_id for the network's name.")
	deviceFirmware = group.Gauge[deviceFirmwareLabels](orgInventory, "meraki_device_firmware_info",
		"Always 1; carries the firmware that the device reports.")
)

var _ = group.Derive(group.Job{
	Group: orgInventory, Part: "organization", Scope: group.Org(), ReadsNotes: []group.NoteKind{group.OrgNote.NoteKind},
	Fills: group.Fills{orgInfo.Family: group.About(1)},
}, func(in group.In, out *group.Out) {
	if o, ok := group.OrgNote.Get(in, group.OrgKey); ok {
		orgInfo.Info(out, orgInfoLabels{o.Name, o.APIEnabled, o.URL})
	}
})

var _ = group.Derive(group.Job{
	Group: orgInventory, Part: "totals", Scope: group.Org(),
	Fills:      group.Fills{orgNetworks.Family: group.About(1), orgDevices.Family: group.About(6)},
	ReadsNotes: []group.NoteKind{group.NetworksNote.NoteKind, group.DevicesNote.NoteKind},
}, func(in group.In, out *group.Out) {
	orgNetworks.Add(out, org, wire.Known(len(in.Inventory.Networks)))
	counts := map[deviceTypeLabels]int{}
	for _, d := range in.Inventory.Devices {
		counts[deviceTypeLabels{d.Type()}]++
	}
	orgDevices.AddCounts(out, counts)
})

var _ = group.Derive(group.Job{
	Group: orgInventory, Part: "networks", Scope: group.Networks(), ReadsNotes: []group.NoteKind{group.NetworksNote.NoteKind},
	Fills: group.Fills{networkInfo.Family: group.About(1)},
}, func(in group.In, out *group.Out) {
	networkInfo.Info(out, networkInfoLabels{network(in.Network), in.Network.Name})
})

var _ = group.Derive(group.Job{
	Group: orgInventory, Part: "firmware", Scope: group.Devices(), ReadsNotes: []group.NoteKind{group.DevicesNote.NoteKind},
	Fills: group.Fills{deviceFirmware.Family: group.About(1)},
}, func(in group.In, out *group.Out) {
	deviceFirmware.Info(out, deviceFirmwareLabels{device(in.Device), in.Device.Firmware})
})
