package groups

import (
	"cmp"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

var mrWirelessController = register(group.Group{
	Name: "mr_wireless_controller", Priority: group.Configuration, Floor: time.Hour, Collector: group.Device,
})

type mrControllerLabels struct {
	serialLabels
	Model      string `label:"model"`
	Controller string `label:"controller_serial"`
	Mode       string `label:"mode"`
	Country    string `label:"country_code"`
}

var (
	mrController = group.Gauge[mrControllerLabels](mrWirelessController, "meraki_mr_wireless_controller_info",
		"Always 1; carries the wireless LAN controller that the access point has joined.")
	mrControllerJoined = group.Gauge[serialLabels](mrWirelessController, "meraki_mr_wireless_controller_joined_timestamp_seconds",
		"When the access point joined its controller, in Unix seconds.")
)

type mrControllerRow struct {
	serialRef
	Model, Mode, CountryCode string
	Controller               serialRef
	JoinedAt                 wire.Time
}

// mayHaveController is false for an MR model in an organization with no controller. If all are so, no call is made.
func mayHaveController(in group.In) bool {
	return in.Device.Type() != "MR" || len(in.Inventory.Of(inventory.WirelessController)) > 0
}

var _ = group.PollShared(group.Job{
	Group: mrWirelessController, Scope: accessPoints.Where(mayHaveController),
	Request: group.Request{
		Operation: "getOrganizationWirelessDevicesWirelessControllersByDevice",
		Path:      "/organizations/{organizationId}/wireless/devices/wirelessControllers/byDevice",
		PerPage:   1000,
	},
	Series: group.About(0.5), // most are managed from the cloud, and have no row
}, mrControllerRow.owner, func(in group.In, rows []mrControllerRow, out *group.Out) {
	row := rows[0]
	labels := serial(in.Device)
	model := cmp.Or(row.Model, in.Device.Model)
	mrController.Info(out, mrControllerLabels{labels, model, row.Controller.Serial, row.Mode, row.CountryCode})
	mrControllerJoined.Add(out, labels, row.JoinedAt.Seconds())
})
