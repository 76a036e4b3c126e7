package schedule

import (
	"slices"
	"time"

	"meraki-collector/internal/group"
)

// An Agenda is the moment that work is scheduled for.
type Agenda struct {
	View    *group.View
	Records func(job, key string) *Record // nil if there is none
	Plan    *Plan
	Now     time.Time
	Minute  int64

	FirstSweep *FirstSweep
}

// ChangeLogReadable reports whether steady targets can rely on the change log.
// One that has not been tried yet is assumed to be.
func (a *Agenda) ChangeLogReadable() bool {
	r := a.Records(group.ChangesNote.Job(), group.OrgKey)
	return r == nil || r.Note != nil && !r.Absent && (!r.Expired || r.Trouble == nil)
}

// A Survey is the state of one job's targets.
type Survey struct {
	Job     *Job
	Targets []group.Target
	Load    Load
	Units   []group.Target // what falls due: the targets, or their listing
	Untried int            // units never asked for

	isSwept []bool
}

// Survey lists a job's targets and works out its load, from what they last really cost.
func (a *Agenda) Survey(j *Job) *Survey {
	s := &Survey{Job: j, Targets: j.Scope.Targets(a.View), Load: Load{Job: j}}
	if j.Kind == group.Derived || len(s.Targets) == 0 {
		return s
	}
	units := s.Targets
	if j.Kind == group.Listing {
		units = []group.Target{{Key: ListingKey}}
	}
	s.Units = units
	readable := a.ChangeLogReadable()
	s.isSwept = make([]bool, len(units))
	for i, t := range units {
		r, in := a.Records(j.Name, t.Key), group.In{View: a.View, Target: t, Now: a.Now}
		if r.Untried() {
			s.Untried++
		}
		calls := &s.Load.Polled
		if r != nil && r.Absent && !j.NeverAbsent || readable && j.steady(in) && (r == nil || !r.Expired) {
			s.isSwept[i], calls = true, &s.Load.Swept
		}
		if r != nil && r.Cost > 0 {
			*calls += float64(r.Cost)
		} else if a.View.Inventory != nil {
			*calls += j.Pages(in)
		}
	}
	if j.Kind == group.Batched {
		s.Load.Polled, s.Load.Swept = float64(len(j.Request.Pack(s.unitsWhere(false)))), float64(len(j.Request.Pack(s.unitsWhere(true))))
	}
	if s.Untried*2 > len(units) && a.View.Inventory != nil {
		s.Load = Estimate(j, a.View, readable) // too little is known yet about which targets are steady
	}
	return s
}

func (s *Survey) unitsWhere(swept bool) []group.Target {
	if !slices.Contains(s.isSwept, !swept) {
		return s.Units
	}
	var units []group.Target
	if !slices.Contains(s.isSwept, swept) {
		return nil
	} else if !swept {
		units = make([]group.Target, 0, len(s.Units))
	}
	for i, t := range s.Units {
		if s.isSwept[i] == swept {
			units = append(units, t)
		}
	}
	return units
}

func (j *Job) steady(in group.In) bool { return j.Steady != nil && !j.eager && j.Steady(in) }
