package status

import (
	"slices"
	"strings"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
)

func offReason(off string) Reason {
	if strings.HasSuffix(off, " profile") {
		return NotInProfile
	}
	return SwitchedOff
}

// switches are the settings that a group's When may read, in their on position.
var switches = []string{
	"MERAKI_EXPORTER_CLIENTS__ENABLED=true", "MERAKI_EXPORTER_CLIENTS__SIGNAL_QUALITY_ENABLED=true",
	"MERAKI_EXPORTER_COLLECTORS__COLLECT_INSIGHT=true", "MERAKI_EXPORTER_COLLECTORS__INSIGHT_APP_HEALTH_ENABLED=true",
	"MERAKI_EXPORTER_COLLECTORS__COLLECT_AP_SIGNAL_QUALITY=true", "MERAKI_EXPORTER_COLLECTORS__PORT_SERIES=all",
}

var switchOff = strings.NewReplacer("=true", "=false", "=all", "=none")

// explainOff names the settings behind "its setting is off", by trying each on the group.
func explainOff(g *group.Group, off string) string {
	if g.When == nil || !strings.Contains(off, "setting") {
		return off
	}
	var needed []string
	for i, on := range switches {
		environ := slices.Replace(slices.Clone(switches), i, i+1, switchOff.Replace(on))
		if cfg, _, err := config.Load(environ, "", config.Known{}); err == nil && !g.When(&cfg) {
			needed = append(needed, on)
		}
	}
	if len(needed) == 0 {
		return off
	}
	return "that needs " + strings.Join(needed, " and ")
}
