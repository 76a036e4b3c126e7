// Package sizing predicts what collecting from an organization takes: calls,
// series, memory and money. Calls and intervals come from the tick's own cost
// model and solver. It does no I/O.
package sizing

import (
	"math"
	"time"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
)

// Window is the period that call rates are given for.
const Window = 300 * time.Second

// An Input is what a prediction is made from.
type Input struct {
	Config    *config.Config
	Groups    []*group.Group
	Inventory *inventory.Inventory
	Prices    Prices
	Receiver  string // one of Receivers, to price; "" goes by each receiver's URL
}

// Estimate sizes an organization, and ranks the changes of settings that would save money or calls.
func Estimate(in Input) Report {
	solved := solve(in)
	report := solved.report(in)
	levers := tryLevers(in, solved, report)
	report.CostLevers = rank(levers, report.Cost.Total, func(l Lever) float64 { return l.Dollars })
	if report.OverBudget {
		report.Levers = rank(levers, report.Excess, func(l Lever) float64 { return l.Calls })
	}
	return report
}

// EstimateWithoutLevers is Estimate without the ranked changes, which take most of its time.
func EstimateWithoutLevers(in Input) Report { return solve(in).report(in) }

// round rounds to two decimal places.
func round(v float64) float64 { return math.Round(v*100) / 100 }
