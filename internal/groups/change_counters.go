package groups

import (
	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

// This file holds the part of config_org that counts the change log's rows.

type changePageLabels struct {
	networkLabels
	Page string `label:"page"`
}

var orgChangesTotal = group.Counter[changePageLabels](configOrg, "meraki_org_configuration_changes_total",
	"Entries in the change log, by the dashboard page that they name. Those about the organization or a template have no network_id.")

// countChanges returns the counters after adding the rows that the change log shows for the first time.
func countChanges(in group.In, last group.Changes, rows []changeRow) group.Counters[group.ChangedPage] {
	filteredOut := filteredOutNetworks(in)
	counts := map[group.ChangedPage]int{}
	for _, row := range rows {
		if filteredOut[row.NetworkID] {
			continue
		}
		page := group.ChangedPage{Page: orUnknown(cleanLabelValue(row.Page))}
		if in.Inventory.Network(row.NetworkID) != nil {
			page.Network = row.NetworkID
		}
		// The first read goes back a day, and those changes must not look as if they were made now.
		if last.Read.IsZero() && in.Now.Sub(row.Ts.Time) > in.Interval {
			addZeros(counts, page)
			continue
		}
		counts[page]++
	}
	exists := func(page group.ChangedPage) bool { return selectedOrNoNetwork(in, page.Network) }
	return last.Counters.Add(in.Now, counts, exists)
}

var _ = group.DeriveCounters(group.Job{
	Group: configOrg, Part: "change_counters", Scope: group.Org(), ReadsNotes: []group.NoteKind{group.ChangesNote.NoteKind},
	Fills: group.Fills{orgChangesTotal.Family: func(in group.In) float64 { return float64(1 + len(in.Inventory.Networks)) }},
}, func(in group.In) group.Counters[group.ChangedPage] {
	changes, _ := group.ChangesNote.Get(in, in.Key)
	return changes.Counters
}, func(in group.In, page group.ChangedPage, total wire.Num, out *group.Out) {
	labels := changePageLabels{networkLabels{page.Network}, page.Page}
	orgChangesTotal.Add(out, labels, total.If(selectedOrNoNetwork(in, page.Network)))
})
