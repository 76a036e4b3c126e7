package groups

import (
	"maps"
	"net/url"
	"slices"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

var msPortOverview = register(group.Group{
	Name: "ms_port_overview", Priority: group.Configuration, Floor: time.Hour, Collector: group.Device,
})

type (
	msMediaLabels struct {
		Media  string `label:"media"`
		Status string `label:"status"`
	}
	msSpeedLabels struct {
		Media string `label:"media"`
		Speed string `label:"link_speed"`
	}
)

var (
	msPortsActive = group.Gauge[orgLabels](msPortOverview, "meraki_ms_ports_active",
		"Switch ports of the whole organization that were connected at some time in 12 hours.")
	msPortsInactive = group.Gauge[orgLabels](msPortOverview, "meraki_ms_ports_inactive",
		"Switch ports of the whole organization that were never connected in 12 hours.")
	msPortsByMedia = group.Gauge[msMediaLabels](msPortOverview, "meraki_ms_ports_by_media",
		"Switch ports by media, and by whether they were connected at some time in 12 hours.")
	msPortsBySpeed = group.Gauge[msSpeedLabels](msPortOverview, "meraki_ms_ports_by_link_speed",
		"Active switch ports by media and by their highest speed in 12 hours, which is in Mbit/s.")
)

type msOverviewRow struct {
	Counts struct {
		ByStatus struct {
			Active struct {
				Total               wire.Num
				ByMediaAndLinkSpeed map[string]map[string]wire.Num
			}
			Inactive struct {
				Total   wire.Num
				ByMedia map[string]struct{ Total wire.Num }
			}
		}
	}
}

var _ = group.Poll(group.Job{
	Group: msPortOverview, Scope: group.Org(inventory.Switch),
	Request: group.Request{
		Operation: "getOrganizationSwitchPortsOverview",
		Path:      "/organizations/{organizationId}/switch/ports/overview",
		Query:     url.Values{"timespan": {"43200"}}, // the shortest allowed
	},
	Series: group.About(20),
}, func(_ group.In, rows []msOverviewRow, out *group.Out) {
	counts := wire.Only(rows).Counts.ByStatus
	msPortsActive.Add(out, org, counts.Active.Total)
	msPortsInactive.Add(out, org, counts.Inactive.Total)
	for _, media := range slices.Sorted(maps.Keys(counts.Active.ByMediaAndLinkSpeed)) {
		bySpeed := counts.Active.ByMediaAndLinkSpeed[media]
		msPortsByMedia.Add(out, msMediaLabels{media, "active"}, bySpeed["total"])
		for _, speed := range slices.Sorted(maps.Keys(bySpeed)) {
			msPortsBySpeed.Add(out, msSpeedLabels{media, speed}, bySpeed[speed].If(speed != "total"))
		}
	}
	for _, media := range slices.Sorted(maps.Keys(counts.Inactive.ByMedia)) {
		msPortsByMedia.Add(out, msMediaLabels{media, "inactive"}, counts.Inactive.ByMedia[media].Total)
	}
})
