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

// A Lever is one change that brings an over-budget plan closer to fitting.
type Lever struct {
	Setting string  `json:"setting"`
	Effect  string  `json:"effect"`
	Saves   float64 `json:"calls_saved_per_300s"` // or, for a larger budget, gained
	Fits    bool    `json:"fits"`                 // it is enough by itself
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

func rankLevers(in Input, now solution, groups []Group) []Lever {
	const worthListing = 0.02 // of the excess
	var levers []Lever
	before := now.excess()
	for _, c := range slices.Concat(fixedChanges, collectorChanges(in.Config), pinChanges(groups)) {
		changed, cfg := in, *in.Config
		changed.Config = &cfg
		c.apply(&changed)
		s := solve(changed)
		if saves := before - s.excess(); saves > worthListing*before {
			levers = append(levers, Lever{"MERAKI_EXPORTER_" + c.setting, c.effect, round(saves * Window.Seconds()), !s.OverBudget})
		}
	}
	slices.SortStableFunc(levers, func(a, b Lever) int { return cmp.Compare(b.Saves, a.Saves) })
	return levers
}

var fixedChanges = []change{
	{"COLLECTORS__PROFILE=availability", "only priority 1", func(in *Input) { in.Config.Collectors.Profile = "availability" }},
	{"COLLECTORS__PROFILE=standard", "no configuration groups", func(in *Input) { in.Config.Collectors.Profile = "standard" }},
	{"COLLECTORS__PORT_SERIES=none", "no series for each switch port", func(in *Input) { in.Config.Collectors.PortSeries = "none" }},
	{"COLLECTORS__COLLECT_AP_SIGNAL_QUALITY=false", "no RSSI or SNR of access points", func(in *Input) { in.Config.Collectors.APSignalQuality = false }},
	{"COLLECTORS__INSIGHT_APP_HEALTH_ENABLED=false", "no application health", func(in *Input) { in.Config.Collectors.InsightAppHealth = false }},
	{"CLIENTS__SIGNAL_QUALITY_ENABLED=false", "no RSSI or SNR of clients", func(in *Input) { in.Config.Clients.SignalQuality = false }},
	{"API__MS_PORT_STATUS_USE_ORG_ENDPOINT=true", "port status in batches", func(in *Input) { in.Config.API.PortStatusUseOrgEndpoint = true }},
	{"API__RATE_LIMIT_SHARED_FRACTION=1", "nothing left for other API users", func(in *Input) { in.Config.API.SharedFraction = 1 }},
	{"SCHEDULER__MODE=adaptive", "intervals may stretch", func(in *Input) { in.Config.Scheduler.Mode = "adaptive" }},
	{"SCHEDULER__MAX_STRETCH_FACTOR=12", "older values in fast groups", func(in *Input) { in.Config.Scheduler.MaxStretchFactor = 12 }},
	{"SCHEDULER__MAX_INTERVAL_SECONDS=14400", "older values in slow groups", func(in *Input) { in.Config.Scheduler.MaxInterval = 4 * time.Hour }},
	{"NETWORK_FILTER__*", "if it left out half the networks", halveNetworks},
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
	in.Config.NetworkFilter, in.Inventory = kept, inventory.New(in.Inventory.Org, networks, devices, kept)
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
		pin := min(slower*time.Duration(g.IntervalSeconds)*time.Second, schedule.Sweep)
		setting := fmt.Sprintf("SCHEDULER__GROUP_INTERVAL_OVERRIDES=%s=%.0f", g.Name, pin.Seconds())
		changes = append(changes, change{setting, "older values in that group", func(in *Input) {
			pins := map[string]time.Duration{}
			maps.Copy(pins, in.Config.Scheduler.Pins)
			pins[g.Name], in.Config.Scheduler.Pins = pin, pins
		}})
	}
	return changes
}
