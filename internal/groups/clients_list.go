package groups

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

var clientsList = register(group.Group{
	Name: "clients_list", Priority: group.Performance, Floor: 5 * time.Minute, Collector: group.Clients,
	When: func(c *config.Config) bool { return c.Clients.Enabled },
})

type (
	clientInfoLabels struct {
		clientLabels
		MAC         string `label:"mac"`
		Description string `label:"description"`
		Hostname    string `label:"hostname"`
		SSID        string `label:"ssid"`
	}
	clientCapabilityLabels struct {
		networkLabels
		Type string `label:"type"`
	}
	clientSSIDLabels struct {
		networkLabels
		SSID string `label:"ssid"`
	}
	clientVLANLabels struct {
		networkLabels
		VLAN string `label:"vlan"`
	}
)

var (
	clientStatus = group.Gauge[clientLabels](clientsList, "meraki_client_status", "1 if a client seen in the last hour is online, else 0.")
	clientInfo   = group.Gauge[clientInfoLabels](clientsList, "meraki_client_info", "Always 1; carries the client's names and SSID. Join on client_id.")
	clientSent   = group.Gauge[clientLabels](clientsList, "meraki_client_usage_sent_bytes", "Bytes that the client sent in the last hour."+stretchedCount)
	clientRecv   = group.Gauge[clientLabels](clientsList, "meraki_client_usage_recv_bytes", "Bytes that the client received in the last hour."+stretchedCount)
	clientTotal  = group.Gauge[clientLabels](clientsList, "meraki_client_usage_total_bytes", "Bytes that the client sent and received in the last hour."+stretchedCount)

	clientsByCapability = group.Gauge[clientCapabilityLabels](clientsList, "meraki_wireless_client_capabilities_count",
		"Wireless clients seen in the last hour, by the standard and bands that they support."+stretchedSeen)
	clientsBySSID = group.Gauge[clientSSIDLabels](clientsList, "meraki_clients_per_ssid_count",
		"Clients seen in the last hour, by SSID, or as Wired or Unknown."+stretchedSeen)
	clientsByVLAN = group.Gauge[clientVLANLabels](clientsList, "meraki_clients_per_vlan_count",
		"Clients seen in the last hour, by VLAN."+stretchedSeen)
	clientsOverCap = group.Gauge[networkLabels](clientsList, "meraki_exporter_clients_over_cap",
		"Clients seen in the last hour that have no series of their own, because of the client caps."+stretchedSeen)
)

type clientRow struct {
	ID, MAC, IP, Description, Status, SSID, VLAN string
	RecentDeviceConnection, WirelessCapabilities string
	Usage                                        struct{ Sent, Recv wire.Num }
}

func (r clientRow) wireless() bool {
	return r.RecentDeviceConnection == "Wireless" || r.RecentDeviceConnection == "" && r.SSID != ""
}

func (r clientRow) ssid() string {
	switch {
	case r.RecentDeviceConnection == "Wired":
		return "Wired"
	case r.wireless() && r.SSID != "":
		return orgClip(r.SSID)
	}
	return "Unknown"
}

var _ = group.Poll(group.Job{
	Group: clientsList, Scope: clientNetworks, WritesNote: clientRosterNote.NoteKind,
	Request: group.Request{
		Operation: "getNetworkClients",
		Path:      "/networks/{networkId}/clients",
		Window:    distinct(time.Hour, 31*day),
		PerPage:   5000,
	},
	Rows: clientsSeen,
	Fills: group.Fills{
		clientStatus.Family: clientsKept, clientInfo.Family: clientsKept,
		clientSent.Family: clientsKept, clientRecv.Family: clientsKept, clientTotal.Family: clientsKept,
		clientsByCapability.Family: group.About(3), clientsBySSID.Family: group.About(3), clientsByVLAN.Family: group.About(3),
		clientsOverCap.Family: group.About(1),
	},
}, func(in group.In, rows []clientRow, out *group.Out) {
	const longestID = group.MaxQueryBytes / 4 // it must fit a query, even escaped
	rows = slices.DeleteFunc(rows, func(r clientRow) bool { return r.ID == "" || len(r.ID) > longestID })
	// In order of id, the caps keep the same clients from poll to poll.
	slices.SortStableFunc(rows, func(a, b clientRow) int { return strings.Compare(a.ID, b.ID) })
	rows = slices.CompactFunc(rows, func(a, b clientRow) bool { return a.ID == b.ID })
	emitClientCounts(network(in.Network), rows, out)

	roster := clientRoster{Wanted: min(len(rows), in.Config.Clients.MaxPerNetwork)}
	roster.Kept = min(roster.Wanted, clientRoom(in))
	clientsOverCap.Add(out, network(in.Network), wire.Known(len(rows)-roster.Kept))
	for _, row := range rows[:roster.Kept] {
		labels := clientLabels{network(in.Network), row.ID}
		total := row.Usage.Sent.Plus(row.Usage.Recv)
		clientStatus.Add(out, labels, wire.Is(row.Status, "Online"))
		clientInfo.Info(out, clientInfoLabels{
			labels, orgClip(row.MAC), clientText(row.Description), clientText(orUnknown(cmp.Or(row.Description, row.IP))), row.ssid(),
		})
		clientSent.Add(out, labels, in.Period.PerSpan(row.Usage.Sent).Times(trafficKilobyte))
		clientRecv.Add(out, labels, in.Period.PerSpan(row.Usage.Recv).Times(trafficKilobyte))
		clientTotal.Add(out, labels, in.Period.PerSpan(total).Times(trafficKilobyte))
		if total.True() || !total.Known() {
			roster.Active = append(roster.Active, row.ID)
		}
	}
	roster.Wireless = clientsToMeasure(in.Config.Clients, rows[:roster.Kept])
	clientRosterNote.Write(out, roster)
})

// emitClientCounts counts every client: the caps bound series, not totals.
func emitClientCounts(where networkLabels, rows []clientRow, out *group.Out) {
	capabilities := map[clientCapabilityLabels]int{}
	ssids := map[clientSSIDLabels]int{}
	vlans := map[clientVLANLabels]int{}
	for _, row := range rows {
		if row.wireless() && row.WirelessCapabilities != "" {
			capabilities[clientCapabilityLabels{where, orgSlug(row.WirelessCapabilities, ".-")}]++
		}
		ssids[clientSSIDLabels{where, row.ssid()}]++
		vlans[clientVLANLabels{where, orgClip(cmp.Or(row.VLAN, "untagged"))}]++
	}
	clientsByCapability.AddCounts(out, capabilities)
	clientsBySSID.AddCounts(out, ssids)
	clientsByVLAN.AddCounts(out, vlans)
}

// clientRoom returns what the organization's cap leaves for this network. It is
// dealt out in order of network id, whatever the order of polls; a network waits
// for room that a later one has yet to give back.
func clientRoom(in group.In) int {
	wantedBefore := 0
	keptElsewhere := 0
	for _, n := range in.Inventory.Networks {
		if n.ID == in.Network.ID {
			continue
		}
		roster, _ := clientRosterNote.Fresh(in, n.ID)
		keptElsewhere += roster.Kept
		if n.ID < in.Network.ID {
			wantedBefore += roster.Wanted
		}
	}
	return max(0, in.Config.Clients.MaxTotal-max(wantedBefore, keptElsewhere))
}

// clientText replaces punctuation in a name that the client chose.
func clientText(text string) string {
	return orgClip(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || r == '_' || r == ' ' {
			return r
		}
		return '-'
	}, text))
}
