package poll

import (
	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
)

// An InventoryCache keeps the inventory from tick to tick, since building it from its notes is costly.
// The zero InventoryCache is empty.
type InventoryCache struct {
	current *inventory.Inventory
	notes   [3]*group.StoredNote // that it was built from
	ids     map[string]bool      // of all networks and devices, before the filter
}

// Get returns the inventory, or nil if it is not known.
func (c *InventoryCache) Get() *inventory.Inventory { return c.current }

// update rebuilds the inventory if its notes have changed, and reports whether they had.
func (c *InventoryCache) update(v *group.View) bool {
	var notes [3]*group.StoredNote
	for i, note := range []group.NoteKind{group.OrgNote.NoteKind, group.NetworksNote.NoteKind, group.DevicesNote.NoteKind} {
		notes[i], _ = v.Notes(note.Job(), group.OrgKey)
	}
	if notes == c.notes {
		return false
	}
	*c = InventoryCache{current: v.BuildInventory(), notes: notes}
	return true
}

// knows reports whether an id is that of one of the organization's networks or devices, selected or not.
func (c *InventoryCache) knows(id string) bool {
	inv := c.current
	if inv == nil {
		return false
	}
	if inv.Device(id) != nil || inv.Network(id) != nil {
		return true
	}
	if !inv.Filtered {
		return false
	}
	if c.ids == nil {
		c.ids = make(map[string]bool, len(inv.AllNetworks)+len(inv.AllDevices))
		for _, n := range inv.AllNetworks {
			c.ids[n.ID] = true
		}
		for _, d := range inv.AllDevices {
			c.ids[d.Serial] = true
		}
	}
	return c.ids[id]
}
