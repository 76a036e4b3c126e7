package tick

import (
	"context"
	"errors"
	"fmt"
	"time"

	"meraki-collector/internal/ledger"
	"meraki-collector/internal/ledger/state"
)

const (
	leasePatience = 75 * time.Second
	leaseRetry    = 500 * time.Millisecond
)

// longestDeadlines are those that the lease is taken for, before the state has said when the minute began.
func (r *run) longestDeadlines(ctx context.Context, now time.Time) deadlines {
	start := r.started
	if r.once {
		start = now.Add(30 * 24 * time.Hour)
	}
	return deadlinesFor(start, now).within(ctx, now)
}

// acquire takes the lease, and waits for it if another tick has it.
func (r *run) acquire(ctx context.Context) (tookOver bool, err error) {
	for {
		now := r.Clock.Now()
		r.deadlines = r.longestDeadlines(ctx, now)
		tookOver, err = r.Store.Acquire(ctx, r.token, now, r.deadlines.end)
		limit, limited := ctx.Deadline()
		outOfTime := now.Sub(r.started) > leasePatience || limited && time.Until(limit) < shortestWindow
		if !errors.Is(err, state.ErrLeaseHeld) || outOfTime {
			return tookOver, err
		}
		if err := r.Clock.SleepUntil(ctx, r.Clock.Now().Add(leaseRetry)); err != nil {
			return false, err
		}
	}
}

func (r *run) release(ctx context.Context) {
	if err := r.Store.Release(ctx, r.token); err != nil {
		r.Log.Warn("the lease could not be released, and will run out instead", "error", err)
	}
}

// abandon cuts short the lease of a tick that could not commit. It is not
// released, since what the tick spent is not on record and its last write may yet
// land: the next one must wait for the bucket to fill, and take the lease over.
func (r *run) abandon(ctx context.Context) {
	const cooling = 5 * time.Second
	if now := r.Clock.Now(); now.Add(cooling).Before(r.deadlines.end) {
		_, _ = r.Store.Acquire(ctx, r.token, now, now.Add(cooling)) // failing that, it runs its course
	}
}

// open loads the state. After a takeover it first moves the manifest's revision
// on, so that the old holder, should it wake, can commit nothing.
func (r *run) open(ctx context.Context, tookOver bool) error {
	const attempts = 3 // the old holder may still be committing
	for attempt := 1; ; attempt++ {
		l, err := ledger.Open(ctx, r.Store, r.ledger)
		if err != nil {
			return err
		}
		// State from after this lease's end means that the clock has stepped back, and
		// perhaps that this process slept through a takeover. Only the store can tell.
		if l.Chunks.LastTimestamp() > r.deadlines.end.UnixMilli() {
			if err := r.confirmLease(ctx); err != nil {
				return err
			}
			tookOver = true
		}
		r.ledger = l
		if !tookOver {
			return nil
		}
		l.Interrupted = l.Chunks.LastTimestamp()
		err = r.store(ctx)
		if !errors.Is(err, state.ErrConflict) || attempt == attempts {
			return err
		}
	}
}

func (r *run) confirmLease(ctx context.Context) error {
	stillThere, err := r.Store.Acquire(ctx, r.token, r.Clock.Now(), r.deadlines.end)
	if err != nil {
		return fmt.Errorf("confirming the lease: %w", err)
	}
	if !stillThere {
		return errors.New("the lease was lost while this tick was frozen")
	}
	return nil
}

// store commits the ledger as it stands.
func (r *run) store(ctx context.Context) error {
	now := r.Clock.Now()
	if now.After(r.deadlines.end) {
		return fmt.Errorf("the lease ran out %s ago, so this tick's work is discarded", now.Sub(r.deadlines.end).Round(time.Second))
	}
	r.noteProgress()
	units, err := r.ledger.Commit(ctx, r.token, now)
	r.summary.WriteUnits += units
	r.summary.ManifestBytes = r.ledger.ManifestBytes()
	r.committed = now
	return err
}
