package schedule

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"math"
	"slices"
	"time"

	"meraki-collector/internal/group"
)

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

// longestQueue bounds the tasks listed at once for a job. It is about what a tick
// can start, where 50,000 devices can have a hundred times as many due.
const longestQueue = 500

// A dueTarget is small, as there may be very many.
type dueTarget struct {
	target  *group.Target
	overdue float32
	waited  int32 // seconds
	first   bool
}

// Due returns the job's due work in full requests, the most overdue first, and
// how many more requests are due behind those.
func (a *Scheduler) Due(s *Workload, underWay func(key string) bool) (tasks []Task, more int) {
	j := s.Job
	interval := a.Plan.Interval(s.Job)
	due := a.appendDue(nil, j, s.scheduledWhere(false), interval, underWay)
	due = a.appendDue(due, j, s.scheduledWhere(true), max(interval, RecheckPeriod), underWay)
	slices.SortStableFunc(due, func(a, b dueTarget) int { return cmp.Compare(b.overdue, a.overdue) })

	size := max(1, j.Request.Batch.Size)
	targets := make([]group.Target, min(len(due), longestQueue*size))
	for i := range targets {
		targets[i] = *due[i].target
	}
	for _, batch := range j.Request.Pack(targets) {
		tasks = append(tasks, Task{
			Targets: batch, Overdue: float64(due[0].overdue), Waited: time.Duration(due[0].waited) * time.Second,
			First: slices.ContainsFunc(due[:len(batch)], func(d dueTarget) bool { return d.first }),
		})
		due = due[len(batch):]
	}
	return tasks, (len(due) + size - 1) / size
}

func (a *Scheduler) appendDue(due []dueTarget, j *SelectedJob, targets []group.Target, interval time.Duration, underWay func(key string) bool) []dueTarget {
	var changes group.Changes
	if interval >= RecheckPeriod { // these are the targets that wait for a change
		changes, _ = group.ChangesNote.Get(group.In{View: a.View}, group.OrgKey)
	}
	unpolled := float32(unpolledOverdue)
	if a.Plan.Groups[j.ScheduledAs.Name].Deferred {
		unpolled = math.MaxFloat32 // on leftovers everything is far overdue, and would always go first
	}
	consider := func(t *group.Target, phase float64) {
		r := a.Records(j.Name, t.Key)
		d := dueTarget{target: t, overdue: unpolled}
		switch {
		case underWay(t.Key) || r != nil && r.waiting(a.Minute):
			return
		case r != nil && r.Cursor != nil: // the pages that it has are getting old
			d.first = r.Untried()
			d.overdue = math.MaxFloat32
		case r == nil || r.PolledAt == 0:
			d.first = r.Untried()
		case r.Failing != nil && !r.Expired, r.Unconfirmed: // before its series expire
			d.overdue = max(unpolled, float32(a.Minute-r.Minute)/float32(a.Plan.Interval(j).Minutes()))
		case r.outdated(a.Digest(j, *t), changes.LastChange(*t)):
			// The oldest first, or changes that come faster than a sweep would starve the last networks.
			d.overdue = max(unpolled, unpolled+float32(a.Minute-r.Minute)/float32(10*RecheckPeriod.Minutes()))
		case r.earlyPollDue(a.Minute):
			d.overdue = a.earlyPollOverdue(j, *t, r)
		case r.Failing != nil || r.Expired || gridPassed(r.Minute, a.Minute, interval, phase) && !a.yieldsToSweep(j, r, interval):
			age := time.Duration(a.Minute-r.Minute) * time.Minute
			d.overdue = overdue(age, interval, a.HoldInterval(j, r))
			d.waited = int32(max(0, age-interval).Seconds())
		default:
			return
		}
		due = append(due, d)
	}
	// Single targets hash their phase, which no change of scope disturbs. Batches
	// take evenly spaced ones, which keeps them full and the load level.
	if j.Kind != group.Batched {
		for i := range targets {
			consider(&targets[i], phaseOf(j.Name+targets[i].Key))
		}
		return due
	}
	batches := j.Request.Pack(targets)
	for i, batch := range batches {
		phase := phaseOf(j.Name) + float64(i)/float64(len(batches))
		for k := range batch {
			consider(&batch[k], phase)
		}
	}
	return due
}

// yieldsToSweep reports whether a poll would come early, only to take its place on the grid,
// while a first sweep needs the requests. Priorities 1 and 2 never wait.
func (a *Scheduler) yieldsToSweep(j *SelectedJob, r *Record, interval time.Duration) bool {
	age := time.Duration(a.Minute-r.Minute) * time.Minute
	early := age >= 0 && age+TickPeriod <= interval
	return a.FirstSweep.Moving && early && j.ScheduledAs.Priority >= group.Performance
}

// earlyPollOverdue ranks a second look at an answer as merely due, until its series near their expiry.
func (a *Scheduler) earlyPollOverdue(j *SelectedJob, t group.Target, r *Record) float32 {
	if r.Absent {
		return 1
	}
	unconfirmed := a.Now.Sub(a.Confirmed(j, t, r))
	return max(1, float32(unconfirmed)/float32(a.HoldInterval(j, r)))
}

// overdue ranks a value by its age in intervals. One that is held for a longer interval, as
// after a first sweep, goes before those merely due but not before any that is nearer to expiry.
func overdue(age, interval, held time.Duration) float32 {
	inIntervals := float32(age) / float32(interval)
	inHeldIntervals := float32(age) / float32(max(interval, held))
	return max(inHeldIntervals, min(inIntervals, unpolledOverdue))
}

func phaseOf(name string) float64 {
	h := fnv.New64a()
	h.Write([]byte(name))
	// FNV leaves names that differ only at the end close together; the multiplier spreads them.
	return float64(h.Sum64()*0x9e3779b97f4a7c15>>11) / (1 << 53)
}

// Digest sums up what a target's series depend on besides the answer. When it
// changes the target is due, so that a move or a new setting shows at once.
func (a *Scheduler) Digest(j *SelectedJob, t group.Target) uint32 {
	switch {
	case j.NarrowestPorts == group.UplinksOnly && j.WritesNote != group.PortsNote.NoteKind && t.Device != nil:
		ports, _ := group.PortsNote.Get(group.In{View: a.View}, t.Key)
		return crc32.Update(j.digest, crc32.IEEETable, fmt.Append(nil, t.Device.NetworkID, t.Device.Model, ports.Uplinks))
	case t.Device != nil:
		return crc32.Update(j.digest, crc32.IEEETable, []byte(t.Device.NetworkID+t.Device.Model))
	case t.Network == nil:
		return crc32.Update(j.digest, crc32.IEEETable, fmt.Append(nil, a.View.Config.NetworkFilter))
	case j.ReadOnChange != nil:
		return j.digest ^ t.Network.Digest
	}
	return j.digest
}
