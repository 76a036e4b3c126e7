package schedule

import (
	"slices"
	"time"

	"meraki-collector/internal/group"
)

// A Scheduler is the moment that work is scheduled for.
type Scheduler struct {
	View    *group.View
	Records func(job, key string) *Record // nil if there is none
	Plan    *Plan
	Now     time.Time
	Minute  int64

	FirstSweep *FirstSweep
}

// ChangeLogReadable reports whether steady targets can rely on the change log.
// One that has not been tried yet is assumed to be.
func (a *Scheduler) ChangeLogReadable() bool {
	r := a.Records(group.ChangesNote.Job(), group.OrgKey)
	return r == nil || r.Note != nil && !r.Absent && (!r.Expired || r.Failing == nil)
}

// A Workload is the state of one job's targets.
type Workload struct {
	Job       *SelectedJob
	Targets   []group.Target
	Load      Load
	Scheduled []group.Target // what falls due: the targets, or their listing
	Untried   int            // units never asked for

	isDaily []bool
}

// Workload lists a job's targets and works out its load, from what they last really cost.
func (a *Scheduler) Workload(j *SelectedJob) *Workload {
	s := &Workload{Job: j, Targets: j.Scope.Targets(a.View), Load: Load{Job: j}}
	if j.Kind == group.Derived || len(s.Targets) == 0 {
		return s
	}
	units := s.Targets
	if j.Kind == group.Listing {
		units = []group.Target{{Key: ListingKey}}
	}
	s.Scheduled = units
	readable := a.ChangeLogReadable()
	s.isDaily = make([]bool, len(units))
	for i, t := range units {
		r := a.Records(j.Name, t.Key)
		in := group.In{View: a.View, Target: t, Now: a.Now}
		if r.Untried() {
			s.Untried++
		}
		calls := &s.Load.EachInterval
		if r != nil && r.Absent && !j.NeverAbsent || readable && j.readsOnChange(in) && (r == nil || !r.Expired) {
			s.isDaily[i] = true
			calls = &s.Load.Daily
		}
		if r != nil && r.Pages > 0 {
			*calls += float64(r.Pages)
		} else if a.View.Inventory != nil {
			*calls += j.Pages(in)
		}
	}
	if j.Kind == group.Batched {
		s.Load.EachInterval = float64(len(j.Request.Pack(s.scheduledWhere(false))))
		s.Load.Daily = float64(len(j.Request.Pack(s.scheduledWhere(true))))
	}
	if s.Untried*2 > len(units) && a.View.Inventory != nil {
		s.Load = Estimate(j, a.View, readable) // too little is known yet about which targets are steady
	}
	return s
}

func (s *Workload) scheduledWhere(swept bool) []group.Target {
	if !slices.Contains(s.isDaily, !swept) {
		return s.Scheduled
	}
	var units []group.Target
	if !slices.Contains(s.isDaily, swept) {
		return nil
	} else if !swept {
		units = make([]group.Target, 0, len(s.Scheduled))
	}
	for i, t := range s.Scheduled {
		if s.isDaily[i] == swept {
			units = append(units, t)
		}
	}
	return units
}

func (j *SelectedJob) readsOnChange(in group.In) bool {
	return j.ReadOnChange != nil && !j.pinnedBelowFloor && j.ReadOnChange(in)
}
