package schedule

import (
	"slices"
	"time"

	"meraki-collector/internal/group"
)

// HoldSlack is added to a value's hold time for the tick that comes late.
const HoldSlack = 90 * time.Second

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
