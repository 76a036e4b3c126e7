package groups

import (
	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
)

var (
	wirelessAPs      = group.Devices(inventory.Wireless)
	wirelessNetworks = group.Networks(inventory.Wireless)
	// wirelessSites serves the calls that yield no series, not even a 0, without an access point.
	wirelessSites = group.NetworksHolding(1, inventory.Wireless)
)

// wirelessNetworkRef is how the rows of a listing by network name theirs.
type wirelessNetworkRef struct{ Network idRef }

func (r wirelessNetworkRef) owner() string { return r.Network.ID }

// wirelessNetworksListed is the rows of such a listing, which includes filtered-out networks.
func wirelessNetworksListed(in group.In) float64 {
	var count float64
	for _, n := range in.Inventory.AllNetworks {
		if n.Has(inventory.Wireless) {
			count++
		}
	}
	return count
}

// wirelessBands estimates how many bands an access point serves, for sizing only.
func wirelessBands(d *inventory.Device) float64 {
	if d.Type() == "CW" || d.Model == "MR57" {
		return 3
	}
	return 2
}
