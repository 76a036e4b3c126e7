package groups

import (
	"cmp"
	"time"

	"meraki-collector/internal/group"
)

var alertsAssurance = register(group.Group{
	Name: "alerts_assurance", Priority: group.Availability, Floor: 5 * time.Minute, Collector: group.Alerts,
})

type (
	alertSeverityLabels struct {
		Severity string `label:"severity"`
	}
	alertLabels struct {
		networkLabels
		alertSeverityLabels
		Type       string `label:"alert_type"`
		Category   string `label:"category_type"`
		DeviceType string `label:"device_type"`
	}
	alertCategoryLabels struct {
		networkLabels
		alertSeverityLabels
		Category string `label:"category"`
	}
)

var (
	alertsActive     = group.Gauge[alertLabels](alertsAssurance, "meraki_alerts_active", "Open alerts, by network, type, category, severity and device type.")
	alertsBySeverity = group.Gauge[alertSeverityLabels](alertsAssurance, "meraki_alerts_by_severity", "Open alerts by severity, zeros included.")
	alertsByNetwork  = group.Gauge[networkLabels](alertsAssurance, "meraki_alerts_by_network", "Open alerts in each network that has any.")
	alertsByCategory = group.Gauge[alertCategoryLabels](alertsAssurance, "meraki_network_health_alerts", "Open alerts, by network, category and severity.")
)

type alertRow struct {
	ID, Type, CategoryType, Severity, DeviceType string
	ResolvedAt, DismissedAt                      string
	Network                                      idRef
}

// alertsPerDevice is what sizing assumes to be open.
const alertsPerDevice = 0.05

var _ = group.Poll(group.Job{
	Group: alertsAssurance, Scope: group.Org(),
	Request: group.Request{
		Operation: "getOrganizationAssuranceAlerts", Path: "/organizations/{organizationId}/assurance/alerts", PerPage: 300,
	},
	Rows: func(in group.In) float64 { return alertsPerDevice * group.Listed()(in) },
	Fills: group.Fills{
		alertsBySeverity.Family: group.About(4),
		alertsActive.Family:     group.PerDevice(0.9 * alertsPerDevice),
		alertsByCategory.Family: group.PerDevice(0.9 * alertsPerDevice),
		alertsByNetwork.Family:  group.PerDevice(0.7 * alertsPerDevice),
	},
}, func(in group.In, rows []alertRow, out *group.Out) {
	active, byNetwork, byCategory := map[alertLabels]int{}, map[networkLabels]int{}, map[alertCategoryLabels]int{}
	other := alertSeverityLabels{"other"}
	bySeverity := map[alertSeverityLabels]int{{"critical"}: 0, {"warning"}: 0, {"informational"}: 0, other: 0}
	seen := map[string]bool{} // a new alert can push a row on to the next page as well
	for _, row := range rows {
		if row.ResolvedAt != "" || row.DismissedAt != "" || seen[row.ID] || !in.Inventory.Allows(row.Network.ID) {
			continue
		}
		seen[row.ID] = row.ID != ""
		where, severity := networkLabels{orUnknown(row.Network.ID)}, alertSeverityLabels{orUnknown(row.Severity)}
		category := orUnknown(row.CategoryType)
		active[alertLabels{where, severity, orUnknown(row.Type), category, cmp.Or(row.DeviceType, "none")}]++
		byNetwork[where]++
		byCategory[alertCategoryLabels{where, severity, category}]++
		if _, listed := bySeverity[severity]; !listed {
			severity = other
		}
		bySeverity[severity]++
	}
	alertsBySeverity.AddCounts(out, bySeverity)
	alertsActive.AddCounts(out, active)
	alertsByNetwork.AddCounts(out, byNetwork)
	alertsByCategory.AddCounts(out, byCategory)
})
