package status

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/telemetry"
)

// A subject is something that can be asked about, under one of its names.
type subject struct {
	name   string
	id     string // the name that nothing else has
	place  string // helps to tell it from others with the same name
	answer func(asked string) Answer
}

// fold removes the differences that a reader does not see, or does not mean.
func fold(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(norm.NFC.String(name)), " "))
}

// Why answers for a metric, a group, a device or a network. It fails if the name is unknown, or fits several.
func (s *State) Why(name string) (Answer, error) {
	byName := map[string][]subject{}
	for _, sub := range s.subjects() {
		key := fold(sub.name)
		byName[key] = append(byName[key], sub)
	}
	delete(byName, "") // devices that have no name

	asked := fold(name)
	matches := byName[asked]
	// An id wins over another's name, or nothing could be said to tell them apart.
	if i := slices.IndexFunc(matches, func(sub subject) bool { return sub.name == sub.id }); i >= 0 {
		return matches[i].answer(matches[i].id), nil
	}
	switch {
	case len(matches) == 1:
		return matches[0].answer(fmt.Sprintf("%q (%s)", matches[0].name, matches[0].id)), nil
	case len(matches) > 1:
		return Answer{}, ambiguous(name, matches)
	case slices.Contains(s.ownFamilies(), telemetry.FamilyOf(asked)): // such as a histogram's _bucket
		return s.whyOwn(asked), nil
	case s.view.Inventory == nil && !strings.HasPrefix(asked, "meraki_"):
		return s.withoutInventory(name), nil
	}
	meant := byName[config.Nearest(asked, slices.Sorted(maps.Keys(byName)))][0].name
	return Answer{}, fmt.Errorf("%q is not a metric, a group, or a device or network of organization %s%s; did you mean %q?", name, s.orgID, s.inventoryAge(), meant)
}

func ambiguous(name string, matches []subject) error {
	var choices []string
	for _, sub := range matches {
		choices = append(choices, sub.id+" ("+sub.place+")")
	}
	return fmt.Errorf("%d devices or networks are named %q; ask for one of %s", len(matches), name, telemetry.FirstFew(choices))
}

func (s *State) inventoryAge() string {
	if s.view.Inventory == nil {
		return ""
	}
	return fmt.Sprintf(" as listed %s ago", Span(s.since(s.ledger.Record(group.DevicesNote.Job(), group.OrgKey).PolledAt)))
}

func (s *State) ownFamilies() []string {
	var names []string
	for _, f := range telemetry.New(s.view.Config).Families {
		names = append(names, f.Name)
	}
	return names
}

func (s *State) subjects() []subject {
	var all []subject
	for _, g := range s.groups {
		all = append(all, subject{name: g.Name, id: g.Name, answer: func(string) Answer { return s.whyGroup(g) }})
		for _, f := range g.Families {
			all = append(all, subject{name: f.Name, id: f.Name, answer: func(string) Answer { return s.whyMetric(f) }})
		}
	}
	for _, name := range s.ownFamilies() {
		all = append(all, subject{name: name, id: name, answer: s.whyOwn})
	}
	if s.view.Inventory == nil {
		return all
	}
	networkNames := map[string]string{"": "no network"}
	for _, n := range s.view.Inventory.AllNetworks {
		networkNames[n.ID] = n.Name
		why := func(asked string) Answer { return s.whyNetwork(asked, n) }
		all = append(all, subject{n.ID, n.ID, "a network", why}, subject{n.Name, n.ID, "a network", why})
	}
	for _, d := range s.view.Inventory.AllDevices {
		place := d.Model + " in " + networkNames[d.NetworkID]
		why := func(asked string) Answer { return s.whyDevice(asked, d) }
		all = append(all, subject{d.Serial, d.Serial, place, why}, subject{d.Name, d.Serial, place, why})
	}
	return all
}
