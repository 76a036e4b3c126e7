// Package groups declares the endpoint groups, a file each. See package group
// for the parts of one, and CONTRIBUTING.md for how to add one.
//
// A group's file has the group's name, and device_availability.go is the one to read first.
// The prefixes are Meraki's product lines (mr access points, ms switches, mx appliances,
// mg cellular gateways, mv cameras, mt sensors), nh for network health, and org.
//
// What many groups share is in these files:
//
//	labels.go        label sets
//	label_values.go  cleaning text for use in a label
//	row_refs.go      how a row names its device or network
//	scopes.go        sets of targets, and look-ups in the inventory
//	settings.go      conditions on the settings
//	windows.go       the time that a request asks for
//	estimates.go     predictions of rows and series, for sizing
//	units.go         the API's units
//	event_fields.go  the names of events, and the fields that all have
//
// appliance_config.go declares the whole job for a part of an appliance's configuration.
package groups

import (
	"cmp"
	"slices"
	"strings"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
)

var registry []*group.Group

func register(g group.Group) *group.Group {
	registry = append(registry, &g)
	return &g
}

// All returns every group, by priority and name.
func All() []*group.Group {
	return slices.SortedFunc(slices.Values(registry), func(a, b *group.Group) int {
		return cmp.Or(cmp.Compare(a.Priority, b.Priority), strings.Compare(a.Name, b.Name))
	})
}

// Known returns the names that settings may refer to.
func Known() config.Known {
	known := config.Known{Labels: []string{"org_id"}}
	for _, g := range All() {
		known.Groups = append(known.Groups, g.Name)
		if g.Collector != group.Shared {
			known.Switchable = append(known.Switchable, g.Name)
		}
		for _, f := range g.Families {
			known.Families = append(known.Families, f.Name)
			known.Labels = append(known.Labels, f.Labels...)
		}
	}
	return known
}
