package tick

import (
	"cmp"
	"slices"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/meraki"
	"meraki-collector/internal/schedule"
	"meraki-collector/internal/telemetry"
)

// groups returns the groups that a job's work is reported under.
func (j *job) groups() []*group.Group {
	if len(j.Feeds) == 0 {
		return []*group.Group{j.Lead} // it runs only because another job needs it
	}
	return j.Feeds
}

// countRuns sums up the tick's fetches by group and by collector.
func (r *run) countRuns(now time.Time) {
	type activity struct {
		first, last time.Time
		succeeded   int
		err         error
	}
	collectors := map[string]*activity{}
	skipped := map[string]bool{}
	for _, j := range r.jobs {
		r.summary.Backlog += len(j.queue) + j.unqueued
		if len(j.queue) > 0 && r.ledger.Plan.Groups[j.Lead.Name].Deferred {
			skipped[j.Lead.Name] = true
		}
		for _, g := range j.groups() {
			a := cmp.Or(collectors[g.Collector.Label], &activity{})
			if collectors[g.Collector.Label] = a; j.succeeded+j.failed == 0 {
				continue
			}
			if a.first.IsZero() || j.first.Before(a.first) {
				a.first = j.first
			}
			a.last, a.succeeded, a.err = later(a.last, j.last), a.succeeded+j.succeeded, cmp.Or(j.lastError, a.err)
			if !slices.Contains(r.summary.Groups, g.Name) {
				r.summary.Groups = append(r.summary.Groups, g.Name)
				r.metrics.GroupAttempts.WithLabelValues(g.Name).Inc()
			}
			if j.lastError != nil && r.summary.Failed[g.Name] == "" {
				if r.summary.Failed == nil {
					r.summary.Failed = map[string]string{}
				}
				r.summary.Failed[g.Name] = j.lastError.Error()
				r.metrics.GroupFailures.WithLabelValues(g.Name).Inc()
			}
		}
	}
	for name := range skipped {
		r.metrics.GroupSkips.WithLabelValues(name).Inc()
	}
	r.metrics.Unserved.WithLabelValues(admission).Add(float64(r.summary.Backlog))

	history := map[string]ledger.CollectorRuns{}
	for label, a := range collectors {
		runs, took := r.ledger.Collectors[label], a.last.Sub(a.first)
		switch {
		case r.halted != nil || a.succeeded == 0 && a.err != nil:
			runs.Failures++
			r.metrics.CollectionErrors.WithLabelValues(label, string(cmp.Or(meraki.AsError(a.err).Kind, meraki.Refused))).Inc()
		case a.succeeded > 0:
			runs = ledger.CollectorRuns{Succeeded: now.Unix()}
			r.metrics.CollectorSeconds.WithLabelValues(label).Observe(took.Seconds())
		case runs.Failures == 0 && r.inventory != nil: // nothing was due
			runs.Succeeded = now.Unix()
		}
		history[label] = runs
		r.metrics.CollectorUtilization.WithLabelValues(label).Set(round(took.Seconds() / schedule.TickPeriod.Seconds()))
	}
	r.ledger.Collectors = history
}

// report describes every group as the tick leaves it.
func (r *run) report(now time.Time) telemetry.Report {
	report := telemetry.Report{Groups: map[string]telemetry.GroupReport{}, Filter: r.Config.NetworkFilter}
	for _, g := range r.Groups {
		off := r.selection.Off[g.Name]
		report.Groups[g.Name] = telemetry.GroupReport{Off: off}
		for _, f := range g.Families {
			if off == "" && !r.selection.Families[f] {
				report.Disabled = append(report.Disabled, f.Name)
			}
		}
	}
	conditions := map[*job]telemetry.GroupReport{}
	for _, j := range r.jobs {
		condition := r.condition(j, now)
		if j.Derived() && condition.Targets > 0 {
			for _, need := range j.requires { // it is as old, and as broken, as its inputs
				input := conditions[need]
				input.Targets, input.Unpolled, input.Failing, input.Absent = 0, 0, 0, 0
				condition.Merge(input)
			}
		}
		conditions[j] = condition
		for _, g := range j.groups() {
			entry, plan := report.Groups[g.Name], r.ledger.Plan.Groups[j.Lead.Name]
			entry.Merge(condition)
			seconds := int(r.ledger.Plan.Interval(j.Job).Seconds())
			entry.Seconds, entry.Deferred = min(seconds, cmp.Or(entry.Seconds, seconds)), entry.Deferred || plan.Deferred
			entry.Stretch = max(entry.Stretch, cmp.Or(plan.Interval(), j.Lead.Floor).Seconds()/j.Lead.Floor.Seconds())
			if g == j.Lead && j.survey != nil {
				entry.Demand += j.survey.Load.Rate(cmp.Or(plan.Interval(), g.Floor))
			}
			report.Groups[g.Name] = entry
		}
	}
	return report
}

func (r *run) condition(j *job, now time.Time) telemetry.GroupReport {
	if j.survey == nil || len(j.survey.Targets) == 0 {
		return telemetry.GroupReport{}
	}
	targets := j.survey.Targets
	if j.Derived() {
		return telemetry.GroupReport{Targets: 1}
	} else if j.Listing() {
		targets = []group.Target{{Key: schedule.ListingKey}}
	}
	c, interval := telemetry.GroupReport{Targets: len(targets)}, int(r.ledger.Plan.Interval(j.Job).Seconds())
	for _, t := range targets {
		record := r.ledger.Record(j.Name, t.Key)
		switch {
		case record == nil || record.Polled == 0 && record.Trouble == nil:
			c.Unpolled++
			continue
		case record.Trouble != nil:
			c.Failing, c.Error = c.Failing+1, record.Trouble.Error
		case record.Absent:
			c.Absent++
		}
		if record.Polled > 0 && !record.Absent {
			age := max(0, int(now.Sub(r.agenda.Confirmed(j.Job, t, record)).Seconds()))
			c.Merge(telemetry.GroupReport{Confirmed: true, Oldest: age, Newest: age, Overdue: age - interval})
		}
	}
	return c
}
