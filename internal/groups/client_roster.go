package groups

import (
	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
)

// A clientRoster is the note that a network's client list writes. The client caps and the per-client calls read it.
type clientRoster struct {
	Wanted   int      // clients within the network's own cap
	Kept     int      // those also within the organization's
	Active   []string `json:",omitempty"` // kept clients that may have moved data
	Wireless []string `json:",omitempty"` // kept clients whose signal is to be polled
}

var clientRosterNote = group.NewNote[clientRoster]()

// clientNetworks leaves out networks of only cameras or sensors, which have no clients.
var clientNetworks = group.Networks(inventory.Wireless, inventory.Switch, inventory.Appliance, inventory.Gateway)

// These are how many clients sizing assumes a device to see in an hour.
const (
	clientsPerAP     = 9
	clientsPerSwitch = 20
)

func estimatedClients(in group.In) float64 {
	return float64(clientsPerAP*in.Network.Count(inventory.Wireless) + clientsPerSwitch*in.Network.Count(inventory.Switch))
}

// estimatedKeptShare predicts the share of a network's clients that the caps let through.
func estimatedKeptShare(in group.In) float64 {
	wireless := clientsPerAP * len(in.Inventory.Of(inventory.Wireless))
	wired := clientsPerSwitch * len(in.Inventory.Of(inventory.Switch))
	all := wireless + wired
	caps := in.Config.Clients
	networkShare := float64(caps.MaxPerNetwork) / max(estimatedClients(in), 1)
	orgShare := float64(caps.MaxTotal) / float64(max(all, 1))
	return min(1, networkShare, orgShare)
}

func estimatedKeptClients(in group.In) float64 { return estimatedClients(in) * estimatedKeptShare(in) }
