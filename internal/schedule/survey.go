package schedule

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"slices"
	"time"

	"meraki-collector/internal/group"
)

// HoldSlack is added to a value's hold time for the tick that comes late.
const HoldSlack = 90 * time.Second

// An Agenda is the moment that work is scheduled for.
type Agenda struct {
	View    *group.View
	Records func(job, key string) *Record // nil if there is none
	Plan    *Plan
	Now     time.Time
	Minute  int64
}

// ChangeLogReadable reports whether steady targets can rely on the change log.
// One that has not been tried yet is assumed to be.
func (a *Agenda) ChangeLogReadable() bool {
	r := a.Records(group.ChangesNote.Job(), group.OrgKey)
	return r == nil || r.Note != nil && (!r.Expired || r.Trouble == nil)
}

// A Survey is the state of one job's targets.
type Survey struct {
	Job     *Job
	Targets []group.Target
	Load    Load
	Untried int // targets never asked for

	units   []group.Target // what falls due: the targets, or their listing
	isSwept []bool
}

// Survey lists a job's targets and works out its load, from what they last really cost.
func (a *Agenda) Survey(j *Job) *Survey {
	s := &Survey{Job: j, Targets: j.Scope.Targets(a.View), Load: Load{Job: j}}
	if j.Derived() || len(s.Targets) == 0 {
		return s
	}
	units := s.Targets
	if j.Listing() {
		units = []group.Target{{Key: ListingKey}}
	}
	s.units = units
	readable := a.ChangeLogReadable()
	s.isSwept = make([]bool, len(units))
	for i, t := range units {
		r, in := a.Records(j.Name, t.Key), group.In{View: a.View, Target: t, Now: a.Now}
		if r == nil || r.Polled == 0 && r.Trouble == nil {
			s.Untried++
		}
		calls := &s.Load.Polled
		if r != nil && r.Absent || readable && j.steady(in) && (r == nil || !r.Expired) {
			s.isSwept[i], calls = true, &s.Load.Swept
		}
		if r != nil && r.Cost > 0 {
			*calls += float64(r.Cost)
		} else if a.View.Inventory != nil {
			*calls += j.Pages(in)
		}
	}
	if j.Request.Batch.Size > 0 {
		s.Load.Polled, s.Load.Swept = float64(len(j.Request.Pack(s.unitsWhere(false)))), float64(len(j.Request.Pack(s.unitsWhere(true))))
	}
	if s.Untried*2 > len(units) && a.View.Inventory != nil {
		s.Load = Estimate(j, a.View, readable) // too little is known yet about which targets are steady
	}
	return s
}

func (s *Survey) unitsWhere(swept bool) []group.Target {
	if !slices.Contains(s.isSwept, !swept) {
		return s.units
	}
	var units []group.Target
	for i, t := range s.units {
		if s.isSwept[i] == swept {
			units = append(units, t)
		}
	}
	return units
}

func (j *Job) steady(in group.In) bool { return j.Steady != nil && !j.eager && j.Steady(in) }

// A Task is the targets of one request, or a listing.
type Task struct {
	Targets []group.Target
	First   bool    // some target has never been asked for
	Overdue float64 // age in intervals; the greatest goes first
	Waited  time.Duration
}

// unpolledOverdue ranks a target with no usable answer: behind those about to
// expire, ahead of those merely due.
const unpolledOverdue = 1.5

// Due returns the job's due work in full requests, the most overdue first.
func (a *Agenda) Due(s *Survey, inFlight map[string]bool) []Task {
	j := s.Job
	type dueTarget struct {
		group.Target
		Task
	}
	var due []dueTarget
	changes, _ := group.ChangesNote.Get(group.In{View: a.View}, group.OrgKey)
	consider := func(targets []group.Target, interval time.Duration, swept bool) {
		// Batches take evenly spaced phases, which keeps them full and the load
		// level. Single targets hash theirs, which no change of scope disturbs.
		batches := j.Request.Pack(targets)
		for i, batch := range batches {
			phase := phaseOf(j.Name + batch[0].Key)
			if j.Request.Batch.Size > 0 {
				phase = phaseOf(j.Name) + float64(i)/float64(len(batches))
			}
			for _, t := range batch {
				r, task := a.Records(j.Name, t.Key), Task{Overdue: unpolledOverdue}
				switch {
				case inFlight[t.Key] || r != nil && r.waiting(a.Minute):
					continue
				case r == nil || r.Polled == 0:
					task.First = r == nil || r.Trouble == nil
				case r.Stamp != a.Stamp(j, t) || swept && changes.Marked(t).UnixMilli() > r.Polled:
				case r.Cursor != nil || r.Trouble != nil || r.Expired || gridPassed(r.Minute, a.Minute, interval, phase):
					age := time.Duration(a.Minute-r.Minute) * time.Minute
					task.Overdue, task.Waited = min(float64(age)/float64(interval), 1e6), max(0, age-interval)
				default:
					continue
				}
				due = append(due, dueTarget{t, task})
			}
		}
	}
	interval := a.Plan.Interval(j)
	consider(s.unitsWhere(false), interval, false)
	consider(s.unitsWhere(true), max(interval, Sweep), true)

	slices.SortStableFunc(due, func(a, b dueTarget) int { return cmp.Compare(b.Overdue, a.Overdue) })
	targets := make([]group.Target, len(due))
	for i, d := range due {
		targets[i] = d.Target
	}
	var tasks []Task
	for _, batch := range j.Request.Pack(targets) {
		task := due[0].Task
		task.Targets = batch
		task.First = slices.ContainsFunc(due[:len(batch)], func(d dueTarget) bool { return d.First })
		tasks, due = append(tasks, task), due[len(batch):]
	}
	return tasks
}

func phaseOf(name string) float64 {
	h := fnv.New64a()
	h.Write([]byte(name))
	// FNV leaves names that differ only at the end close together; the multiplier spreads them.
	return float64(h.Sum64()*0x9e3779b97f4a7c15>>11) / (1 << 53)
}

// Stamp digests what a target's series depend on besides the answer. When it
// changes the target is due, so that a move or a new setting shows at once.
func (a *Agenda) Stamp(j *Job, t group.Target) uint32 {
	switch {
	case t.Device != nil:
		return crc32.Update(j.stamp, crc32.IEEETable, []byte(t.Device.NetworkID+t.Device.Model))
	case t.Network == nil:
		return crc32.Update(j.stamp, crc32.IEEETable, fmt.Append(nil, a.View.Config.NetworkFilter))
	case j.Steady != nil:
		return j.stamp ^ t.Network.Digest
	}
	return j.stamp
}

// Confirmed returns when a target's series were last known to be right: at its
// poll or, for a steady one, at the last read of the change log that did not name it.
func (a *Agenda) Confirmed(j *Job, t group.Target, r *Record) time.Time {
	polled, in := time.UnixMilli(r.Polled), group.In{View: a.View, Target: t, Now: a.Now}
	if j.Steady == nil || r.Expired {
		return polled
	}
	changes, ok := group.ChangesNote.Get(in, group.OrgKey)
	if !ok || a.View.Inventory != nil && !j.steady(in) {
		return polled
	}
	until := []time.Time{changes.Read, polled.Add(2 * Sweep)}
	mark := changes.Marked(t)
	if mark.After(polled) {
		until = append(until, mark)
	}
	if r.Trouble != nil && (mark.After(polled) || r.Stamp != a.Stamp(j, t)) {
		until = append(until, time.UnixMilli(r.Trouble.Since))
	}
	if confirmed := slices.MinFunc(until, time.Time.Compare); confirmed.After(polled) {
		return confirmed
	}
	return polled
}

// Outlived reports whether a target's series have been held as long as they may be.
func (a *Agenda) Outlived(j *Job, t group.Target, r *Record) bool {
	if r.Expired || r.Absent || r.Polled == 0 {
		return false
	}
	// A plan that has just shortened the interval must not end values before their next poll.
	interval := max(a.Plan.Interval(j), time.Duration(r.Seconds)*time.Second)
	hold := time.Duration(float64(interval)*a.View.Config.Monitoring.TTLMultiplier) + HoldSlack
	return a.Now.Sub(time.UnixMilli(r.Polled)) > hold && a.Now.Sub(a.Confirmed(j, t, r)) > hold
}
