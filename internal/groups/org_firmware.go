package groups

import (
	"slices"
	"strings"
	"time"

	"meraki-collector/internal/group"
)

var orgFirmware = register(group.Group{
	Name: "org_firmware", Priority: group.Configuration, Floor: 15 * time.Minute, Collector: group.Organization,
})

type orgProductLabels struct {
	Product string `label:"product_type"`
}

var (
	orgUpgrades = group.Gauge[productStatusLabels](orgFirmware, "meraki_org_firmware_upgrades",
		"Firmware upgrades on record, however old, by product type and status.")
	orgUpgradesPending = group.Gauge[orgProductLabels](orgFirmware, "meraki_org_firmware_upgrades_pending",
		"Firmware upgrades that are scheduled or under way, by product type.")
)

type orgUpgradeRow struct {
	Network              idRef
	ProductTypes, Status string // one product, despite the name
}

type orgUpgradesCounted struct {
	All     []productStatusLabels
	Pending []orgProductLabels
}

var orgUpgradesNote = group.NewNote[orgUpgradesCounted]()

// orgUpgradePending ignores case, which differs between operations.
func orgUpgradePending(status string) bool {
	return slices.Contains([]string{"scheduled", "pending", "started", "staged", "in_progress", "in progress"}, strings.ToLower(status))
}

// orgUpgradesOnRecord counts every network, selected or not. The operation has no
// time filter, and the one real network on record had 79 rows.
func orgUpgradesOnRecord(in group.In) float64 {
	const perNetwork = 79
	return perNetwork * float64(len(in.Inventory.AllNetworks))
}

var _ = group.Poll(group.Job{
	Group: orgFirmware, Scope: group.Org(), WritesNote: orgUpgradesNote.NoteKind,
	Request: group.Request{
		Operation: "getOrganizationFirmwareUpgrades",
		Path:      "/organizations/{organizationId}/firmware/upgrades",
		PerPage:   1000,
	},
	Rows: orgUpgradesOnRecord, Series: group.About(20),
}, func(in group.In, rows []orgUpgradeRow, out *group.Out) {
	all := map[productStatusLabels]int{}
	pending := map[orgProductLabels]int{}
	for _, row := range rows {
		if !in.Inventory.Allows(row.Network.ID) {
			continue
		}
		product := orUnknown(row.ProductTypes)
		all[productStatusLabels{product, orUnknown(row.Status)}]++
		if orgUpgradePending(row.Status) {
			pending[orgProductLabels{product}]++
		}
	}
	last, _ := orgUpgradesNote.Get(in, in.Key)
	orgUpgradesNote.Write(out, orgUpgradesCounted{orgZeroVanished(all, last.All), orgZeroVanished(pending, last.Pending)})
	orgUpgrades.AddCounts(out, all)
	orgUpgradesPending.AddCounts(out, pending)
})
