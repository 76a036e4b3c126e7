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
	Networks int // 0 means every network, or one for each device if there are fewer devices
}

// A product is a Spread, and the type and model that its devices are given.
type product struct {
	Spread
	name  string
	model string
}

func (c Counts) products() []product {
	return []product{
		{c.Wireless, inventory.Wireless, "MR46"},
		{c.Switch, inventory.Switch, fmt.Sprintf("MS225-%d", c.Ports)},
		{c.Appliance, inventory.Appliance, "MX85"},
		{c.Camera, inventory.Camera, "MV22"},
		{c.Sensor, inventory.Sensor, "MT10"},
		{c.Gateway, inventory.Gateway, "MG41"},
	}
}

func (c Counts) validate() error {
	for _, p := range c.products() {
		if min(p.Devices, p.Networks, c.Networks) < 0 || max(p.Devices, p.Networks, c.Networks) > MaxCount {
			return fmt.Errorf("counts must be from 0 to %d", MaxCount)
		}
		if c.Networks > 0 && p.Networks > c.Networks {
			return fmt.Errorf("%d %s networks do not fit in %d networks", p.Networks, p.name, c.Networks)
		}
	}
	if c.Switch.Devices > 0 && (c.Ports < 1 || c.Ports > 96) {
		return errors.New("a switch has from 1 to 96 ports")
	}
	return nil
}

func (c Counts) networkCount() int {
	if c.Networks > 0 {
		return c.Networks
	}
	needed := 1
	for _, p := range c.products() {
		needed = max(needed, p.Networks)
	}
	return needed
}

// Inventory makes up an organization with these counts. No network filter applies to it.
// Its ids and serials are as long as real ones, because their length bounds how many go in a request.
func (c Counts) Inventory() (*inventory.Inventory, error) {
	if err := c.validate(); err != nil {
		return nil, err
	}
	networks := make([]inventory.Network, c.networkCount())
	for i := range networks {
		networks[i].ID = fmt.Sprintf("L_%018d", i)
	}
	var devices []inventory.Device
	for _, p := range c.products() {
		spreadOver := cmp.Or(p.Networks, min(p.Devices, len(networks)))
		for i := range spreadOver {
			networks[i].Products = append(networks[i].Products, p.name)
		}
		for i := range p.Devices {
			devices = append(devices, inventory.Device{
				Serial:    fmt.Sprintf("Q2%s-%04d-%04d", p.model[:2], i/10000, i%10000),
				Model:     p.model,
				Product:   p.name,
				NetworkID: networks[i%spreadOver].ID,
			})
		}
	}
	return inventory.New(inventory.Organization{}, networks, devices, config.NetworkFilter{}), nil
}
