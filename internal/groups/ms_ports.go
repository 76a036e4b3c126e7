package groups

import (
	"net/url"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
)

// This file holds what the switch groups share.

func msAnyPorts(c *config.Config) bool { return c.Collectors.PortSeries != "none" }

// msTypicalUplinks is how many of a switch's ports sizing assumes to be uplinks.
const msTypicalUplinks = 1

// msPerConnectedPort is n series for each wanted port that sizing assumes to be in use:
// the few that the switch was put there for, and half of the rest.
func msPerConnectedPort(n float64) group.Estimate {
	const few = 3
	return func(in group.In) float64 {
		if in.Ports == group.UplinksOnly {
			return n * msTypicalUplinks
		}
		return n * (few + float64(in.Device.Ports()-few)/2)
	}
}

// msPerWantedPort is n series for each wanted port.
func msPerWantedPort(n float64) group.Estimate {
	return func(in group.In) float64 {
		if in.Ports.Narrowed() {
			return msPerConnectedPort(n)(in)
		}
		return group.PerPort(n)(in)
	}
}

// msSwitches includes those that are down: their ports are still listed.
var msSwitches = group.Devices(inventory.Switch).Assigned()

var msLastHour = url.Values{"timespan": {"3600"}}
