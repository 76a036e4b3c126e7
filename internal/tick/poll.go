package tick

import (
	"context"
	"slices"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/schedule"
)

const (
	mostInFlight = 24
	// A job whose fetches keep failing rests for the tick, so that its retries do not eat the budget.
	failuresToTrip = 8

	// Deferred groups rank below every priority.
	deferredClass = group.Configuration + 1
	// configurationShare of what priorities 1 and 2 leave goes to priority 4 if it has work.
	configurationShare = 0.35

	// A killed tick loses no more than this, and memory holds no more.
	commitPeriod  = 15 * time.Second
	commitSamples = 40_000
)

func (j *job) tripped() bool { return j.failedInARow >= failuresToTrip }

// poll starts due work as tokens come, and records the answers, until nothing is
// due or the window has closed. It chooses each task only when its token is
// there, so that urgent work never queues behind other work.
func (r *run) poll(ctx, storing context.Context) error {
	fetching, cancel := context.WithTimeout(ctx, r.deadlines.fetch.Sub(r.Clock.Now()))
	defer context.AfterFunc(storing, cancel)() // answers that cannot be stored are not worth waiting for
	r.results = make(chan result, mostInFlight)
	defer func() {
		for cancel(); r.inFlight > 0; r.inFlight-- {
			<-r.results
		}
	}()
	var waitingSince time.Time
	for open := true; ; {
		for len(r.results) > 0 {
			r.record(<-r.results)
		}
		if r.shouldCommit() {
			if err := r.commit(storing); err != nil {
				return err
			}
		}
		now := r.Clock.Now()
		var next *job
		// The timer closes the window too, in case the clock has stepped back.
		if open = open && fetching.Err() == nil && !now.After(r.deadlines.poll); open {
			next = r.choose(now)
		}
		if next == nil {
			if r.inFlight == 0 {
				return nil
			}
			select {
			case answered := <-r.results:
				r.record(answered)
			case <-time.After(time.Second): // a slow answer must not hold up a commit
			}
			continue
		}

		granted, at := r.bucket.TryTake()
		switch {
		case granted:
			if !waitingSince.IsZero() {
				r.metrics.TokenWait(next.Request.Operation, at.Sub(waitingSince))
			}
			waitingSince = time.Time{}
			r.launch(fetching, next, at)
		case at.After(r.deadlines.poll):
			open = false
		default:
			if waitingSince.IsZero() {
				waitingSince = now
			}
			const glance = 250 * time.Millisecond // answers are recorded during a long pause too
			open = r.Clock.SleepUntil(ctx, slices.MinFunc([]time.Time{at, now.Add(glance)}, time.Time.Compare)) == nil
		}
	}
}

func (r *run) shouldCommit() bool {
	staged := r.ledger.Staged()
	if staged >= commitSamples || staged > 0 && r.Clock.Now().Sub(r.committed) >= commitPeriod {
		return true
	}
	if !r.urgentResults {
		return false
	}
	// Priority 1 goes out as soon as it is in, unless the tick is about to end anyway.
	queued := 0
	for _, j := range r.jobs {
		if j.Lead.Priority == group.Availability && !j.Derived() && (j.running > 0 || j.held || len(j.queue) > 0 && !j.tripped()) {
			return false
		}
		queued += len(j.queue)
	}
	const shortTick = 60 // requests
	return queued > shortTick
}

func (r *run) class(j *job) group.Priority {
	switch {
	case j.queue[0].First && j.FirstPriority < j.Lead.Priority:
		return j.FirstPriority
	case r.ledger.Plan.Groups[j.Lead.Name].Deferred:
		return deferredClass
	}
	return j.Lead.Priority
}

// choose returns the job whose task goes next: by priority, then the most overdue.
func (r *run) choose(now time.Time) *job {
	if r.halted != nil || r.inFlight >= mostInFlight {
		return nil
	}
	var best [deferredClass + 1]*job
	for _, j := range r.jobs {
		if len(j.queue) == 0 || j.tripped() || r.probing && !j.probes() || r.runningFor(j.Lead) >= r.Config.API.ConcurrencyLimit {
			continue
		}
		// A slow request started late would hold up the next tick, or be cut off and wasted.
		const overrun = 3 * time.Second
		if slow := time.Duration(r.ledger.Slow[j.Name]) * time.Second; !j.first.IsZero() && now.Add(slow).After(r.deadlines.poll.Add(overrun)) {
			continue
		}
		if class := r.class(j); best[class] == nil || j.precedes(best[class]) {
			best[class] = j
		}
	}
	performance, configuration := float64(r.spent[group.Performance]), float64(r.spent[group.Configuration])
	if best[group.Configuration] != nil && configuration+1 <= configurationShare*(performance+configuration+1) {
		best[group.Performance] = nil
	}
	for _, j := range best {
		if j != nil {
			return j
		}
	}
	return nil
}

// precedes orders two jobs of a class: the more overdue first, and equals in turn.
func (j *job) precedes(other *job) bool {
	if mine, theirs := j.queue[0].Overdue, other.queue[0].Overdue; mine != theirs {
		return mine > theirs
	}
	return j.succeeded+j.failed+j.running < other.succeeded+other.failed+other.running
}

func (r *run) runningFor(g *group.Group) int {
	running := 0
	for _, j := range r.jobs {
		if j.running > 0 && j.Lead == g {
			running += j.running
		}
	}
	return running
}

func (r *run) launch(ctx context.Context, j *job, granted time.Time) {
	task := j.queue[0]
	r.spent[r.class(j)]++
	j.queue = j.queue[1:]
	if j.first.IsZero() {
		j.first = granted
	}
	f := fetch{job: j, targets: task.Targets, asked: granted, uri: j.Request.URI(r.input(j, task.Targets[0], granted), task.Targets)}
	for _, t := range task.Targets {
		j.inFlight[t.Key], f.stamps = true, append(f.stamps, r.agenda.Stamp(j.Job, t))
	}
	if listing := r.ledger.Record(j.Name, schedule.ListingKey); listing != nil && listing.Cursor != nil {
		f.uri = listing.Cursor.Next
	}
	r.metrics.QueueWaitSeconds.WithLabelValues(admission).Observe((task.Waited + granted.Sub(r.started)).Seconds())
	r.metrics.APICalls.WithLabelValues(j.Lead.Collector.Label, j.Request.Operation).Inc()
	j.running++
	r.inFlight++
	go func() { r.results <- f.run(ctx, r.session, r.Config.API.PerFetchDeadline) }()
}

// admission is the phase label of the waits of due work.
const admission = "collector_admission"
