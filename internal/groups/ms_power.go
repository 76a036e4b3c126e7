package groups

import (
	"net/url"
	"regexp"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/wire"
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

var msSupplyStatus = group.Gauge[msSupplyLabels](msPower, "meraki_ms_power_supply_status",
	"Always 1; carries the status of each power supply slot, and what is fitted in it.")

type msPowerRow struct {
	serialRef
	Slots []struct{ Number, Serial, Model, Status string }
}

// msModular matches the models with two supply slots. It serves sizing only.
var msModular = regexp.MustCompile(`^(MS250|MS[34]|C9)`)

var _ = group.PollShared(group.Job{
	Group: msPower, Scope: group.Devices(inventory.Switch),
	Request: group.Request{
		Operation: "getOrganizationDevicesPowerModulesStatusesByDevice",
		Path:      "/organizations/{organizationId}/devices/powerModules/statuses/byDevice",
		Query:     url.Values{"productTypes[]": {inventory.Switch}},
		PerPage:   1000,
	},
	Rows:   group.Listed(inventory.Switch),
	Series: func(in group.In) float64 { return 2 * wire.Flag(msModular.MatchString(in.Device.Model)).Float() },
}, msPowerRow.owner, func(in group.In, rows []msPowerRow, out *group.Out) {
	for _, slot := range rows[0].Slots {
		msSupplyStatus.Add(out, msSupplyLabels{device(in.Device), slot.Number, slot.Serial, slot.Model, slot.Status}, wiredNamed(slot.Status))
	}
})
