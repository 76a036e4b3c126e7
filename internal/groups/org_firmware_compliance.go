package groups

import (
	"cmp"
	"net/url"
	"slices"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/wire"
)

var orgFirmwareCompliance = register(group.Group{
	Name: "org_firmware_compliance", Priority: group.Configuration, Floor: 15 * time.Minute, Collector: group.Organization,
})

var orgFirmwareUpToDate = group.Gauge[networkLabels](orgFirmwareCompliance, "meraki_network_firmware_up_to_date",
	"1 if no switch or access point of the network has an upgrade scheduled or under way, else 0.")

type orgDeviceUpgradeRow struct {
	Serial, DeviceStatus string
	Upgrade              struct{ Status string }
}

// orgUpgradableNetworks returns the networks that the operation knows about.
func orgUpgradableNetworks(in group.In) []*inventory.Network {
	return slices.DeleteFunc(slices.Clone(in.Inventory.Networks), func(n *inventory.Network) bool {
		return !n.Has(inventory.Switch) && !n.Has(inventory.Wireless)
	})
}

// The organization owns every network's series, as a 1 comes from having no row.
var _ = group.Poll(group.Job{
	Group: orgFirmwareCompliance,
	Scope: group.Org().Where(func(in group.In) bool { return len(orgUpgradableNetworks(in)) > 0 }),
	Request: group.Request{
		Operation: "getOrganizationFirmwareUpgradesByDevice",
		Path:      "/organizations/{organizationId}/firmware/upgrades/byDevice",
		Query:     url.Values{"currentUpgradesOnly": {"true"}, "limitPerDevice": {"1"}},
		PerPage:   1000,
	},
	Rows:   group.PerDevice(0.1, inventory.Switch, inventory.Wireless),
	Series: func(in group.In) float64 { return float64(len(orgUpgradableNetworks(in))) },
}, func(in group.In, rows []orgDeviceUpgradeRow, out *group.Out) {
	pending := map[string]bool{}
	for _, row := range rows {
		if d := in.Inventory.Device(row.Serial); d != nil && orgUpgradePending(cmp.Or(row.Upgrade.Status, row.DeviceStatus)) {
			pending[d.NetworkID] = true
		}
	}
	for _, n := range orgUpgradableNetworks(in) {
		orgFirmwareUpToDate.Add(out, network(n), wire.Flag(!pending[n.ID]))
	}
})
