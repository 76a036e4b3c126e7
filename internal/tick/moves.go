package tick

import (
	"slices"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/series"
)

// followMoves acts on devices that have changed network since an earlier inventory.
//
// Some series about a device belong to its network. Left alone, the old network would
// keep them until its next poll, up to an hour after the new one had begun to show them too.
func (r *run) followMoves(before *inventory.Inventory) {
	changed := map[string]bool{} // by network id
	for _, was := range before.Devices {
		if is := r.inventory.Device(was.Serial); is != nil && is.NetworkID != was.NetworkID {
			changed[was.NetworkID], changed[is.NetworkID] = true, true
		}
	}
	for _, j := range r.jobs {
		if len(changed) == 0 || j.survey == nil || j.Derived() || !j.namesDevices() {
			continue
		}
		for _, t := range j.survey.Targets {
			if t.Device != nil || t.Network == nil || !changed[t.Network.ID] {
				continue
			}
			r.ledger.MakeDue(j.Name, t.Key)
			if err := r.ledger.Drop(j.Name, t.Key, r.elsewhere(t.Network)); err != nil {
				r.Log.Warn("a moved device keeps its old series until the next poll", "job", j.Name, "error", err)
			}
		}
	}
}

// elsewhere matches the series about devices that the inventory puts in another network.
func (r *run) elsewhere(n *inventory.Network) func(series.Sample) bool {
	return func(s series.Sample) bool {
		d := r.inventory.Device(s.Labels.Get("serial"))
		return d != nil && d.NetworkID != n.ID
	}
}

// namesDevices reports whether any series that the job may yield has a serial.
func (j *job) namesDevices() bool {
	return slices.ContainsFunc(j.Feeds, func(g *group.Group) bool {
		return slices.ContainsFunc(g.Families, func(f *group.Family) bool { return slices.Contains(f.Labels, "serial") })
	})
}
