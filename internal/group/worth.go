package group

import (
	"cmp"
	"slices"
	"strings"
)

// A Worth says how long a family is kept when not every series fits. The lowest is kept longest.
type Worth int

// The worths, from the most valuable.
const (
	Essential         Worth = iota // priority 1
	HealthData                     // priority 2
	PerformanceData                // priority 3, and whether each port is up
	ConfigurationData              // priority 4
	PortDetail
	ClientDetail
	PortPackets
)

// Worth returns the family's place in the order in which series are given up.
func (f *Family) Worth() Worth {
	switch {
	case strings.HasPrefix(f.Name, "meraki_ms_port_packets_"):
		return PortPackets
	case slices.Contains(f.Labels, "client_id") && f.Group.Collector == Clients:
		return ClientDetail
	case f.PerPort() && f.Name != "meraki_ms_port_status":
		return PortDetail
	}
	return Worth(f.Group.Priority - Availability)
}

// ByWorth returns the groups' families in a fixed order, the most valuable first.
func ByWorth(groups []*Group) []*Family {
	var families []*Family
	for _, g := range groups {
		families = append(families, g.Families...)
	}
	slices.SortStableFunc(families, func(a, b *Family) int {
		return cmp.Or(cmp.Compare(a.Worth(), b.Worth()), strings.Compare(a.Group.Name, b.Group.Name))
	})
	return families
}
