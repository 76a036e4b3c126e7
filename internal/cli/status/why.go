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
	hint   string // helps to tell it from others with the same name
	answer func(asked string) Answer
}

// fold removes the differences that a reader does not see, or does not mean.
func fold(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(norm.NFC.String(name)), " "))
}

// Why answers for a metric, a group, a device or a network. It fails if the name is unknown, or is shared by several.
func (s *State) Why(name string) (Answer, error) {
	byName := map[string][]subject{}
	for _, sub := range slices.Concat(s.metricSubjects(), s.inventorySubjects()) {
		key := fold(sub.name)
		byName[key] = append(byName[key], sub)
	}
	delete(byName, "") // devices that have no name

	asked := fold(name)
	matches := byName[asked]
	// An id wins over another subject's name. Otherwise there would be no way to ask about the owner of the id.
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
	nearest := config.Nearest(asked, slices.Sorted(maps.Keys(byName)))
	meant := byName[nearest][0].name
	return Answer{}, fmt.Errorf("%q is not a metric, a group, or a device or network of organization %s%s; did you mean %q?",
		name, s.orgID, s.inventoryAge(), meant)
}

func ambiguous(name string, matches []subject) error {
	var choices []string
	for _, sub := range matches {
		choices = append(choices, sub.id+" ("+sub.hint+")")
	}
	return fmt.Errorf("%d devices or networks are named %q; ask for one of %s", len(matches), name, telemetry.FirstFew(choices))
}

// inventoryAge says how old the list of devices is, for use in a sentence.
func (s *State) inventoryAge() string {
	if s.view.Inventory == nil {
		return ""
	}
	listedAt := s.ledger.Record(group.DevicesNote.Job(), group.OrgKey).PolledAt
	return fmt.Sprintf(" as listed %s ago", Span(s.since(listedAt)))
}

func (s *State) ownFamilies() []string {
	var names []string
	for _, f := range telemetry.New(s.view.Config).Families {
		names = append(names, f.Name)
	}
	return names
}

// metricSubjects returns every group and every family.
func (s *State) metricSubjects() []subject {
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
	return all
}

// inventorySubjects returns every network and device twice: under its id, and under its name.
func (s *State) inventorySubjects() []subject {
	if s.view.Inventory == nil {
		return nil
	}
	var all []subject
	add := func(id, name, hint string, why func(asked string) Answer) {
		all = append(all, subject{name: id, id: id, hint: hint, answer: why})
		all = append(all, subject{name: name, id: id, hint: hint, answer: why})
	}
	networkNames := map[string]string{"": "no network"}
	for _, network := range s.view.Inventory.AllNetworks {
		networkNames[network.ID] = network.Name
		add(network.ID, network.Name, "a network", func(asked string) Answer { return s.whyNetwork(asked, network) })
	}
	for _, device := range s.view.Inventory.AllDevices {
		hint := device.Model + " in " + networkNames[device.NetworkID]
		add(device.Serial, device.Name, hint, func(asked string) Answer { return s.whyDevice(asked, device) })
	}
	return all
}
