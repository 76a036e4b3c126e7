package preflight

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"meraki-collector/internal/config"
	"meraki-collector/internal/inventory"
)

func (c *checker) checkFilter(context.Context) (string, error) {
	if c.filterErr != nil {
		return "", c.filterErr
	}
	inv := c.inventory
	if !inv.Filtered {
		return "none is set, so every network is collected", nil
	}
	detail := fmt.Sprintf("selects %d of %d networks, with %d devices", len(inv.Networks), len(inv.AllNetworks), len(inv.Devices))
	if unmatched := unmatchedEntries(c.app.Config.NetworkFilter, inv); len(unmatched) > 0 {
		return "", warning{fmt.Errorf("%s, but no network matches %s", detail, strings.Join(unmatched, ", or "))}
	}
	return detail, nil
}

// unmatchedEntries lists the filter's entries that match no network, and so are probably misspelt.
func unmatchedEntries(filter config.NetworkFilter, inv *inventory.Inventory) []string {
	// Each entry is tried as a filter that includes only what the entry matches.
	byName := func(entry string) config.NetworkFilter { return config.NetworkFilter{IncludeNames: []string{entry}} }
	byID := func(entry string) config.NetworkFilter { return config.NetworkFilter{IncludeIDs: []string{entry}} }
	byTag := func(entry string) config.NetworkFilter { return config.NetworkFilter{IncludeTags: []string{entry}} }
	lists := []struct {
		setting  string
		entries  []string
		asFilter func(entry string) config.NetworkFilter
	}{
		{"INCLUDE_NAMES", filter.IncludeNames, byName},
		{"EXCLUDE_NAMES", filter.ExcludeNames, byName},
		{"INCLUDE_IDS", filter.IncludeIDs, byID},
		{"EXCLUDE_IDS", filter.ExcludeIDs, byID},
		{"INCLUDE_TAGS", filter.IncludeTags, byTag},
		{"EXCLUDE_TAGS", filter.ExcludeTags, byTag},
	}
	var unmatched []string
	for _, list := range lists {
		for _, entry := range list.entries {
			if !selectsAny(list.asFilter(entry), inv.AllNetworks) {
				unmatched = append(unmatched, fmt.Sprintf("%q in MERAKI_EXPORTER_NETWORK_FILTER__%s", entry, list.setting))
			}
		}
	}
	return unmatched
}

func selectsAny(filter config.NetworkFilter, networks []*inventory.Network) bool {
	matches := filter.Matcher()
	return slices.ContainsFunc(networks, func(n *inventory.Network) bool { return matches(n.ID, n.Name, n.Tags) })
}
