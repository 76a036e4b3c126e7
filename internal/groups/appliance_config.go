package groups

import (
	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
)

// applianceConfigJob returns a job that reads one part of a network's appliance configuration,
// from a path below /networks/{networkId}/appliance/. Meraki answers 400 where the model, licence
// or mode rules the feature out. seriesPerFamily is what sizing assumes of a network.
func applianceConfigJob(part, operation, path string, seriesPerFamily float64, families ...*group.Family) group.Job {
	return group.Job{
		Group:        families[0].Group,
		Part:         part,
		Scope:        group.NetworksHolding(1, inventory.Appliance),
		ReadOnChange: group.Always,
		Request:      group.Request{Operation: operation, Path: "/networks/{networkId}/appliance/" + path, AbsentOn400: true},
		Fills:        group.Evenly(group.About(seriesPerFamily*float64(len(families))), families...),
	}
}

// A ruleListRow is an answer whose rules are only counted.
type ruleListRow struct{ Rules []struct{} }
