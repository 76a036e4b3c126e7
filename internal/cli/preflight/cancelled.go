package preflight

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"meraki-collector/internal/cli/status"
	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/groups"
	"meraki-collector/internal/schedule"
)

// Cancelled returns a notice for each setting that the other settings leave without effect.
func Cancelled(cfg *config.Config) []string {
	selection := schedule.Select(cfg, groups.All())
	askedFor := groupsAskedFor(cfg)
	var notices []string
	for _, name := range slices.Sorted(maps.Keys(cfg.Given)) {
		given := cfg.Given[name]
		// Example files spell out the defaults, which ask for nothing.
		if config.SameMeaning(name, given.Value.Reveal(), "") {
			continue
		}
		why := whyUnused(cfg, name)
		if asked := askedFor[name]; len(asked) > 0 && !slices.ContainsFunc(asked, func(g *group.Group) bool { return selection.Off[g.Name] == "" }) {
			why = whyOff(selection, asked[0])
		}
		if why != "" {
			notices = append(notices, given.Variable+" has no effect: "+why)
		}
	}
	for _, g := range groups.All() {
		if cfg.Scheduler.Pins[g.Name] > 0 && !runs(selection, g) {
			notices = append(notices, "a pinned interval has no effect: "+whyOff(selection, g))
		}
	}
	return append(notices, includedAndExcluded(cfg.NetworkFilter)...)
}

// runs is also true of a group that is off but polled for another's sake.
func runs(selection *schedule.Selection, g *group.Group) bool {
	return selection.Off[g.Name] == "" || slices.ContainsFunc(selection.Jobs, func(j *schedule.SelectedJob) bool { return j.ScheduledAs == g })
}

func whyOff(selection *schedule.Selection, g *group.Group) string {
	return fmt.Sprintf("%s is not collected (%s)", g.Name, status.ExplainOff(g, selection.Off[g.Name]))
}

// groupsAskedFor returns, by setting, the groups that it turns on or narrows.
func groupsAskedFor(cfg *config.Config) map[string][]*group.Group {
	isOn := map[string]bool{
		"CLIENTS__ENABLED":                cfg.Clients.Enabled,
		"CLIENTS__SIGNAL_QUALITY_ENABLED": cfg.Clients.SignalQuality,
		"COLLECTORS__COLLECT_INSIGHT":     cfg.Collectors.Insight,
		"COLLECTORS__PORT_SERIES":         cfg.Collectors.PortSeries != "none",
	}
	askedFor := map[string][]*group.Group{}
	for _, g := range groups.All() {
		for _, s := range status.SwitchesOf(g) {
			if isOn[s.Setting] {
				askedFor[s.Setting] = append(askedFor[s.Setting], g)
			}
			if s.Setting == "COLLECTORS__COLLECT_AP_SIGNAL_QUALITY" {
				askedFor["COLLECTORS__AP_SIGNAL_QUALITY_TAGS"] = []*group.Group{g}
			}
		}
	}
	return askedFor
}

// alsoForOTLP are the remote-write settings that every receiver uses.
var alsoForOTLP = []string{"JOB", "INSTANCE", "LABELS", "RESEND_SECONDS", "OUTBOX_MAX_AGE_SECONDS"}

// whyUnused covers the settings of a part that is not in use.
func whyUnused(cfg *config.Config, setting string) string {
	section, leaf, _ := strings.Cut(setting, "__")
	switch {
	case section == "CLIENTS" && !cfg.Clients.Enabled:
		return "it needs MERAKI_EXPORTER_CLIENTS__ENABLED=true"
	case section == "EVENTS" && !cfg.Events.On():
		return "events go nowhere without MERAKI_EXPORTER_EVENTS__STDOUT=true or an OTLP receiver"
	case section == "OTLP" && cfg.OTLP.URL == "" && cfg.Events.OTLP.URL == "":
		return "it needs MERAKI_EXPORTER_OTLP__ENDPOINT"
	case section == "REMOTE_WRITE" && cfg.RemoteWrite.URL == "" && !slices.Contains(alsoForOTLP, leaf):
		return "it needs MERAKI_EXPORTER_REMOTE_WRITE__URL"
	case setting == "EGRESS__REQUESTS_PER_SECOND" && cfg.Egress.Group == "":
		return "it needs MERAKI_EXPORTER_EGRESS__GROUP"
	}
	return ""
}

func includedAndExcluded(f config.NetworkFilter) []string {
	var notices []string
	for _, lists := range []struct {
		kind               string
		included, excluded []string
	}{{"NAMES", f.IncludeNames, f.ExcludeNames}, {"IDS", f.IncludeIDs, f.ExcludeIDs}, {"TAGS", f.IncludeTags, f.ExcludeTags}} {
		for _, entry := range lists.included {
			if slices.Contains(lists.excluded, entry) {
				notices = append(notices, fmt.Sprintf("%q in MERAKI_EXPORTER_NETWORK_FILTER__INCLUDE_%[2]s has no effect: it is in EXCLUDE_%[2]s too", entry, lists.kind))
			}
		}
	}
	return notices
}
