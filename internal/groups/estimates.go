package groups

import (
	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
)

// This file holds the estimates of rows and series that several groups share. They
// predict a cost before anything has been polled, and never affect a value.

// What sizing assumes of a device or a network.
const (
	msTypicalUplinks = 1   // ports of a switch that are uplinks
	mxTypicalUplinks = 1.5 // uplinks of an appliance
	mrTypicalSSIDs   = 3   // enabled SSIDs of a network
)

// onlyForProduct estimates n series for a device of one product, and none for any other.
func onlyForProduct(product string, n float64) group.Estimate {
	return func(in group.In) float64 {
		if in.Device.Product != product {
			return 0
		}
		return n
	}
}

// listedNetworks estimates the rows of a listing that has one for each network
// set up for a product. Meraki lists the filtered-out networks too.
func listedNetworks(product string) group.Estimate {
	return func(in group.In) float64 {
		count := 0
		for _, n := range in.Inventory.AllNetworks {
			if n.Has(product) {
				count++
			}
		}
		return float64(count)
	}
}

// estimatedBands returns how many bands an access point of this model is likely to serve.
func estimatedBands(d *inventory.Device) float64 {
	if d.Type() == "CW" || d.Model == "MR57" {
		return 3
	}
	return 2
}

// These estimate one series for each of a switch's ports that is connected, or that has a fault.
var (
	connectedPorts = perConnectedPort(1)
	faultyPorts    = perConnectedPort(0.01)
)

// perConnectedPort estimates n series for each wanted port that is in use. It assumes
// that a few ports of every switch are, and half of the rest.
func perConnectedPort(n float64) group.Estimate {
	const few = 3
	return func(in group.In) float64 {
		if in.Ports == group.UplinksOnly {
			return n * msTypicalUplinks
		}
		return n * (few + float64(in.Device.Ports()-few)/2)
	}
}

// perWantedPort estimates n series for each port that the settings ask for.
func perWantedPort(n float64) group.Estimate {
	return func(in group.In) float64 {
		if in.Ports.Narrowed() {
			return perConnectedPort(n)(in)
		}
		return group.PerPort(n)(in)
	}
}
