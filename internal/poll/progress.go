package poll

import (
	"meraki-collector/internal/group"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/schedule"
)

// A progress says how far a job's stored series are from those that it will have.
type progress struct {
	unanswered float64 // the share of its targets with no answer that counts
	outdated   bool    // some answer was emitted under other settings
}

// A progressCache works each job's progress out once, though it fills many families.
type progressCache struct {
	work  *workList
	known map[progressKey]progress
}

type progressKey struct {
	job   string
	since int64
}

func (w *workList) newProgressCache() progressCache {
	return progressCache{work: w, known: map[progressKey]progress{}}
}

// of returns a job's progress, counting only answers since a time in Unix milliseconds.
func (c progressCache) of(job string, since int64) progress {
	key := progressKey{job, since}
	p, known := c.known[key]
	if !known {
		p = c.work.progressOf(c.work.byName[job], since)
		c.known[key] = p
	}
	return p
}

// scopeUnknown reports whether a job has yet to learn which targets it has.
func (w *workList) scopeUnknown(j *activeJob) bool {
	return j.workload == nil || j.blocked && len(w.ledger.Entries(j.Name)) == 0
}

func (w *workList) progressOf(j *activeJob, since int64) progress {
	if j == nil || w.scopeUnknown(j) {
		return progress{unanswered: 1}
	}
	entries := w.ledger.Entries(j.Name)
	if j.Kind == group.Derived || len(j.workload.Targets) == 0 {
		return progress{}
	}
	answered := func(e *ledger.Entry) bool { return e != nil && e.PolledAt > 0 && e.PolledAt >= since && !e.Expired }
	listed := j.Kind == group.Listing && answered(entries[schedule.ListingKey])
	var p progress
	for _, t := range j.workload.Targets {
		if !listed && !answered(entries[t.Key]) {
			p.unanswered++
		}
	}
	p.unanswered /= float64(len(j.workload.Targets))

	stale := 0
	for _, t := range j.workload.Scheduled {
		if e := entries[t.Key]; e != nil && e.PolledAt > 0 && e.SettingsDigest != w.scheduler.Digest(j.SelectedJob, t) {
			stale++
		}
	}
	// A few are always waiting, after a move or for a device that fails.
	const few = 0.1
	p.outdated = float64(stale) > few*float64(len(j.workload.Scheduled))
	return p
}
