package groups

import (
	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
)

type clientLabels struct {
	networkLabels
	ID string `label:"client_id"`
}

// clientRoster is what a network's client list leaves for the caps and the per-client calls.
type clientRoster struct {
	Wanted   int      // clients within the network's own cap
	Kept     int      // those also within the organization's
	Active   []string `json:",omitempty"` // kept clients that may have moved data
	Wireless []string `json:",omitempty"` // kept clients whose signal is to be polled
}

var clientRosterNote = group.NewNote[clientRoster]()

// Networks of cameras or sensors alone have no clients.
var clientNetworks = group.Networks(inventory.Wireless, inventory.Switch, inventory.Appliance, inventory.Gateway)

// What sizing assumes to be seen in an hour.
const (
	clientsPerAP     = 9
	clientsPerSwitch = 20
)

func clientsSeen(in group.In) float64 {
	return float64(clientsPerAP*in.Network.Count(inventory.Wireless) + clientsPerSwitch*in.Network.Count(inventory.Switch))
}

// clientsKeptShare predicts the share of a network's clients that the caps let through.
func clientsKeptShare(in group.In) float64 {
	all := clientsPerAP*len(in.Inventory.Of(inventory.Wireless)) + clientsPerSwitch*len(in.Inventory.Of(inventory.Switch))
	caps := in.Config.Clients
	return min(1, float64(caps.MaxPerNetwork)/max(clientsSeen(in), 1), float64(caps.MaxTotal)/float64(max(all, 1)))
}

func clientsKept(in group.In) float64 { return clientsSeen(in) * clientsKeptShare(in) }
