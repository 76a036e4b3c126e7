package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

var mxUplinkStatus = register(group.Group{
	Name: "mx_uplink_status", Priority: group.Availability, Floor: 5 * time.Minute, Collector: group.Device,
})

type mxUplinkStatusLabels struct {
	wiredUplinkLabels
	Status string `label:"status"`
}

var (
	mxUplinkInfo = group.Gauge[mxUplinkStatusLabels](mxUplinkStatus, "meraki_mx_uplink_info",
		"Always 1; carries the current status of each appliance uplink.")
	mxRSRP = group.Gauge[wiredUplinkLabels](mxUplinkStatus, "meraki_mx_uplink_signal_rsrp_dbm",
		"Latest reference signal received power of the appliance's cellular uplink, in dBm.")
	mxRSRQ = group.Gauge[wiredUplinkLabels](mxUplinkStatus, "meraki_mx_uplink_signal_rsrq_db",
		"Latest reference signal received quality of the appliance's cellular uplink, in dB.")
)

// A wiredUplinksRow is an appliance or a cellular gateway.
type wiredUplinksRow struct {
	serialRef
	HighAvailability struct {
		Enabled wire.Num
		Role    string
	}
	Uplinks []struct {
		Interface, Status                             string
		IP, Provider, ConnectionType, SignalType, APN string
		SignalStat                                    struct{ RSRP, RSRQ wire.Num }
		Roaming                                       struct{ Status string }
	}
}

type mxUplinks struct {
	Spare    bool     `json:"spare,omitzero"`
	Statuses []string `json:"uplinks,omitempty"`
}

// mxUplinksNote is left with appliances only.
var mxUplinksNote = group.NewNote[mxUplinks]()

// wiredIfA is n series for a device of one product, and none for any other.
func wiredIfA(product string, n float64) group.Estimate {
	return func(in group.In) float64 { return n * wire.Flag(in.Device.Product == product).Float() }
}

var (
	mgOneEach     = wiredIfA(inventory.Gateway, 1)
	mxFewCellular = wiredIfA(inventory.Appliance, 0.1)
)

var _ = group.PollShared(group.Job{
	Group: mxUplinkStatus, Also: []*group.Group{mgUplinkStatus, mgHA},
	Scope: group.Devices(inventory.Appliance, inventory.Gateway), WritesNote: mxUplinksNote.NoteKind,
	Request: group.Request{
		Operation:     "getOrganizationUplinksStatuses",
		Path:          "/organizations/{organizationId}/uplinks/statuses",
		PerPage:       1000,
		AllPagesFirst: true, // mx_uplinks_overview must never count a part of the listing
	},
	Rows: group.Listed(inventory.Appliance, inventory.Gateway),
	Fills: group.Fills{
		mxUplinkInfo.Family: wiredIfA(inventory.Appliance, mxTypicalUplinks),
		mxRSRP.Family:       mxFewCellular,
		mxRSRQ.Family:       mxFewCellular,
		mgUplinkInfo.Family: mgOneEach, mgRSRP.Family: mgOneEach, mgRSRQ.Family: mgOneEach, mgRoaming.Family: mgOneEach,
		mgHAEnabled.Family: mgOneEach, mgHARole.Family: mgOneEach,
	},
}, wiredUplinksRow.owner, func(in group.In, rows []wiredUplinksRow, out *group.Out) {
	row := rows[0]
	if in.Device.Product == inventory.Gateway {
		mgEmitUplinks(in, row, out)
		mgEmitHA(in, row, out)
		return
	}
	note := mxUplinks{Spare: row.HighAvailability.Role == "spare"}
	for _, u := range row.Uplinks {
		uplink := wiredUplinkLabels{device(in.Device), u.Interface}
		mxRSRP.Add(out, uplink, u.SignalStat.RSRP)
		mxRSRQ.Add(out, uplink, u.SignalStat.RSRQ)
		if u.Status != "" {
			mxUplinkInfo.Info(out, mxUplinkStatusLabels{uplink, u.Status})
			note.Statuses = append(note.Statuses, u.Status)
		}
	}
	mxUplinksNote.Write(out, note)
})

// mxTypicalUplinks is what sizing assumes of an appliance.
const mxTypicalUplinks = 1.5
