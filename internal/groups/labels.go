package groups

import (
	"cmp"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
)

// The label sets that many families share. Every series also gets org_id.
type (
	orgLabels struct{}

	networkLabels struct {
		NetworkID string `label:"network_id"`
	}

	serialLabels struct {
		NetworkID string `label:"network_id"`
		Serial    string `label:"serial"`
	}

	deviceLabels struct {
		serialLabels
		Model string `label:"model"`
		Type  string `label:"device_type"`
	}
)

var org orgLabels

func network(n *inventory.Network) networkLabels { return networkLabels{n.ID} }

func serial(d *inventory.Device) serialLabels { return serialLabels{d.NetworkID, d.Serial} }

// device labels from the inventory, as responses spell models in their own ways.
func device(d *inventory.Device) deviceLabels { return deviceLabels{serial(d), d.Model, d.Type()} }

func orUnknown(text string) string { return cmp.Or(text, "unknown") }

// networkMember returns the target network's device with this serial, or nil.
// A network's history goes on naming devices that have left it.
func networkMember(in group.In, serial string) *inventory.Device {
	if d := in.Inventory.Device(serial); d != nil && d.NetworkID == in.Network.ID {
		return d
	}
	return nil
}

// networkOrNone reports whether an id is that of a selected network, or is empty.
func networkOrNone(in group.In, id string) bool { return id == "" || in.Inventory.Network(id) != nil }

// idRef is how rows refer to a network.
type idRef struct{ ID string }

// serialRef is how rows refer to a device. Embedded in a row, it supplies the owner.
type serialRef struct{ Serial string }

func (r serialRef) owner() string { return r.Serial }
