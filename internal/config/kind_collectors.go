package config

import (
	"fmt"
	"slices"
	"strings"
)

var collectorNames = []string{
	"alerts", "clients", "config", "device", "insight", "mtsensor", "mtsensoralerts", "networkhealth", "organization",
}

// collectorsNamed returns the collectors that an item of a list stands for, if any.
func collectorsNamed(item string) []string {
	name := strings.ReplaceAll(strings.ToLower(item), "_", "")
	switch {
	case name == "all":
		return collectorNames
	case slices.Contains(collectorNames, name):
		return []string{name}
	}
	return nil
}

// collectorList reads a list of collectors, and hands any other item to other.
func collectorList(field *[]string, other func(item string) error) kind {
	return kind{accepts: "list", form: listForm, set: func(value string) error {
		items, err := splitList(value)
		if err != nil {
			return err
		}
		var names []string
		for _, item := range items {
			if named := collectorsNamed(item); named != nil {
				names = append(names, named...)
				continue
			}
			if err := other(item); err != nil {
				return err
			}
		}
		slices.Sort(names)
		*field = slices.Compact(names)
		return nil
	}}
}

func collectors(field *[]string, known Known) kind {
	return collectorList(field, func(item string) error {
		name := strings.ToLower(item)
		if slices.Contains(known.Groups, name) {
			return fmt.Errorf("names the group %s, but takes only collectors; "+
				"single groups go in %sCOLLECTORS__DISABLE_COLLECTORS", name, prefix)
		}
		return fmt.Errorf("names an unknown collector, %s; did you mean %s?", quote(item), Nearest(name, collectorNames))
	})
}

// collectorsOrGroups puts the collectors of a list in one field, and its single groups in another.
func collectorsOrGroups(field, groups *[]string, known Known) kind {
	return collectorList(field, func(item string) error {
		name := strings.ToLower(item)
		switch {
		case len(known.Groups) == 0 || slices.Contains(known.Switchable, name):
			*groups = append(*groups, name)
			slices.Sort(*groups) // so that SameMeaning ignores the order
			return nil
		case slices.Contains(known.Groups, name):
			return fmt.Errorf("names %s, which other groups depend on and which cannot be disabled", name)
		}
		meant := Nearest(name, slices.Concat(collectorNames, known.Switchable))
		return fmt.Errorf("names an unknown collector or group, %s; did you mean %s?", quote(item), meant)
	})
}
