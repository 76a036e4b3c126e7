package groups

import (
	"net/url"
	"regexp"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

var msPower = register(group.Group{
	Name: "ms_power", Priority: group.Performance, Floor: 5 * time.Minute, Collector: group.Device,
})

type msSupplyLabels struct {
	deviceLabels
	Slot         string `label:"slot"`
	SupplySerial string `label:"psu_serial"`
	SupplyModel  string `label:"psu_model"`
	Status       string `label:"status"`
}

var (
	msSupplyStatus = group.Gauge[msSupplyLabels](msPower, "meraki_ms_power_supply_status",
		"Always 1; carries the status of each power supply slot, and what is fitted in it.")
	mxSupplyStatus = group.Gauge[msSupplyLabels](msPower, "meraki_mx_power_supply_status",
		"Always 1; carries the status of each power supply slot of an appliance, and what is fitted in it.")
)

type msPowerRow struct {
	serialRef
	Slots []struct{ Number, Serial, Model, Status string }
}

// twoSuppliesIn estimates the series of a device, given the models that have two supply slots.
func twoSuppliesIn(models string) group.Estimate {
	modular := regexp.MustCompile(models)
	return func(in group.In) float64 { return 2 * wire.Flag(modular.MatchString(in.Device.Model)).Float() }
}

var _ = group.PollShared(group.Job{
	Group: msPower, Scope: group.Devices(inventory.Switch, inventory.Appliance),
	Request: group.Request{
		Operation: "getOrganizationDevicesPowerModulesStatusesByDevice",
		Path:      "/organizations/{organizationId}/devices/powerModules/statuses/byDevice",
		Query:     url.Values{"productTypes[]": {inventory.Switch, inventory.Appliance}},
		PerPage:   1000,
	},
	Rows: group.Listed(inventory.Switch, inventory.Appliance),
	Fills: group.Fills{
		msSupplyStatus.Family: twoSuppliesIn(`^(MS250|MS[34]|C9)`),
		mxSupplyStatus.Family: twoSuppliesIn(`^MX(105|250|450)`),
	},
}, msPowerRow.owner, func(in group.In, rows []msPowerRow, out *group.Out) {
	family := msSupplyStatus
	if in.Device.Product == inventory.Appliance {
		family = mxSupplyStatus
	}
	for _, slot := range rows[0].Slots {
		family.Add(out, msSupplyLabels{device(in.Device), slot.Number, slot.Serial, slot.Model, slot.Status}, wiredNamed(slot.Status))
	}
})
