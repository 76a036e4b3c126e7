// Package groups declares the endpoint groups, a file each. See package group
// for the parts of one, and CONTRIBUTING.md for how to add one.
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
