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
// poll or, for one that is read on change, at the last read of the change log that did not name it.
func (s *Scheduler) Confirmed(j *SelectedJob, t group.Target, r *Record) time.Time {
	polled := time.UnixMilli(r.PolledAt)
	in := group.In{View: s.View, Target: t, Now: s.Now}
	if j.ReadOnChange == nil || r.Expired {
		return polled
	}
	changes, ok := group.ChangesNote.Get(in, group.OrgKey)
	if !ok || s.View.Inventory != nil && !j.readsOnChange(in) {
		return polled
	}
	until := []time.Time{changes.Read, polled.Add(2 * RecheckPeriod)}
	changed := changes.LastChange(t)
	if changed.After(polled) {
		until = append(until, changed)
	}
	// A failure that may mean a change ends the confirmation too.
	if r.Failing != nil && (r.Failing.SaidAbsent > 0 || s.Outdated(j, t, r)) {
		until = append(until, time.UnixMilli(r.Failing.Since))
	}
	if confirmed := slices.MinFunc(until, time.Time.Compare); confirmed.After(polled) {
		return confirmed
	}
	return polled
}

// HoldTime returns how long a value that is polled at an interval may be sent after it was last confirmed.
func HoldTime(cfg *config.Config, interval time.Duration) time.Duration {
	return time.Duration(float64(interval)*cfg.Monitoring.TTLMultiplier) + HoldSlack
}

func (s *Scheduler) holdTime(j *SelectedJob, r *Record) time.Duration {
	return HoldTime(s.View.Config, s.HoldInterval(j, r))
}

// HoldInterval returns the interval that a target's hold time follows. A plan
// that has just shortened the interval must not end values before their next poll.
func (s *Scheduler) HoldInterval(j *SelectedJob, r *Record) time.Duration {
	return max(s.Plan.Interval(j), time.Duration(r.IntervalSeconds)*time.Second, s.FirstSweep.stretchFor(j, r))
}

// Expiry returns when a target's series will have been held as long as they may be.
func (s *Scheduler) Expiry(j *SelectedJob, t group.Target, r *Record) time.Time {
	return s.Confirmed(j, t, r).Add(s.holdTime(j, r))
}

// PastHoldTime reports whether a target's series are past their expiry, and not yet ended.
func (s *Scheduler) PastHoldTime(j *SelectedJob, t group.Target, r *Record) bool {
	if r.Expired || r.Absent || r.PolledAt == 0 {
		return false
	}
	// The first test is the cheap one, and nearly always settles it.
	return s.Now.Sub(time.UnixMilli(r.PolledAt)) > s.holdTime(j, r) && s.Now.After(s.Expiry(j, t, r))
}

// IsDailyRecheck reports whether a target that is polled now is so only for the daily
// recheck: the change log has vouched for it since its last poll.
func (s *Scheduler) IsDailyRecheck(j *SelectedJob, t group.Target, r *Record) bool {
	if j.ReadOnChange == nil || r == nil || r.PolledAt == 0 || r.Expired {
		return false
	}
	askedEarly := r.EarlyPoll.Minute != 0 && !r.Unconfirmed
	if askedEarly {
		return false
	}
	in := group.In{View: s.View, Target: t, Now: s.Now}
	_, logged := group.ChangesNote.Fresh(in, group.OrgKey)
	return logged && j.readsOnChange(in) && !s.Outdated(j, t, r)
}

// Outdated reports whether something that a target's series depend on has changed since its last poll.
func (s *Scheduler) Outdated(j *SelectedJob, t group.Target, r *Record) bool {
	changes, _ := group.ChangesNote.Get(group.In{View: s.View}, group.OrgKey)
	return r.outdated(s.Digest(j, t), changes.LastChange(t))
}

func (r *Record) outdated(digest uint32, changed time.Time) bool {
	return r.EarlyPoll.DueAt != 0 || r.SettingsDigest != digest || changed.UnixMilli() > r.PolledAt
}
