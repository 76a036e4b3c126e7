package sizing

import (
	"cmp"
	"slices"

	"meraki-collector/internal/config"
)

// A Lever is one change of the settings, and what it saves.
type Lever struct {
	Setting string  `json:"setting"`
	Effect  string  `json:"effect"`
	Calls   float64 `json:"calls_saved_per_300s"` // saved or, for a larger budget, gained
	Fits    bool    `json:"fits"`                 // with it alone, the plan is within the API budget
	Series  int     `json:"series_saved"`
	Dollars float64 `json:"usd_saved_per_month"`
}

// tryLevers sizes the organization again under each change.
func tryLevers(in Input, current solution, before Report) []Lever {
	changes := slices.Concat(
		fixedChanges,
		collectorChanges(in.Config),
		pinChanges(before.Groups),
		seriesBudgetChanges(before),
		largestGroupChanges(before),
		largestFamilyChanges(before),
	)
	var levers []Lever
	excessBefore := current.excess()
	for _, change := range changes {
		changed := change.appliedTo(in)
		solved := solve(changed)
		after := solved.report(changed)
		if after.priority1LeftOut() && !before.priority1LeftOut() {
			continue
		}
		lever := Lever{
			Setting: config.Variable(change.setting),
			Effect:  change.effect,
			Calls:   round(before.Calls - after.Calls),
			Fits:    !after.OverBudget,
			Series:  before.Series - after.Series,
			Dollars: round(before.Cost.Total - after.Cost.Total),
		}
		// Over budget, the calls that are made stay at the budget, so the saving shows only in the demand.
		if before.OverBudget {
			lever.Calls = perWindow(excessBefore - solved.excess())
		}
		levers = append(levers, lever)
	}
	return levers
}

// rank returns the levers that save a noticeable part of some whole, the best first.
func rank(levers []Lever, whole float64, saving func(Lever) float64) []Lever {
	const noticeable = 0.02
	ranked := slices.DeleteFunc(slices.Clone(levers), func(l Lever) bool { return saving(l) <= noticeable*whole })
	slices.SortStableFunc(ranked, func(a, b Lever) int { return cmp.Compare(saving(b), saving(a)) })
	return ranked
}
