package groups

import (
	"cmp"
	"fmt"

	"meraki-collector/internal/group"
	"meraki-collector/internal/ledger/event"
)

// emitChangeEvents tells who changed what, for the rows that the change log shows for the first time.
func emitChangeEvents(in group.In, news group.NewRows[changeRow], out *group.Out) {
	filteredOut := filteredOutNetworks(in)
	for place, row := range news.ForEvents(out) {
		if !filteredOut[row.NetworkID] {
			out.AddEvent(row.event(in), row.NetworkID, row.AdminID, row.Page, place)
		}
	}
}

func (r changeRow) event(in group.In) event.Event {
	where := siteOf(in, r.NetworkID, "")
	where.networkName = cmp.Or(r.NetworkName, where.networkName) // a template is not in the inventory
	setting := maskClients(in, r.Label)
	who := cmp.Or(r.AdminName, r.AdminEmail, "Someone")
	return event.Event{
		Time: r.Ts.Time, Name: configurationChanged,
		Message: fmt.Sprintf("%s changed %s (%s) in %s", who, cmp.Or(setting, "a setting"), orUnknown(r.Page), where),
		Fields: where.fields(
			"admin_name", r.AdminName, "admin_email", r.AdminEmail, "admin_id", r.AdminID,
			"page", r.Page, "setting", setting, "ssid", r.SSIDNumber, "ssid_name", r.SSIDName,
			"old_value", string(r.OldValue), "new_value", string(r.NewValue),
		),
	}
}
