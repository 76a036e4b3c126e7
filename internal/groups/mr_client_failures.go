package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

var mrClientFailures = register(group.Group{
	Name: "mr_client_failures", Priority: group.Performance, Floor: 15 * time.Minute, Collector: group.Device,
})

type mrNamedSSIDLabels struct {
	networkLabels
	Number string `label:"ssid"`
	Name   string `label:"ssid_name"`
}

var (
	mrClientsSeen = group.Gauge[mrNamedSSIDLabels](mrClientFailures, "meraki_mr_ssid_clients_seen_count",
		"Clients seen on the SSID in 15 minutes, whether or not they connected."+stretchedSeen)
	mrClientsFailed = group.Gauge[mrNamedSSIDLabels](mrClientFailures, "meraki_mr_ssid_clients_failed_count",
		"Clients that failed to associate, authenticate or get an address on the SSID in 15 minutes."+stretchedSeen)
)

// An mrClientFailuresRow is about one SSID of one network.
type mrClientFailuresRow struct {
	networkRef
	SSID    struct{ Number, Name string }
	Clients struct {
		Total    wire.Num
		Impacted struct{ Total wire.Num }
	}
}

// mrSSIDsInUse is how many of a network's SSIDs sizing assumes to have clients.
const mrSSIDsInUse = 2

var _ = group.PollShared(group.Job{
	Group: mrClientFailures, Scope: networksWithAccessPoints,
	Request: group.Request{
		Operation:     "getOrganizationWirelessClientsConnectionsImpactedByNetworkBySsid",
		Path:          "/organizations/{organizationId}/wireless/clients/connections/impacted/byNetwork/bySsid",
		Window:        distinctWindow(15*time.Minute, 7*day),
		PerPage:       1000,
		AllPagesFirst: true,
	},
	Rows:   func(in group.In) float64 { return mrSSIDsInUse * listedNetworks(inventory.Wireless)(in) },
	Series: group.About(2 * mrSSIDsInUse),
}, mrClientFailuresRow.owner, func(in group.In, rows []mrClientFailuresRow, out *group.Out) {
	for _, row := range rows {
		labels := mrNamedSSIDLabels{network(in.Network), row.SSID.Number, row.SSID.Name}
		mrClientsSeen.Add(out, labels, row.Clients.Total)
		mrClientsFailed.Add(out, labels, row.Clients.Impacted.Total)
	}
})
