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

// orgUpgradesCounted holds the labels that the last poll had a count for.
type orgUpgradesCounted struct {
	All     []productStatusLabels
	Pending []orgProductLabels
}

var orgUpgradesNote = group.NewNote[orgUpgradesCounted]()

// isUpgradePending ignores case, which differs between operations.
func isUpgradePending(status string) bool {
	pending := []string{"scheduled", "pending", "started", "staged", "in_progress", "in progress"}
	return slices.Contains(pending, strings.ToLower(status))
}

// estimatedUpgradeRows counts every network, selected or not. The operation has no
// time filter, and the one real network on record had 79 rows.
func estimatedUpgradeRows(in group.In) float64 {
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
	Rows: estimatedUpgradeRows, Series: group.About(20),
}, func(in group.In, rows []orgUpgradeRow, out *group.Out) {
	all := map[productStatusLabels]int{}
	pending := map[orgProductLabels]int{}
	for _, row := range rows {
		if !in.Inventory.Allows(row.Network.ID) {
			continue
		}
		product := orUnknown(row.ProductTypes)
		all[productStatusLabels{product, orUnknown(row.Status)}]++
		if isUpgradePending(row.Status) {
			pending[orgProductLabels{product}]++
		}
	}
	last, _ := orgUpgradesNote.Get(in, in.Key)
	orgUpgradesNote.Write(out, orgUpgradesCounted{All: group.SortedKeys(all), Pending: group.SortedKeys(pending)})
	addZeros(all, last.All...)
	addZeros(pending, last.Pending...)
	orgUpgrades.AddCounts(out, all)
	orgUpgradesPending.AddCounts(out, pending)
})
