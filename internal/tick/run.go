package tick

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"meraki-collector/internal/budget"
	"meraki-collector/internal/budget/egress"
	"meraki-collector/internal/group"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/ledger/series"
	"meraki-collector/internal/ledger/state"
	"meraki-collector/internal/meraki"
	"meraki-collector/internal/output"
	"meraki-collector/internal/poll"
	"meraki-collector/internal/schedule"
	"meraki-collector/internal/telemetry"
)

// A run is one tick. Its own goroutine does everything but fetch and send.
type run struct {
	*Collector
	token     string
	started   time.Time
	once      bool
	deadlines deadlines
	summary   Summary

	metrics    *telemetry.Metrics
	bucket     *budget.Bucket
	session    *meraki.Session
	families   output.Catalogue
	deliveries []*output.Delivery // one for each destination
	poller     *poll.Poller
	report     telemetry.Report

	committed          time.Time
	priority1Committed int  // the poller's count of urgent answers by then
	problemsKnown      bool // the summary has the tick's problems

	calls, throttled atomic.Int64
}

// A killed tick loses no more than this, and memory holds no more.
const (
	commitPeriod  = 15 * time.Second
	commitSamples = 40_000
)

// work runs the tick on open state. A failure is of collection or delivery,
// with state in good order; after an err, it is not.
func (r *run) work(ctx, storing context.Context) (failure, err error) {
	l := r.ledger
	r.metrics = telemetry.New(r.Config)
	r.committed = r.Clock.Now()
	before := telemetry.GaugeInputs{SeriesBefore: maps.Clone(l.Totals())}
	if l.Lost > 0 {
		r.metrics.StateLost.WithLabelValues().Add(float64(l.Lost))
		r.Log.Warn("part of the state was missing or damaged; its targets will be polled again", "chunks", l.Lost)
	}

	sending, stopSending := r.withGrace(ctx, sendGrace, r.deadlines.send)
	defer stopSending()
	if err := r.resumeDestinations(); err != nil {
		return nil, err
	}
	r.resumeEvents()
	before.EventsWaiting = l.Events.Waiting()
	if err := l.Compact(r.Clock.Now()); err != nil {
		return nil, err
	}
	before.Outboxes = r.outboxes()
	r.openBucket(ctx)
	r.poller = poll.New(poll.Setup{
		Config: r.Config, Groups: r.Groups, Selection: r.selection, Ledger: l, Inventory: &r.inventory,
		Session: r.session, Clock: r.Clock, Log: r.Log, Metrics: r.metrics,
		Scheduled: r.summary.Time, Started: r.started, LastRequest: r.deadlines.poll, LastAnswer: r.deadlines.fetch, Once: r.once,
	})
	if err := r.shrinkToBudget(storing); err != nil {
		return nil, err
	}
	// Relabelling commits, so expired series must be ended first or they would be stored as live.
	if err := r.beginRelabels(storing); err != nil {
		return nil, err
	}

	r.families = r.catalogue()
	r.startDeliveries(sending)
	r.publish()
	err = r.poll(ctx, storing)
	if err == nil {
		failure, err = r.conclude(storing, before)
	}
	if err != nil {
		if errors.Is(err, state.ErrConflict) { // otherwise the lease is still ours, and re-sends can finish
			stopSending()
		}
		_ = r.finishDeliveries() // err matters more
		return nil, err
	}
	finishEvents := r.startEvents(sending)
	undelivered := r.finishDeliveries()
	finishEvents()
	if ctx.Err() != nil {
		failure = nil
		undelivered = nil // asked to stop; what is left stays in the outbox
	}
	if err := r.acknowledge(storing); err != nil {
		return nil, err
	}
	return inOneLine(failure, undelivered), nil
}

// shrinkToBudget commits the end of any series that the budget has no room for, before they could be sent again.
func (r *run) shrinkToBudget(ctx context.Context) error {
	ended, err := r.poller.EnforceLimits()
	if err != nil || !ended {
		return err
	}
	return r.store(ctx)
}

func (r *run) openBucket(ctx context.Context) {
	l := r.ledger
	limits := budget.Configured(r.Config)
	if r.Egress != nil {
		const leastDemand = 0.25 // enough to read an inventory, before which nothing is known
		headroom := 1 / r.Config.Scheduler.TargetUtilization
		share, err := r.Egress.Claim(ctx, r.Clock.Now(), egress.Demand{
			Priority1: max(l.Plan.Priority1Demand*headroom, leastDemand), Wanted: max(l.Plan.AtFloors*headroom, leastDemand),
			Most: limits.Rate, Burst: limits.Burst,
		})
		if err != nil {
			r.Log.Warn("the egress group could not be reached; keeping the last share", "error", err)
		} else {
			l.EgressShare = budget.Limits(share)
		}
		limits = budget.Limits{Rate: min(limits.Rate, l.EgressShare.Rate), Burst: min(limits.Burst, l.EgressShare.Burst)}
	}
	r.bucket = budget.Open(r.Config, r.Clock, l.TokenBucket, limits)
	r.session = &meraki.Session{
		Client: r.API, Bucket: r.bucket, RetryUntil: r.deadlines.poll.Add(5 * time.Second), Deadline: r.deadlines.fetch,
		Observe: func(a meraki.Attempt) {
			r.metrics.Attempt(a)
			r.calls.Add(1)
			if a.Kind == meraki.RateLimited {
				r.throttled.Add(1)
			}
		},
	}
	r.summary.Budget = int(schedule.Spendable(r.bucket.Read().Limits) * schedule.TickPeriod.Seconds())
}

// poll runs the poller, and commits along the way.
func (r *run) poll(ctx, storing context.Context) error {
	polling, cancel := context.WithCancel(ctx)
	defer cancel()
	stop := context.AfterFunc(storing, cancel) // answers that cannot be stored are not worth waiting for
	defer stop()
	return r.poller.Run(polling, func() error {
		if !r.shouldCommit() {
			return nil
		}
		return r.commit(storing)
	})
}

func (r *run) shouldCommit() bool {
	staged := r.ledger.Staged()
	if staged >= commitSamples || staged > 0 && r.Clock.Now().Sub(r.committed) >= commitPeriod {
		return true
	}
	// Priority 1 goes out as soon as it is in, unless the tick is about to end anyway.
	const shortTick = 60 // requests
	return r.poller.Priority1Answers() > r.priority1Committed && !r.poller.Priority1Pending() && r.poller.Backlog() > shortTick
}

// commit stores what has been polled so far, and has it sent and served.
func (r *run) commit(ctx context.Context) error {
	if _, err := r.poller.EnforceLimits(); err != nil {
		return err
	}
	r.ledger.TokenBucket = r.bucket.Read().State
	r.priority1Committed = r.poller.Priority1Answers()
	if err := r.store(ctx); err != nil {
		return err
	}
	r.offerCommit()
	r.publish()
	return nil
}

// conclude commits the last of the polling, with the collector's own series.
func (r *run) conclude(ctx context.Context, snapshot telemetry.GaugeInputs) (failure, err error) {
	l := r.ledger
	now := r.Clock.Now()
	if _, err := r.poller.EnforceLimits(); err != nil {
		return nil, err
	}
	outcome := r.poller.Conclude()
	r.report = outcome.Report
	r.summary.Groups = outcome.Polled
	r.summary.Failed = outcome.Failed
	r.summary.Backlog = r.poller.Backlog()
	if outcome.BackingOff {
		r.summary.Skipped = "backing off from an organization that refuses us"
	}

	r.dropEvents(telemetry.EventsCapped, r.poller.EventsCut(), "their source had more than MERAKI_EXPORTER_EVENTS__MAX_PER_TICK")
	r.noteProgress()
	snapshot.Now = now
	snapshot.Took = now.Sub(r.started)
	snapshot.Problems = telemetry.FindProblems(r.report, l, now)
	snapshot.Backlog = r.summary.Backlog
	snapshot.Groups = r.Groups
	snapshot.Report = r.report
	snapshot.Ledger = l
	snapshot.Inventory = r.Inventory()
	snapshot.Bucket = r.bucket.Read()
	snapshot.ManifestBytes = l.ManifestBytes()
	r.metrics.Set(snapshot)
	r.metrics.Ticks.WithLabelValues().Inc()
	if buckets := r.Config.Monitoring.HistogramBuckets; !slices.Equal(l.HistogramBuckets, buckets) {
		l.HistogramBuckets = buckets
		l.Counters = telemetry.WithoutDurations(l.Counters)
	}
	// Totals are committed with the series that show them, so they cannot go back.
	gauges, err := r.metrics.Gather(&l.Counters)
	if err != nil {
		return nil, err
	}
	note, err := r.report.Note()
	if err != nil {
		return nil, err
	}
	own := slices.DeleteFunc(append(gauges, l.Counters...), func(s series.Sample) bool { return l.SeriesBudget.LeavesOut(telemetry.FamilyOf(s.Name)) })
	l.Put(telemetry.OwnSeriesJob, group.OrgKey, ledger.OwnQueue, schedule.Record{PolledAt: now.UnixMilli(), Note: note}, own)
	return outcome.Failure, r.commit(ctx)
}

// acknowledge commits what the receiver has taken.
func (r *run) acknowledge(ctx context.Context) error {
	l := r.ledger
	now := r.Clock.Now()
	// This last commit is counted beforehand, at the size of the manifest before it, and so is the lease.
	const leaseUnits = 2
	r.summary.WriteUnits += leaseUnits
	r.metrics.StateUnits.WithLabelValues().Add(float64(r.summary.WriteUnits + l.ManifestBytes()/1024 + 1))
	if _, err := r.metrics.Gather(&l.Counters); err != nil {
		return err
	}
	l.Finished = now

	s := &r.summary
	s.Calls = int(r.calls.Load())
	s.Throttled = int(r.throttled.Load())
	s.OutboxAgeSeconds = r.outboxAge(now)
	for _, count := range l.Totals() {
		s.Series += count.Kept
	}
	if err := r.store(ctx); err != nil {
		return err
	}
	s.Problems = telemetry.FindProblems(r.report, l, now)
	r.problemsKnown = true
	return nil
}
