package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/wire"
)

var msPowerSummary = register(group.Group{
	Name: "ms_power_summary", Priority: group.Configuration, Floor: 15 * time.Minute, Collector: group.Device,
})

var msOrgDraw = group.Gauge[orgLabels](msPowerSummary, "meraki_ms_org_poe_draw_watts",
	"PoE power that all the organization's switches supplied over the latest 20 minutes, in watts.")

type msDrawRow struct {
	Ts   wire.Time
	Draw wire.Num
}

var _ = group.Poll(group.Job{
	Group: msPowerSummary, Scope: group.Org(inventory.Switch), Every: 20 * time.Minute, // the length of a row
	Request: group.Request{
		Operation: "getOrganizationSummarySwitchPowerHistory",
		Path:      "/organizations/{organizationId}/summary/switch/power/history",
		Query:     msLastHour,
	},
	Series: group.About(1),
}, func(_ group.In, rows []msDrawRow, out *group.Out) {
	msOrgDraw.Add(out, org, wire.Newest(rows, func(r msDrawRow) wire.Time { return r.Ts }).Draw)
})
