package groups_test

import (
	"meraki-collector/internal/inventory"
)

// withDevices replaces the bench's devices, and keeps its networks.
func (b *orgBench) withDevices(devices ...inventory.Device) *orgBench {
	var networks []inventory.Network
	for _, n := range b.view.Inventory.AllNetworks {
		networks = append(networks, inventory.Network{ID: n.ID, Products: n.Products, Bound: n.Bound})
	}
	b.view.Inventory = inventory.New(inventory.Organization{}, networks, devices, b.view.Config.NetworkFilter)
	return b
}

func accessPointIn(network, serial, firmware string) inventory.Device {
	return inventory.Device{Serial: serial, Model: "MR46", Product: inventory.Wireless, NetworkID: network, Firmware: firmware}
}
