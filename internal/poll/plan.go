package poll

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"

	"meraki-collector/internal/budget"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/schedule"
)

// replan solves the plan again if what it was solved for has moved, and reports
// whether it did. Solving on every tick would keep shifting the due times.
func (w *workList) replan() bool {
	l := w.ledger
	cfg := w.setup.Config
	if w.inventory() == nil && l.Plan.Groups != nil {
		return false
	}
	loads := make([]schedule.Load, len(w.jobs))
	settings := fmt.Append(nil, cfg.Scheduler, budget.Configured(cfg))
	for i, j := range w.jobs {
		loads[i] = w.loadOf(j)
		settings = append(settings, j.Name...)
	}
	solved := ledger.PlanInputs{At: w.scheduler.Now, SettingsDigest: crc32.ChecksumIEEE(settings)}
	spendable := schedule.Spendable(w.setup.Session.Bucket.Read().Limits)
	age := solved.At.Sub(l.PlanInputs.At)
	if solved.SettingsDigest == l.PlanInputs.SettingsDigest && age.Abs() < cfg.Scheduler.ResolveInterval && w.planFits(loads, spendable) {
		return false
	}

	wasOver := l.Plan.OverBudget
	if solved.SettingsDigest == l.PlanInputs.SettingsDigest {
		l.Plan = l.Plan.Revise(loads, spendable, cfg.Scheduler)
	} else {
		l.Plan = schedule.Solve(loads, spendable, cfg.Scheduler)
	}
	l.PlanInputs = solved
	if l.Plan.OverBudget && w.inventory() != nil && (!wasOver || age >= cfg.Scheduler.ResolveInterval) {
		w.warnOverBudget(spendable)
	}
	return true
}

func (w *workList) loadOf(j *activeJob) schedule.Load {
	switch {
	case j.blocked && w.inventory() != nil && len(w.ledger.Entries(j.Name)) == 0:
		return w.estimate(j)
	case j.workload != nil:
		return j.workload.Load
	}
	return schedule.Load{Job: j.SelectedJob}
}

// An estimateKey is all that a job's estimate depends on.
type estimateKey struct {
	job       *schedule.SelectedJob
	inventory *inventory.Inventory
	changeLog bool
}

// estimate is kept, as it lists the job's targets and is asked for each time that another job finishes.
func (w *workList) estimate(j *activeJob) schedule.Load {
	key := estimateKey{j.SelectedJob, w.inventory(), w.scheduler.ChangeLogReadable()}
	if j.estimated != key {
		j.estimated = key
		j.estimate = schedule.Estimate(j.SelectedJob, w.scheduler.View, key.changeLog)
	}
	return j.estimate
}

// planFits reports whether the budget and the demand are still near those that the plan was solved for.
func (w *workList) planFits(loads []schedule.Load, spendable float64) bool {
	plan := w.ledger.Plan
	cfg := w.setup.Config
	full := schedule.Spendable(budget.Configured(cfg))
	backAtFull := spendable >= full && plan.Budget != full
	budgetMoved := math.Abs(spendable-plan.Budget) > cfg.Scheduler.AIMDHysteresis*plan.Budget
	demandMoved := math.Abs(schedule.AtFloors(loads, cfg.Scheduler)-plan.AtFloors) > schedule.DemandDrift*plan.AtFloors
	return !backAtFull && !budgetMoved && !demandMoved
}

func (w *workList) warnOverBudget(spendable float64) {
	plan := w.ledger.Plan
	attributes := []any{"demand_at_floors_rps", round(plan.AtFloors), "demand_rps", round(plan.Demand), "target_rps", round(plan.Target)}
	if w.setup.Config.Collectors.Profile == "" {
		profile := schedule.ProfileThatFits(w.scheduler.View, w.setup.Groups, spendable)
		attributes = append(attributes, "profile_that_fits", cmp.Or(profile, "none"))
	}
	w.setup.Log.Warn("the plan is over budget even when stretched, so the least important groups are deferred; `meraki-collector plan` ranks the levers", attributes...)
}

func round(v float64) float64 { return math.Round(v*1000) / 1000 }
