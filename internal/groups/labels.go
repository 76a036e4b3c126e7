package groups

import "meraki-collector/internal/inventory"

// The label sets that several groups share. Every series also gets org_id.
type (
	orgLabels struct{}

	networkLabels struct {
		NetworkID string `label:"network_id"`
	}
	networkModeLabels struct {
		networkLabels
		Mode string `label:"mode"`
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

	portLabels struct {
		deviceLabels
		Port string `label:"port_id"`
	}
	portDirectionLabels struct {
		portLabels
		Direction string `label:"direction"`
	}
	uplinkLabels struct {
		deviceLabels
		Interface string `label:"interface"`
	}

	clientLabels struct {
		networkLabels
		ID string `label:"client_id"`
	}
	productStatusLabels struct {
		Product string `label:"product_type"`
		Status  string `label:"status"`
	}
	statusCodeLabels struct {
		Code string `label:"status_code"`
	}
)

// org is the labels of a series about the whole organization, which has only org_id.
var org orgLabels

func network(n *inventory.Network) networkLabels { return networkLabels{n.ID} }

func serial(d *inventory.Device) serialLabels { return serialLabels{d.NetworkID, d.Serial} }

// device returns a device's labels. They come from the inventory, because other answers spell models in their own ways.
func device(d *inventory.Device) deviceLabels { return deviceLabels{serial(d), d.Model, d.Type()} }
