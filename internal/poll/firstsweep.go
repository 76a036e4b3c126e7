package poll

import (
	"meraki-collector/internal/group"
	"meraki-collector/internal/schedule"
)

// updatePlan keeps the plan up to date, and stretched while a first sweep needs the room.
// It reports whether the plan was solved again.
func (w *workList) updatePlan() bool {
	replanned := w.replan()
	if w.setup.Once || w.inventory() == nil {
		return replanned
	}
	l := w.ledger
	sweep := &w.ledger.FirstSweep
	now := w.scheduler.Now
	needsNewPlan := sweep.Follow(w.firstCalls(), l.Plan.Budget, now)
	if needsNewPlan && !replanned {
		l.PlanInputs.SettingsDigest = 0 // no settings match this, so the plan is solved again
		replanned = w.replan()
	}
	if sweep.Moving && replanned {
		loads := make([]schedule.Load, len(w.jobs))
		for i, j := range w.jobs {
			loads[i] = w.loadOf(j)
		}
		l.Plan = sweep.MakeRoom(l.Plan, loads, w.setup.Config.Scheduler, now)
	}
	sweep.Forget(w.setup.Config, now)
	return replanned
}

// firstCalls estimates the requests that it takes to ask for every target that has never been.
// Deferred groups are left out, as no plan makes room for them.
func (w *workList) firstCalls() float64 {
	calls := 0.0
	for _, j := range w.jobs {
		if share := w.untriedShare(j); share > 0 && !w.deferred(j) {
			load := w.loadOf(j)
			calls += share * (load.EachInterval + load.Daily)
		}
	}
	return calls
}

func (w *workList) untriedShare(j *activeJob) float64 {
	switch {
	case w.scopeUnknown(j):
		return 1
	case j.workload.Untried == 0:
		return 0
	}
	return float64(j.workload.Untried) / float64(len(j.workload.Scheduled))
}

// awaitsItsTurn reports whether a job's first polls are only waiting in a sweep that is going to plan.
func (w *workList) awaitsItsTurn(j *activeJob) bool {
	inSweep := j.ScheduledAs.Priority >= group.Performance && !w.deferred(j)
	return inSweep && !j.stopped && w.ledger.FirstSweep.OnSchedule(w.scheduler.Now)
}
