package status

import (
	"slices"
	"strings"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/schedule"
)

func offReason(off schedule.OffReason) Reason {
	if off.Profile() != "" {
		return NotInProfile
	}
	return SwitchedOff
}

// A Switch is a setting that a group's When may read.
type Switch struct {
	Setting string // without the prefix
	on, off string
	orElse  string // another way to have it on
}

var switches = []Switch{
	{"CLIENTS__ENABLED", "true", "false", ""},
	{"CLIENTS__SIGNAL_QUALITY_ENABLED", "true", "false", ""},
	{"COLLECTORS__COLLECT_INSIGHT", "true", "false", ""},
	{"COLLECTORS__INSIGHT_APP_HEALTH_ENABLED", "true", "false", ""},
	{"COLLECTORS__COLLECT_AP_SIGNAL_QUALITY", "true", "false", ""},
	{"COLLECTORS__PORT_SERIES", "all", "none", ""},
	{"EVENTS__STDOUT", "true", "false", ", or an OTLP receiver for events"},
}

func (s Switch) variable(value string) string { return config.Variable(s.Setting) + "=" + value }

// SwitchesOf returns the switches that a group needs, found by turning each off in turn.
func SwitchesOf(g *group.Group) []Switch {
	if g.When == nil {
		return nil
	}
	var allOn []string
	for _, s := range switches {
		allOn = append(allOn, s.variable(s.on))
	}
	var needed []Switch
	for _, s := range switches {
		cfg, _, err := config.Load(append(slices.Clip(allOn), s.variable(s.off)), "", config.Known{})
		if err == nil && !g.When(&cfg) {
			needed = append(needed, s)
		}
	}
	return needed
}

// ExplainOff puts a reason into words, and names the switches if it is one of those.
func ExplainOff(g *group.Group, off schedule.OffReason) string {
	var needed []string
	if off == schedule.SwitchOff {
		for _, s := range SwitchesOf(g) {
			needed = append(needed, s.variable(s.on)+s.orElse)
		}
	}
	if len(needed) == 0 {
		return off.Explain(g)
	}
	return "that needs " + strings.Join(needed, " and ")
}
