package sizing

import (
	"cmp"
	"errors"
	"fmt"

	"meraki-collector/internal/config"
	"meraki-collector/internal/inventory"
)

// MaxCount bounds each number in Counts.
const MaxCount = 200_000

// Counts describe an organization that cannot be asked.
type Counts struct {
	Networks int // 0 means as many as the most widespread product needs
	Ports    int // access ports of each switch

	Wireless, Switch, Appliance, Camera, Sensor, Gateway Spread
}

// A Spread is one product's devices, dealt evenly over some networks.
type Spread struct {
	Devices  int
	Networks int // 0 means as many as there are, or as have a device
}

// Inventory makes up an organization with these counts. No network filter applies to it.
func (c Counts) Inventory() (*inventory.Inventory, error) {
	products := []struct {
		Spread
		name, model string
	}{
		{c.Wireless, inventory.Wireless, "MR46"}, {c.Switch, inventory.Switch, fmt.Sprintf("MS225-%d", c.Ports)},
		{c.Appliance, inventory.Appliance, "MX85"}, {c.Camera, inventory.Camera, "MV22"},
		{c.Sensor, inventory.Sensor, "MT10"}, {c.Gateway, inventory.Gateway, "MG41"},
	}
	widest := 1
	for _, p := range products {
		if min(p.Devices, p.Networks, c.Networks) < 0 || max(p.Devices, p.Networks, c.Networks) > MaxCount {
			return nil, fmt.Errorf("counts must be from 0 to %d", MaxCount)
		}
		if c.Networks > 0 && p.Networks > c.Networks {
			return nil, fmt.Errorf("%d %s networks do not fit in %d networks", p.Networks, p.name, c.Networks)
		}
		widest = max(widest, p.Networks)
	}
	if c.Switch.Devices > 0 && (c.Ports < 1 || c.Ports > 96) {
		return nil, errors.New("a switch has from 1 to 96 ports")
	}

	networks := make([]inventory.Network, cmp.Or(c.Networks, widest))
	for i := range networks {
		networks[i].ID = fmt.Sprintf("L_%018d", i) // ids and serials have their real length, which bounds a batch
	}
	var devices []inventory.Device
	for _, p := range products {
		sites := cmp.Or(p.Networks, min(p.Devices, len(networks)))
		for i := range sites {
			networks[i].Products = append(networks[i].Products, p.name)
		}
		for i := range p.Devices {
			devices = append(devices, inventory.Device{
				Serial: fmt.Sprintf("Q2%s-%04d-%04d", p.model[:2], i/10000, i%10000), Model: p.model, Product: p.name, NetworkID: networks[i%sites].ID,
			})
		}
	}
	return inventory.New(inventory.Organization{}, networks, devices, config.NetworkFilter{}), nil
}
