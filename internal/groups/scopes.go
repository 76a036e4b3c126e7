package groups

import (
	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
)

// The scopes that several groups share.
var (
	accessPoints = group.Devices(inventory.Wireless)
	// assignedSwitches includes the switches that are down, because Meraki still lists their ports.
	assignedSwitches = group.Devices(inventory.Switch).Assigned()

	// These networks are set up for a product, whether or not they hold a device of it.
	wirelessNetworks  = group.Networks(inventory.Wireless)
	switchNetworks    = group.Networks(inventory.Switch).Where(orgHasDeviceOf(inventory.Switch))
	applianceNetworks = group.Networks(inventory.Appliance).Where(orgHasDeviceOf(inventory.Appliance))

	// These networks hold a device. They are for calls that give no series, not even a 0, without one.
	networksWithAccessPoints = group.NetworksHolding(1, inventory.Wireless)
	networksWithSwitches     = group.NetworksHolding(1, inventory.Switch)
)

// orgHasDeviceOf returns a condition for Scope.Where: that the organization has a device of the product.
func orgHasDeviceOf(product string) func(group.In) bool {
	return func(in group.In) bool { return len(in.Inventory.Of(product)) > 0 }
}

// deviceInNetwork returns the device with this serial if it is in the target network, or else nil.
// A network's history goes on naming devices that have left it.
func deviceInNetwork(in group.In, serial string) *inventory.Device {
	if d := in.Inventory.Device(serial); d != nil && d.NetworkID == in.Network.ID {
		return d
	}
	return nil
}

// selectedOrNoNetwork reports whether an id is that of a selected network, or is empty.
func selectedOrNoNetwork(in group.In, id string) bool {
	return id == "" || in.Inventory.Network(id) != nil
}

// filteredOutNetworks returns the ids of the networks that the network filter leaves out.
func filteredOutNetworks(in group.In) map[string]bool {
	filteredOut := map[string]bool{}
	for _, n := range in.Inventory.AllNetworks {
		if !n.Selected {
			filteredOut[n.ID] = true
		}
	}
	return filteredOut
}
