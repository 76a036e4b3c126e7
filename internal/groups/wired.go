package groups

import (
	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

// Label sets of the switch, appliance, gateway and camera groups.
type (
	wiredPortLabels struct {
		deviceLabels
		Port string `label:"port_id"`
	}
	wiredDirectionLabels struct {
		wiredPortLabels
		Direction string `label:"direction"`
	}
	wiredUplinkLabels struct {
		deviceLabels
		Interface string `label:"interface"`
	}
	wiredModeLabels struct {
		networkLabels
		Mode string `label:"mode"`
	}
)

// wiredNetworkRef supplies the owner of a row that is about a network.
type wiredNetworkRef struct{ NetworkID string }

func (r wiredNetworkRef) owner() string { return r.NetworkID }

// wiredNamed is the 1 of a series that exists to carry a text; with no text, there is none.
func wiredNamed(text string) wire.Num { return wire.Known(1).If(text != "") }

// wiredOrgHas keeps a scope only in an organization with such a device.
func wiredOrgHas(product string) func(group.In) bool {
	return func(in group.In) bool { return len(in.Inventory.Of(product)) > 0 }
}

// mxNetworks are those set up for an appliance, whether or not they hold one.
var mxNetworks = group.Networks(inventory.Appliance).Where(wiredOrgHas(inventory.Appliance))

// mxListedNetworks is the rows of a listing of such networks, which ignores the filter.
func mxListedNetworks(in group.In) float64 {
	count := 0
	for _, n := range in.Inventory.AllNetworks {
		if n.Has(inventory.Appliance) {
			count++
		}
	}
	return float64(count)
}

// mxSetting is a job that reads one page of an appliance network's configuration.
// What the model, licence or mode rules out answers 400. each is the typical number
// of a network's series in each of the families.
func mxSetting(part, operation, path string, each float64, families ...*group.Family) group.Job {
	return group.Job{
		Group: families[0].Group, Part: part, Scope: group.NetworksHolding(1, inventory.Appliance), ReadOnChange: group.Always,
		Request: group.Request{Operation: operation, Path: "/networks/{networkId}/appliance/" + path, AbsentOn400: true},
		Fills:   group.Evenly(group.About(each*float64(len(families))), families...),
	}
}

// mxRuleList is an answer whose rules are only counted.
type mxRuleList struct{ Rules []struct{} }
