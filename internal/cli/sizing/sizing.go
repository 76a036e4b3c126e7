// Package sizing predicts what collecting from an organization takes: calls,
// series, memory and money. Calls and intervals come from the tick's own cost
// model and solver. It does no I/O.
package sizing

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"meraki-collector/internal/budget"
	"meraki-collector/internal/cli/exit"
	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/schedule"
)

// Window is the period that call rates are given for.
const Window = 300 * time.Second

// A Report is the prediction for one organization, once its cold start is over.
type Report struct {
	Networks int     `json:"networks"`
	Devices  int     `json:"devices"`
	Groups   []Group `json:"groups"`

	Calls        float64 `json:"calls_per_300s"`            // made
	Demand       float64 `json:"demand_per_300s"`           // wanted at the solved intervals; more than Calls if groups are deferred
	AtFloors     float64 `json:"demand_at_floors_per_300s"` // wanted with nothing stretched
	Budget       float64 `json:"budget_per_300s"`
	Target       float64 `json:"target_per_300s"` // the part of the budget that a plan may fill
	Sweep        float64 `json:"sweep_calls"`     // to poll every target of every group once
	SweepSeconds float64 `json:"sweep_seconds"`   // with the whole budget

	OverBudget bool    `json:"over_budget"`
	Excess     float64 `json:"excess_per_300s,omitzero"` // over Target, with everything stretched
	Levers     []Lever `json:"levers,omitempty"`         // if over budget, by calls saved

	Series           int      `json:"series"` // live, the collector's own included
	OwnSeries        int      `json:"own_series"`
	Families         []Family `json:"families"` // the largest first
	SamplesPerSecond float64  `json:"samples_per_second"`
	Limits           []Limit  `json:"receiver_limits"`

	Destinations []Destination `json:"destinations"`

	MaxSeries int                `json:"max_series,omitzero"` // the series budget
	LeftOut   []schedule.LeftOut `json:"left_out,omitempty"`  // for it, the most valuable first

	Lambda     Lambda  `json:"lambda"`
	Cost       Cost    `json:"monthly_cost_usd"`
	CostLevers []Lever `json:"cost_levers"` // by dollars saved
}

// A Group is one endpoint group's part of a Report.
type Group struct {
	Name     string `json:"name"`
	Priority int    `json:"priority"`
	Off      string `json:"off,omitempty"`    // why it is not collected
	FedBy    string `json:"fed_by,omitempty"` // the group whose calls and series include its own

	Sweep           float64 `json:"sweep_calls"`
	Calls           float64 `json:"calls_per_300s"`
	FloorSeconds    int     `json:"floor_seconds"`
	IntervalSeconds int     `json:"interval_seconds,omitzero"`
	Pinned          bool    `json:"pinned"`
	Stretched       bool    `json:"stretched"`
	Deferred        bool    `json:"deferred"`
	Series          int     `json:"series"`
}

// An Input is what a prediction is made from.
type Input struct {
	Config    *config.Config
	Groups    []*group.Group
	Inventory *inventory.Inventory
	Prices    Prices
	Receiver  string // one of Receivers, to price; "" goes by each receiver's URL
}

// A solution is the plan that a tick would make, and what it was made from.
type solution struct {
	schedule.Plan
	selection *schedule.Selection
	loads     []schedule.Load
	series    map[*schedule.SelectedJob]census

	fit     *schedule.SeriesBudget // to the series budget
	leftOut []schedule.LeftOut
}

func solve(in Input) solution {
	chosen := schedule.Select(in.Config, in.Groups)
	fit, leftOut := fitToBudget(chosen, in.Inventory)
	selection := chosen.Within(fit)
	loads := schedule.EstimateAll(selection, in.Inventory)
	plan := schedule.Solve(loads, schedule.Spendable(budget.Configured(in.Config)), in.Config.Scheduler)
	return solution{plan, selection, loads, censusOf(selection, in.Inventory, leftOut), fit, leftOut}
}

func (s solution) deferred(l schedule.Load) bool { return s.Groups[l.Job.ScheduledAs.Name].Deferred }

func (s solution) rate(l schedule.Load) float64 {
	return l.Rate(s.Groups[l.Job.ScheduledAs.Name].Interval())
}

// served returns the share of their demand that deferred groups get from what the others leave.
func (s solution) served() float64 {
	wanted := 0.0
	for _, l := range s.loads {
		if s.deferred(l) {
			wanted += s.rate(l)
		}
	}
	if wanted == 0 {
		return 1
	}
	return min(1, max(0, s.Budget-(s.Demand-wanted))/wanted)
}

// Estimate sizes an organization.
func Estimate(in Input) Report {
	s := solve(in)
	r := s.report(in)
	levers := tryLevers(in, s, r)
	r.CostLevers = byDollars(levers, r)
	if s.OverBudget {
		r.Levers = byCalls(levers, r)
	}
	return r
}

// EstimateWithoutLevers is Estimate at a small part of the work, for where no advice is shown.
func EstimateWithoutLevers(in Input) Report { return solve(in).report(in) }

// report describes a solution, but for its levers.
func (s solution) report(in Input) Report {
	window := Window.Seconds()
	r := Report{
		Networks: len(in.Inventory.Networks), Devices: len(in.Inventory.Devices), OverBudget: s.OverBudget,
		Demand: round(s.Demand * window), AtFloors: round(s.AtFloors * window), Budget: round(s.Budget * window), Target: round(s.Target * window),
	}
	if s.OverBudget {
		r.Excess = math.Ceil(s.excess() * window)
	}
	var total flow
	byLead := map[*group.Group]flow{}
	served := s.served()
	families := census{}
	for _, l := range s.loads {
		f := s.flowOf(l, served)
		families.add(s.series[l.Job], f.series)
		byLead[l.Job.ScheduledAs] = byLead[l.Job.ScheduledAs].plus(f)
		total = total.plus(f)
	}
	r.MaxSeries = in.Config.Cardinality.MaxSeries
	r.LeftOut = s.leftOut
	r.Families = families.largestFirst()
	own := s.ownFlow()
	total = total.plus(own)
	for _, g := range in.Groups {
		r.Groups = append(r.Groups, s.describe(g, byLead[g]))
	}

	total.calls = min(total.calls, s.Budget) // priorities 1 and 2 alone can want more
	r.Calls = round(total.calls * window)
	r.Sweep = round(total.sweep)
	r.SweepSeconds = math.Ceil(total.sweep / s.Budget)
	r.Series = int(math.Round(total.series))
	r.OwnSeries = int(own.series)
	r.SamplesPerSecond = round(total.samples)
	r.Limits = limitsFor(total)
	r.Lambda = lambdaFor(total, len(in.Inventory.Devices), budget.Configured(in.Config))
	r.Destinations = destinationsOf(in)
	r.Cost = in.Prices.cost(total, r.Lambda, r.Destinations)
	return r
}

func (s solution) describe(g *group.Group, f flow) Group {
	row := Group{
		Name: g.Name, Priority: int(g.Priority), Off: s.selection.Off[g.Name].Explain(g), FloorSeconds: int(g.Floor.Seconds()),
		Sweep: round(f.sweep), Calls: round(f.calls * Window.Seconds()), Series: int(math.Round(f.series)),
		Pinned: s.selection.Config.Scheduler.Pins[g.Name] > 0,
	}
	for _, l := range s.loads {
		j := l.Job
		if j.ScheduledAs != g && !slices.Contains(j.EnabledGroups, g) {
			continue
		}
		if j.ScheduledAs != g && f.sweep == 0 && l.EachInterval+l.Daily > 0 {
			row.FedBy = j.ScheduledAs.Name
		}
		seconds := int(s.Interval(j).Seconds())
		row.IntervalSeconds = min(seconds, cmp.Or(row.IntervalSeconds, seconds))
		row.Deferred = row.Deferred || s.deferred(l)
		row.Stretched = row.Stretched || s.Groups[j.ScheduledAs.Name].Interval() > j.ScheduledAs.Floor && s.selection.Config.Scheduler.Pins[j.ScheduledAs.Name] == 0
	}
	return row
}

// priority1LeftOut reports whether the series budget is too small even for priority 1.
func (r Report) priority1LeftOut() bool { return len(r.LeftOut) > 0 && r.LeftOut[0].Priority1 }

// CheckBudgets returns an error if priority 1 is left out for the series budget, or if the
// plan is over the API budget and the user has not accepted that by naming a profile.
func (r Report) CheckBudgets(cfg *config.Config) error {
	if r.priority1LeftOut() {
		return exit.Incomplete(fmt.Errorf("priority 1 does not fit in %d series, so %s would be left out: "+
			"raise MERAKI_EXPORTER_CARDINALITY__MAX_SERIES or filter networks", r.MaxSeries, r.LeftOut[0].Family))
	}
	if r.OverBudget && cfg.Collectors.Profile == "" {
		return exit.Incomplete(fmt.Errorf("the plan is over budget by %.0f calls per 300 s: "+
			"collect less, or set MERAKI_EXPORTER_COLLECTORS__PROFILE to accept deferred groups", r.Excess))
	}
	return nil
}

func round(v float64) float64 { return math.Round(v*100) / 100 }
