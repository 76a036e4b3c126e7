package status

import (
	"slices"
	"strings"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/schedule"
)

// A Switch is a setting that a group's When may read.
type Switch struct {
	Setting string // without the prefix
	on      string
	off     string
	orElse  string // another way to switch it on, as the end of a sentence
}

var switches = []Switch{
	{Setting: "CLIENTS__ENABLED", on: "true", off: "false"},
	{Setting: "CLIENTS__SIGNAL_QUALITY_ENABLED", on: "true", off: "false"},
	{Setting: "COLLECTORS__COLLECT_INSIGHT", on: "true", off: "false"},
	{Setting: "COLLECTORS__INSIGHT_APP_HEALTH_ENABLED", on: "true", off: "false"},
	{Setting: "COLLECTORS__COLLECT_AP_SIGNAL_QUALITY", on: "true", off: "false"},
	{Setting: "COLLECTORS__PORT_SERIES", on: "all", off: "none"},
	{Setting: "EVENTS__STDOUT", on: "true", off: "false", orElse: ", or an OTLP receiver for events"},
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
		environ := append(slices.Clone(allOn), s.variable(s.off)) // the later of two values wins
		cfg, _, err := config.Load(environ, "", config.Known{})
		if err == nil && !g.When(&cfg) {
			needed = append(needed, s)
		}
	}
	return needed
}

// ExplainOff says why a group is off. If a switch is the reason, it names the settings that would turn the group on.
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
