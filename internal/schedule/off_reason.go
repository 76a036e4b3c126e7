package schedule

import (
	"fmt"
	"slices"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
)

// An OffReason says why a group is not collected, and is empty if it is. Its values are kept in state.
type OffReason string

// The reasons.
const (
	CollectorDisabled   OffReason = "collector"
	GroupDisabled       OffReason = "group"
	SwitchOff           OffReason = "switch" // one that the group's When reads
	OutsideAvailability OffReason = "availability"
	OutsideStandard     OffReason = "standard"
	AllLeftOut          OffReason = "families" // none of them is wanted
)

// Profile returns the profile that leaves the group out, or "" if that is not the reason.
func (r OffReason) Profile() string {
	return map[OffReason]string{OutsideAvailability: "availability", OutsideStandard: "standard"}[r]
}

// Explain puts the reason into words, as a clause about the group.
func (r OffReason) Explain(g *group.Group) string {
	switch r {
	case CollectorDisabled:
		return fmt.Sprintf("the %s collector is disabled", g.Collector.Name)
	case GroupDisabled:
		return "MERAKI_EXPORTER_COLLECTORS__DISABLE_COLLECTORS names it"
	case SwitchOff:
		return "its setting is off"
	case OutsideAvailability, OutsideStandard:
		return fmt.Sprintf("it is not in the %s profile", r.Profile())
	case AllLeftOut:
		return "all of its metrics are left out"
	}
	return string(r)
}

func whyOff(cfg *config.Config, g *group.Group) OffReason {
	switch {
	case g.Collector == group.Shared:
	case !slices.Contains(cfg.Collectors.Enabled, g.Collector.Name):
		return CollectorDisabled
	case slices.Contains(cfg.Collectors.DisabledGroups, g.Name):
		return GroupDisabled
	case g.When != nil && !g.When(cfg):
		return SwitchOff
	case cfg.Collectors.Profile == "availability" && g.Priority > group.Availability:
		return OutsideAvailability
	case cfg.Collectors.Profile == "standard" && g.Priority > group.Performance:
		return OutsideStandard
	}
	return ""
}
