package output

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"meraki-collector/internal/ledger"
)

// conclude learns from the tick, and sums up the receiver's health.
func (d *Delivery) conclude(cancelled bool) {
	now := d.clock.Now()
	result := &d.sender.result
	health := &d.state.Health
	d.state.Cursor.FreshSamples = d.freshSamples()
	d.passStuckChunks()
	if !cancelled && !d.tick.Once {
		d.learnCapacity(now)
	}
	if result.Err == nil && result.Accepted == 0 {
		result.Err = d.sender.lastFailure // the tick ended during the pause that it asked for
	}
	if result.Err == nil && !cancelled {
		result.Err = d.lag(now)
	}

	health.Notice = result.Notice
	health.Error = ""
	if result.Err != nil {
		health.Error = result.Err.Error()
	}
	switch {
	case result.Refusal != nil:
		health.RefusedAt = now
		health.Refusal = result.Refusal.Error()
		health.Families = slices.Sorted(maps.Keys(d.sender.refusedFamilies))
	case now.Sub(health.RefusedAt) > refusalRemembered:
		health.RefusedAt = time.Time{}
		health.Refusal = ""
		health.Families = nil
	}
}

// passStuckChunks gives up on a chunk that keeps failing alone, so that it does not block its queue.
func (d *Delivery) passStuckChunks() {
	cursor := &d.state.Cursor
	result := &d.sender.result
	for queue := range ledger.Queues {
		waiting := d.outbox(queue)
		if !d.stuck[queue] || !d.choices.blocked[queue] || len(waiting) == 0 {
			cursor.Stuck[queue] = 0
			continue
		}
		cursor.Stuck[queue]++
		if cursor.Stuck[queue] < ticksStuck {
			continue
		}
		d.markDelivered(waiting[0], true)
		cursor.Resent[waiting[0].Timestamp] = failedAlone
		delete(cursor.Sliced, waiting[0].Timestamp)
		result.Refused += waiting[0].Size()
		result.Refusal = result.Err
		cursor.Stuck[queue] = ticksStuck - 1 // the next goes after one tick, unless it gets through
	}
}

// lag returns an error if the receiver, without failing, is too slow to keep every series queryable.
func (d *Delivery) lag(now time.Time) error {
	oldest := now.UnixMilli()
	for _, c := range d.snapshot.Chunks {
		if d.state.Cursor.Undelivered(c) {
			oldest = min(oldest, c.Timestamp-nearLookbackAge.Milliseconds()/2) // what it replaces is older still
		} else if c.Queue == ledger.BulkQueue && c.LiveSize() > 0 {
			oldest = min(oldest, d.lastSent(c))
		}
	}
	if !d.choices.ranOutOfTime || now.UnixMilli()-oldest < nearLookbackAge.Milliseconds() {
		return nil
	}
	s := &d.sender
	rate := float64(s.result.Accepted) / max(1, now.Sub(d.began).Seconds())
	if s.pacer.throttled || s.pacer.holdsBack() {
		return fmt.Errorf("the receiver's rate limit lets through only %.0f samples a second; if this lasts, raise it or send fewer series", rate)
	}
	return fmt.Errorf("the tick had time for only %.0f samples a second, with %d requests in flight that took %s each; "+
		"if this lasts, use a faster or nearer receiver, or send fewer series", rate, s.inFlightLimit(), s.latency.Round(time.Millisecond))
}
