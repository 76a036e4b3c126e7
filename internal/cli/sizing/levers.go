package sizing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"meraki-collector/internal/config"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/schedule"
)

// A Lever is one change of the settings, and what it saves.
type Lever struct {
	Setting string  `json:"setting"`
	Effect  string  `json:"effect"`
	Calls   float64 `json:"calls_saved_per_300s"` // or, for a larger budget, gained
	Fits    bool    `json:"fits"`                 // with it alone, the plan is within the API budget
	Series  int     `json:"series_saved"`
	Dollars float64 `json:"usd_saved_per_month"`
}

// A change edits a copy of the input. It must replace, not edit, the maps and slices in it.
type change struct {
	setting, effect string
	apply           func(*Input)
}

// excess returns how far the demand is over the target with everything stretched.
// Savings are measured there, since a plan with room to spare spends it again.
func (s solution) excess() float64 {
	return schedule.Solve(s.loads, 0, s.selection.Config.Scheduler).Demand - s.Target
}

// tryLevers sizes the organization again under each change.
func tryLevers(in Input, now solution, before Report) []Lever {
	var levers []Lever
	excess := now.excess()
	for _, c := range slices.Concat(fixedChanges, collectorChanges(in.Config), pinChanges(before.Groups), seriesChanges(before)) {
		changed := in
		cfg := *in.Config
		changed.Config = &cfg
		c.apply(&changed)
		s := solve(changed)
		after := s.report(changed)
		if after.priority1LeftOut() && !before.priority1LeftOut() {
			continue
		}
		lever := Lever{
			Setting: "MERAKI_EXPORTER_" + c.setting, Effect: c.effect, Fits: !s.OverBudget,
			Calls: round(before.Calls - after.Calls), Series: before.Series - after.Series, Dollars: round(before.Cost.Total - after.Cost.Total),
		}
		if now.OverBudget {
			lever.Calls = round((excess - s.excess()) * Window.Seconds())
		}
		levers = append(levers, lever)
	}
	return levers
}

// ranked returns the levers that save a noticeable part of some whole, the best first.
func ranked(levers []Lever, whole float64, saving func(Lever) float64) []Lever {
	const worthListing = 0.02
	levers = slices.DeleteFunc(slices.Clone(levers), func(l Lever) bool { return saving(l) <= worthListing*whole })
	slices.SortStableFunc(levers, func(a, b Lever) int { return cmp.Compare(saving(b), saving(a)) })
	return levers
}

func byCalls(levers []Lever, r Report) []Lever {
	return ranked(levers, r.Excess, func(l Lever) float64 { return l.Calls })
}

func byDollars(levers []Lever, r Report) []Lever {
	return ranked(levers, r.Cost.Total, func(l Lever) float64 { return l.Dollars })
}

var fixedChanges = []change{
	{"COLLECTORS__PROFILE=availability", "only priority 1", func(in *Input) { in.Config.Collectors.Profile = "availability" }},
	{"COLLECTORS__PROFILE=standard", "no configuration groups", func(in *Input) { in.Config.Collectors.Profile = "standard" }},
	{"COLLECTORS__PORT_SERIES=none", "no series for each switch port", func(in *Input) { in.Config.Collectors.PortSeries = "none" }},
	{"COLLECTORS__PORT_SERIES=uplinks", "of other ports, only status and name", narrowPorts("uplinks", "all", "connected")},
	{"COLLECTORS__PORT_SERIES=connected", "of unplugged ports, only status and name", narrowPorts("connected", "all")},
	{"CARDINALITY__SERIES=lean", "no series that follow from others", func(in *Input) { in.Config.Cardinality.Series = "lean" }},
	{"COLLECTORS__COLLECT_AP_SIGNAL_QUALITY=false", "no RSSI or SNR of access points", func(in *Input) { in.Config.Collectors.APSignalQuality = false }},
	{"COLLECTORS__INSIGHT_APP_HEALTH_ENABLED=false", "no application health", func(in *Input) { in.Config.Collectors.InsightAppHealth = false }},
	{"CLIENTS__SIGNAL_QUALITY_ENABLED=false", "no RSSI or SNR of clients", func(in *Input) { in.Config.Clients.SignalQuality = false }},
	{"API__MS_PORT_STATUS_USE_ORG_ENDPOINT=true", "port status in batches", func(in *Input) { in.Config.API.PortStatusUseOrgEndpoint = true }},
	{"API__RATE_LIMIT_SHARED_FRACTION=1", "nothing left for other API users", func(in *Input) { in.Config.API.SharedFraction = 1 }},
	{"SCHEDULER__MODE=adaptive", "intervals may stretch", func(in *Input) { in.Config.Scheduler.Mode = "adaptive" }},
	{"SCHEDULER__MAX_STRETCH_FACTOR=12", "older values in fast groups", func(in *Input) {
		in.Config.Scheduler.MaxStretchFactor = 12
		in.Config.Scheduler.MaxStretchFactorSet = true
	}},
	{"SCHEDULER__MAX_INTERVAL_SECONDS=14400", "older values in slow groups", func(in *Input) {
		in.Config.Scheduler.MaxInterval = 4 * time.Hour
		in.Config.Scheduler.MaxIntervalSet = true
	}},
	{"SCHEDULER__MAX_*", "if unset: up to 4 hours where nothing is lost", unsetStretchLimits},
	{"NETWORK_FILTER__*", "if it left out half the networks", halveNetworks},
}

func unsetStretchLimits(in *Input) {
	s := &in.Config.Scheduler
	defaults := config.Default().Scheduler
	s.MaxStretchFactor = defaults.MaxStretchFactor
	s.MaxStretchFactorSet = false
	s.MaxInterval = defaults.MaxInterval
	s.MaxIntervalSet = false
}

// narrowPorts changes the setting only from a wider value.
func narrowPorts(to string, from ...string) func(*Input) {
	return func(in *Input) {
		if slices.Contains(from, in.Config.Collectors.PortSeries) {
			in.Config.Collectors.PortSeries = to
		}
	}
}

// seriesChanges sets each series budget that a known receiver calls for, and leaves
// out each of the groups, and each of the families, with the most series.
func seriesChanges(r Report) []change {
	const largest = 3
	var changes []change
	for _, budget := range []int{mimirSeries, grafanaFreeSeries} {
		if r.Series > budget {
			changes = append(changes, change{fmt.Sprint("CARDINALITY__MAX_SERIES=", budget), "the least valuable families go", func(in *Input) {
				in.Config.Cardinality.MaxSeries = budget
			}})
		}
	}
	groups := slices.DeleteFunc(slices.Clone(r.Groups), func(g Group) bool { return g.Priority == 1 })
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Compare(b.Series, a.Series) })
	for _, g := range groups[:min(largest, len(groups))] {
		changes = append(changes, change{"COLLECTORS__DISABLE_COLLECTORS=" + g.Name, "none of that group", func(in *Input) {
			c := &in.Config.Collectors
			c.DisabledGroups = append(slices.Clone(c.DisabledGroups), g.Name)
		}})
	}
	families := slices.DeleteFunc(slices.Clone(r.Families), func(f Family) bool {
		return !slices.ContainsFunc(groups, func(g Group) bool { return g.Name == f.Group })
	})
	for _, f := range families[:min(largest, len(families))] {
		changes = append(changes, change{"CARDINALITY__DISABLED_METRICS=" + f.Name, "none of that family", func(in *Input) {
			c := &in.Config.Cardinality
			c.DisabledMetrics = append(slices.Clone(c.DisabledMetrics), f.Name)
		}})
	}
	return changes
}

func halveNetworks(in *Input) {
	var kept config.NetworkFilter
	for pair := range slices.Chunk(in.Inventory.Networks, 2) {
		kept.IncludeIDs = append(kept.IncludeIDs, pair[0].ID)
	}
	var networks []inventory.Network
	for _, n := range in.Inventory.AllNetworks {
		networks = append(networks, inventory.Network{ID: n.ID, Products: n.Products, Bound: n.Bound})
	}
	var devices []inventory.Device
	for _, d := range in.Inventory.AllDevices {
		devices = append(devices, *d)
	}
	in.Config.NetworkFilter = kept
	in.Inventory = inventory.New(in.Inventory.Org, networks, devices, kept)
}

func collectorChanges(cfg *config.Config) []change {
	var changes []change
	for i, name := range cfg.Collectors.Enabled {
		changes = append(changes, change{"COLLECTORS__DISABLE_COLLECTORS=" + name, "none of its groups", func(in *Input) {
			in.Config.Collectors.Enabled = slices.Delete(slices.Clone(cfg.Collectors.Enabled), i, i+1)
		}})
	}
	return changes
}

// pinChanges slows each of the costliest groups to a quarter of its rate.
func pinChanges(groups []Group) []change {
	const costliest, slower = 3, 4
	groups = slices.DeleteFunc(slices.Clone(groups), func(g Group) bool { return g.Sweep == 0 || g.Priority == 1 })
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Compare(b.Calls, a.Calls) })
	var changes []change
	for _, g := range groups[:min(costliest, len(groups))] {
		pin := min(slower*time.Duration(g.IntervalSeconds)*time.Second, schedule.RecheckPeriod)
		setting := fmt.Sprintf("SCHEDULER__GROUP_INTERVAL_OVERRIDES=%s=%.0f", g.Name, pin.Seconds())
		changes = append(changes, change{setting, "older values in that group", func(in *Input) {
			pins := map[string]time.Duration{}
			maps.Copy(pins, in.Config.Scheduler.Pins)
			pins[g.Name], in.Config.Scheduler.Pins = pin, pins
		}})
	}
	return changes
}
