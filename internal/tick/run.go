package tick

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"meraki-collector/internal/budget"
	"meraki-collector/internal/egress"
	"meraki-collector/internal/group"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/meraki"
	"meraki-collector/internal/schedule"
	"meraki-collector/internal/state"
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

	metrics *telemetry.Metrics
	bucket  *budget.Bucket
	session *meraki.Session
	sender  *sender
	agenda  schedule.Agenda
	out     *group.Out

	jobs     []*job
	results  chan result
	inFlight int
	spent    [deferredClass + 1]int // tasks started, by class

	probing bool  // only the organization's own record is asked for, to see if it lets us in
	halted  error // it does not

	committed     time.Time
	urgentResults bool // since then

	calls, throttled atomic.Int64
}

// work runs the tick on open state. A failure is of collection or delivery,
// with state in good order; after an err, it is not.
func (r *run) work(ctx, storing context.Context) (failure, err error) {
	l := r.ledger
	r.metrics = telemetry.New(r.Config)
	r.committed = r.Clock.Now()
	before := telemetry.Snapshot{SeriesBefore: maps.Clone(l.Totals())}
	if l.Lost > 0 {
		r.metrics.StateLost.WithLabelValues().Add(float64(l.Lost))
		r.Log.Warn("part of the state was missing or damaged; its targets will be polled again", "chunks", l.Lost)
	}

	sending, stopSending := r.outlasting(ctx, sendGrace, r.deadlines.send)
	defer stopSending()
	r.sender = r.newSender()
	if err := r.tidy(); err != nil {
		return nil, err
	}
	before.Outbox = l.Outbox()
	r.openBucket(ctx)
	r.begin()
	// Only now that what has expired is ended, since this commits.
	if err := r.sender.relabel(sending, storing); err != nil {
		return nil, err
	}

	r.sender.start(sending)
	err = r.poll(ctx, storing)
	if err == nil {
		failure, err = r.conclude(storing, before)
	}
	if err != nil {
		if errors.Is(err, state.ErrConflict) { // otherwise the lease is still ours, and re-sends can finish
			stopSending()
		}
		_ = r.sender.finish() // err matters more
		return nil, err
	}
	undelivered := r.sender.finish()
	if ctx.Err() != nil {
		failure, undelivered = nil, nil // asked to stop; what is left stays in the outbox
	}
	if err := r.acknowledge(storing); err != nil {
		return nil, err
	}
	if failure != nil && undelivered != nil {
		return errors.New(failure.Error() + "; also, " + undelivered.Error()), nil
	}
	return errors.Join(failure, undelivered), nil
}

// tidy gives up on what is too old to send, and merges old chunks.
func (r *run) tidy() error {
	now := r.Clock.Now()
	dropped, err := r.ledger.Abandon(now.Add(-r.Config.RemoteWrite.OutboxMaxAge))
	if err != nil {
		return err
	}
	if dropped > 0 {
		r.metrics.WriteDropped.WithLabelValues("expired").Add(float64(dropped))
		r.Log.Warn("samples waited too long for the receiver and were dropped, which leaves a gap",
			"samples", dropped, "max_age", r.Config.RemoteWrite.OutboxMaxAge.String())
	}
	return r.ledger.Compact(now)
}

func (r *run) openBucket(ctx context.Context) {
	l, limits := r.ledger, budget.Configured(r.Config)
	if r.Egress != nil {
		const leastDemand = 0.25 // enough to read an inventory, before which nothing is known
		headroom := 1 / r.Config.Scheduler.TargetUtilization
		share, err := r.Egress.Claim(ctx, r.Clock.Now(), egress.Demand{
			Essential: max(l.Plan.Essential*headroom, leastDemand), Wanted: max(l.Plan.AtFloors*headroom, leastDemand),
			Most: limits.Rate, Burst: limits.Burst,
		})
		if err != nil {
			r.Log.Warn("the egress group could not be reached; keeping the last share", "error", err)
		} else {
			l.Share = budget.Limits(share)
		}
		limits = budget.Limits{Rate: min(limits.Rate, l.Share.Rate), Burst: min(limits.Burst, l.Share.Burst)}
	}
	r.bucket = budget.Open(r.Config, r.Clock, l.Budget, limits)
	r.session = &meraki.Session{
		Client: r.API, Bucket: r.bucket, RetryUntil: r.deadlines.poll.Add(5 * time.Second), Deadline: r.deadlines.fetch,
		Observe: func(a meraki.Attempt) {
			r.metrics.Attempt(a)
			if r.calls.Add(1); a.Kind == meraki.RateLimited {
				r.throttled.Add(1)
			}
		},
	}
	r.summary.Budget = int(schedule.Spendable(r.bucket.Read().Limits) * schedule.TickPeriod.Seconds())
}

// commit stores what has been polled so far, and has it sent.
func (r *run) commit(ctx context.Context) error {
	if err := r.applyCaps(); err != nil {
		return err
	}
	r.ledger.Budget, r.urgentResults = r.bucket.Read().State, false
	if err := r.store(ctx); err != nil {
		return err
	}
	r.sender.wake()
	return nil
}

// conclude commits the last of the polling, with the collector's own series.
func (r *run) conclude(ctx context.Context, snapshot telemetry.Snapshot) (failure, err error) {
	l, now := r.ledger, r.Clock.Now()
	r.refresh(slices.DeleteFunc(slices.Clone(r.jobs), func(j *job) bool {
		return !j.Derived() || !slices.ContainsFunc(j.requires, func(need *job) bool { return need.unannounced })
	}))
	if err := r.applyCaps(); err != nil {
		return nil, err
	}
	if failure = r.collectionFailure(); failure == nil {
		r.suspectOutage()
	}
	r.countRuns(now)
	report := r.report(now)
	if failure != nil {
		report.Error = failure.Error()
	}

	snapshot.Now, snapshot.Took, snapshot.Up, snapshot.Backlog = now, now.Sub(r.started), failure == nil, r.summary.Backlog
	snapshot.Groups, snapshot.Report, snapshot.Ledger, snapshot.Inventory = r.Groups, report, l, r.inventory
	snapshot.Bucket, snapshot.ManifestBytes = r.bucket.Read(), l.ManifestBytes()
	r.metrics.Set(snapshot)
	r.metrics.Ticks.WithLabelValues().Inc()
	if buckets := r.Config.Monitoring.HistogramBuckets; !slices.Equal(l.Buckets, buckets) {
		l.Buckets, l.Counters = buckets, telemetry.WithoutDurations(l.Counters)
	}
	// Totals are committed with the series that show them, so they cannot go back.
	gauges, err := r.metrics.Gather(&l.Counters)
	if err != nil {
		return nil, err
	}
	note, err := report.Note()
	if err != nil {
		return nil, err
	}
	l.Put(telemetry.Job, group.OrgKey, ledger.Own, schedule.Record{Polled: now.UnixMilli(), Note: note}, append(gauges, l.Counters...))
	return failure, r.commit(ctx)
}

// acknowledge commits what the receiver has taken.
func (r *run) acknowledge(ctx context.Context) error {
	l, now := r.ledger, r.Clock.Now()
	// This last commit is counted beforehand, at the size of the manifest before it, and so is the lease.
	const leaseUnits = 2
	r.summary.WriteUnits += leaseUnits
	r.metrics.StateUnits.WithLabelValues().Add(float64(r.summary.WriteUnits + l.ManifestBytes()/1024 + 1))
	if _, err := r.metrics.Gather(&l.Counters); err != nil {
		return err
	}
	l.Finished, l.Delivery = now, r.sender.outcome(l.Delivery, now)

	s := &r.summary
	s.Calls, s.Throttled = int(r.calls.Load()), int(r.throttled.Load())
	s.Samples, s.SentBytes, s.OutboxAgeSeconds = r.sender.total.Accepted, r.sender.total.Bytes, l.Outbox().Age(now).Round(time.Second).Seconds()
	for _, count := range l.Totals() {
		s.Series += count.Kept
	}
	slices.SortFunc(s.Groups, strings.Compare)
	return r.store(ctx)
}

// applyCaps enforces the series limits, if dropping was asked for.
func (r *run) applyCaps() error {
	limits := r.Config.Cardinality
	collectorOf, offered := map[string]string{}, map[string]int{}
	needed := false
	for f := range r.selection.Families {
		count := r.ledger.Totals()[f.Name]
		collectorOf[f.Name] = f.Group.Collector.Label
		offered[f.Group.Collector.Label] += count.Kept
		over := count.Kept > limits.MaxSeriesPerFamily ||
			limits.MaxSeriesPerCollector > 0 && offered[f.Group.Collector.Label] > limits.MaxSeriesPerCollector
		needed = needed || count.Dropped > 0 || over && limits.Action == "drop"
	}
	if !needed {
		return nil
	}
	kept := map[string]int{} // by family, and by collector
	return r.ledger.Cap(func(family string, offered int) int {
		collector, capped := collectorOf[family]
		if !capped || limits.Action != "drop" {
			return offered
		}
		room := min(offered, limits.MaxSeriesPerFamily-kept[family])
		if limits.MaxSeriesPerCollector > 0 {
			room = min(room, limits.MaxSeriesPerCollector-kept[collector])
		}
		kept[family] += room
		kept[collector] += room
		return room
	})
}
