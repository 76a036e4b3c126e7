package groups

import (
	"fmt"
	"net/url"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

var orgTopUsage = register(group.Group{
	Name: "org_top_usage", Priority: group.Configuration, Floor: 15 * time.Minute, Collector: group.Organization,
})

type (
	orgTopClientLabels struct {
		ID string `label:"client_id"`
	}
	orgTopManufacturerLabels struct {
		Name string `label:"manufacturer"`
	}
)

// The SSIDs come from the call in mr_ssid_usage.go.
var (
	orgTopClient = group.Gauge[orgTopClientLabels](orgTopUsage, "meraki_org_top_client_usage_total_bytes",
		"Bytes moved in the last day, for the 10 busiest clients.")
	orgTopManufacturer = group.Gauge[orgTopManufacturerLabels](orgTopUsage, "meraki_org_top_manufacturer_usage_total_bytes",
		"Bytes moved in the last day, for the 10 busiest makes of client.")
	orgTopSSID = group.Gauge[ssidNameLabels](orgTopUsage, "meraki_org_top_ssid_usage_total_bytes",
		"Bytes moved in the last day, for the 10 busiest SSID names.")
)

const orgTopCount = 10

var orgTopQuery = url.Values{"quantity": {fmt.Sprint(orgTopCount)}, "timespan": {"86400"}}

type orgTopClientRow struct {
	ID    string
	Usage struct{ Total wire.Num }
}

var _ = group.Poll(group.Job{
	Group: orgTopUsage, Part: "clients", Scope: group.Org(),
	Request: group.Request{
		Operation: "getOrganizationSummaryTopClientsByUsage",
		Path:      "/organizations/{organizationId}/summary/top/clients/byUsage",
		Query:     orgTopQuery, AbsentOn400: true,
	},
	Fills: group.Fills{orgTopClient.Family: group.About(orgTopCount)},
}, func(_ group.In, rows []orgTopClientRow, out *group.Out) {
	for _, row := range rows {
		if row.ID != "" {
			orgTopClient.Add(out, orgTopClientLabels{row.ID}, row.Usage.Total.Times(unconfirmedMegabyte))
		}
	}
})

type orgTopManufacturerRow struct {
	Name  string
	Usage struct{ Total wire.Num }
}

var _ = group.Poll(group.Job{
	Group: orgTopUsage, Part: "manufacturers", Scope: group.Org(),
	Request: group.Request{
		Operation: "getOrganizationSummaryTopClientsManufacturersByUsage",
		Path:      "/organizations/{organizationId}/summary/top/clients/manufacturers/byUsage",
		Query:     orgTopQuery, AbsentOn400: true,
	},
	Fills: group.Fills{orgTopManufacturer.Family: group.About(orgTopCount)},
}, func(_ group.In, rows []orgTopManufacturerRow, out *group.Out) {
	for _, row := range rows {
		if row.Name != "" {
			orgTopManufacturer.Add(out, orgTopManufacturerLabels{row.Name}, row.Usage.Total.Times(unconfirmedMegabyte))
		}
	}
})
