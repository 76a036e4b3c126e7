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

// settingsWithoutEffect returns a notice for each setting that the other settings leave without effect.
func settingsWithoutEffect(cfg *config.Config) []string {
	selection := schedule.Select(cfg, groups.All())
	isOn := func(g *group.Group) bool { return selection.Off[g.Name] == "" }
	askedFor := groupsAskedFor(cfg)
	var notices []string
	for _, name := range slices.Sorted(maps.Keys(cfg.Given)) {
		given := cfg.Given[name]
		// Example files spell out the defaults, which ask for nothing.
		if config.SameMeaning(name, given.Value.Reveal(), "") {
			continue
		}
		why := whyUnused(cfg, name)
		if asked := askedFor[name]; len(asked) > 0 && !slices.ContainsFunc(asked, isOn) {
			why = whyOff(selection, asked[0])
		}
		if why != "" {
			notices = append(notices, given.Variable+" has no effect: "+why)
		}
	}
	for _, g := range groups.All() {
		if cfg.Scheduler.Pins[g.Name] > 0 && !isOn(g) && !schedulesAJob(selection, g) {
			notices = append(notices, "a pinned interval has no effect: "+whyOff(selection, g))
		}
	}
	return append(notices, includedAndExcluded(cfg.NetworkFilter)...)
}

// schedulesAJob reports whether some job runs at a group's interval. That can be so for a group that is off, if another needs it.
func schedulesAJob(selection *schedule.Selection, g *group.Group) bool {
	return slices.ContainsFunc(selection.Jobs, func(job *schedule.SelectedJob) bool { return job.ScheduledAs == g })
}

func whyOff(selection *schedule.Selection, g *group.Group) string {
	return fmt.Sprintf("%s is not collected (%s)", g.Name, status.ExplainOff(g, selection.Off[g.Name]))
}

// groupsAskedFor returns, by setting, the groups that it turns on or narrows.
func groupsAskedFor(cfg *config.Config) map[string][]*group.Group {
	switchedOn := map[string]bool{
		"CLIENTS__ENABLED":                cfg.Clients.Enabled,
		"CLIENTS__SIGNAL_QUALITY_ENABLED": cfg.Clients.SignalQuality,
		"COLLECTORS__COLLECT_INSIGHT":     cfg.Collectors.Insight,
		"COLLECTORS__PORT_SERIES":         cfg.Collectors.PortSeries != "none",
	}
	askedFor := map[string][]*group.Group{}
	for _, g := range groups.All() {
		for _, needed := range status.SwitchesOf(g) {
			if switchedOn[needed.Setting] {
				askedFor[needed.Setting] = append(askedFor[needed.Setting], g)
			}
			if needed.Setting == "COLLECTORS__COLLECT_AP_SIGNAL_QUALITY" {
				askedFor["COLLECTORS__AP_SIGNAL_QUALITY_TAGS"] = []*group.Group{g}
			}
		}
	}
	return askedFor
}

// forEveryReceiver are the remote-write settings that every receiver uses.
var forEveryReceiver = []string{"JOB", "INSTANCE", "LABELS", "RESEND_SECONDS", "OUTBOX_MAX_AGE_SECONDS"}

// whyUnused says what a setting needs if it belongs to a feature that is not in use, and is otherwise "".
func whyUnused(cfg *config.Config, setting string) string {
	section, leaf, _ := strings.Cut(setting, "__")
	switch {
	case section == "CLIENTS" && !cfg.Clients.Enabled:
		return "it needs MERAKI_EXPORTER_CLIENTS__ENABLED=true"
	case section == "EVENTS" && !cfg.Events.On():
		return "events go nowhere without MERAKI_EXPORTER_EVENTS__STDOUT=true or an OTLP receiver"
	case section == "OTLP" && cfg.OTLP.URL == "" && cfg.Events.OTLP.URL == "":
		return "it needs MERAKI_EXPORTER_OTLP__ENDPOINT"
	case section == "REMOTE_WRITE" && cfg.RemoteWrite.URL == "" && !slices.Contains(forEveryReceiver, leaf):
		return "it needs MERAKI_EXPORTER_REMOTE_WRITE__URL"
	case setting == "EGRESS__REQUESTS_PER_SECOND" && cfg.Egress.Group == "":
		return "it needs MERAKI_EXPORTER_EGRESS__GROUP"
	}
	return ""
}

// includedAndExcluded returns a notice for each entry that the filter both includes and excludes.
func includedAndExcluded(filter config.NetworkFilter) []string {
	const notice = "%q in MERAKI_EXPORTER_NETWORK_FILTER__INCLUDE_%[2]s has no effect: it is in EXCLUDE_%[2]s too"
	var notices []string
	compare := func(kind string, included, excluded []string) {
		for _, entry := range included {
			if slices.Contains(excluded, entry) {
				notices = append(notices, fmt.Sprintf(notice, entry, kind))
			}
		}
	}
	compare("NAMES", filter.IncludeNames, filter.ExcludeNames)
	compare("IDS", filter.IncludeIDs, filter.ExcludeIDs)
	compare("TAGS", filter.IncludeTags, filter.ExcludeTags)
	return notices
}
