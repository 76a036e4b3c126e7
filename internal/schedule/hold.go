package schedule

import (
	"slices"
	"time"

	"meraki-collector/internal/config"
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
	if r.Trouble != nil && (r.Trouble.SaidAbsent > 0 || a.Outdated(j, t, r)) {
		until = append(until, time.UnixMilli(r.Trouble.Since))
	}
	if confirmed := slices.MinFunc(until, time.Time.Compare); confirmed.After(polled) {
		return confirmed
	}
	return polled
}

// Hold returns how long a value that is polled at an interval may be sent after it was last confirmed.
func Hold(cfg *config.Config, interval time.Duration) time.Duration {
	return time.Duration(float64(interval)*cfg.Monitoring.TTLMultiplier) + HoldSlack
}

func (a *Agenda) hold(j *Job, r *Record) time.Duration {
	return Hold(a.View.Config, a.HeldInterval(j, r))
}

// HeldInterval returns the interval that a target's hold time follows. A plan
// that has just shortened the interval must not end values before their next poll.
func (a *Agenda) HeldInterval(j *Job, r *Record) time.Duration {
	return max(a.Plan.Interval(j), time.Duration(r.Seconds)*time.Second, a.FirstSweep.stretchFor(j, r))
}

// Expiry returns when a target's series will have been held as long as they may be.
func (a *Agenda) Expiry(j *Job, t group.Target, r *Record) time.Time {
	return a.Confirmed(j, t, r).Add(a.hold(j, r))
}

// Outlived reports whether a target's series are past their expiry, and not yet ended.
func (a *Agenda) Outlived(j *Job, t group.Target, r *Record) bool {
	if r.Expired || r.Absent || r.Polled == 0 {
		return false
	}
	// The first test is the cheap one, and nearly always settles it.
	return a.Now.Sub(time.UnixMilli(r.Polled)) > a.hold(j, r) && a.Now.After(a.Expiry(j, t, r))
}

// Swept reports whether a target that is polled now is so only for the daily
// sweep: the change log has vouched for it since its last poll.
func (a *Agenda) Swept(j *Job, t group.Target, r *Record) bool {
	if j.Steady == nil || r == nil || r.Polled == 0 || r.Expired {
		return false
	}
	rechecking := r.Recall.Minute != 0 && !r.Doubted
	if rechecking {
		return false
	}
	in := group.In{View: a.View, Target: t, Now: a.Now}
	_, logged := group.ChangesNote.Fresh(in, group.OrgKey)
	return logged && j.steady(in) && !a.Outdated(j, t, r)
}

// Outdated reports whether something that a target's series depend on has changed since its last poll.
func (a *Agenda) Outdated(j *Job, t group.Target, r *Record) bool {
	changes, _ := group.ChangesNote.Get(group.In{View: a.View}, group.OrgKey)
	return r.outdated(a.Digest(j, t), changes.Marked(t))
}

func (r *Record) outdated(digest uint32, changed time.Time) bool {
	return r.Recall.DueAt != 0 || r.Digest != digest || changed.UnixMilli() > r.Polled
}
