package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

var mrWirelessClients = register(group.Group{
	Name: "mr_wireless_clients", Priority: group.Performance, Floor: 5 * time.Minute, Collector: group.Device,
})

var mrClients = group.Gauge[deviceLabels](mrWirelessClients, "meraki_mr_clients_connected",
	"Clients now online through the access point.")

type mrClientsRow struct {
	serialRef
	Counts struct{ ByStatus struct{ Online wire.Num } }
}

var _ = group.PollShared(group.Job{
	Group: mrWirelessClients, Scope: accessPoints,
	Request: group.Request{
		Operation: "getOrganizationWirelessClientsOverviewByDevice",
		Path:      "/organizations/{organizationId}/wireless/clients/overview/byDevice",
		PerPage:   1000,
	},
	Rows: group.Listed(inventory.Wireless), Series: group.About(1),
}, mrClientsRow.owner, func(in group.In, rows []mrClientsRow, out *group.Out) {
	mrClients.Add(out, device(in.Device), rows[0].Counts.ByStatus.Online)
})
