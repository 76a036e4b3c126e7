package output

import (
	"context"
	"fmt"
	"time"

	"meraki-collector/internal/clock"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/ledger/event"
)

// An EventSink makes one request with events, in one protocol.
type EventSink interface {
	SendEvents(context.Context, []event.Event) Reply
}

// An EventDestination is one place that events go to.
type EventDestination struct {
	Name string // that the outbox knows it by
	Sink EventSink
}

// An EventResult says what became of the batches that a destination was owed.
type EventResult struct {
	Done          []*ledger.EventBatch // taken, or refused for good
	Sent, Refused int                  // events
	Refusal       error
	// Err says why some batches must wait for a later tick, and RetryAt how long the receiver asked us to stay away.
	Err     error
	RetryAt time.Time
}

// A receiver may fail on one batch alone, so that does not stop the others. One that fails on a second in a row is down.
const failedBatchesInARow = 2

// Deliver sends batches in order, one request at a time, until the deadline. It never pauses: the next tick is the retry.
func (d EventDestination) Deliver(ctx context.Context, batches []*ledger.EventBatch, c clock.Clock, deadline time.Time) EventResult {
	var result EventResult
	failures := 0
	for _, batch := range batches {
		if ctx.Err() != nil || c.Now().After(deadline) {
			result.Err = errNoTime
			break
		}
		events, err := batch.Events()
		if err != nil {
			result.refuse(batch.Count, fmt.Errorf("they could not be read from the state: %w", err))
			result.Done = append(result.Done, batch)
			continue
		}
		failure, failed := d.send(clock.WithTime(ctx, c.Now()), events, &result)
		if !failed {
			result.Done = append(result.Done, batch)
			failures = 0
			continue
		}
		result.Err = failure.Err
		failures++
		if failure.RetryAfter > 0 {
			result.RetryAt = c.Now().Add(min(failure.RetryAfter, longestRetry))
		}
		if !worthAnotherTry(failure) || failures == failedBatchesInARow {
			break
		}
	}
	return result
}

// send returns the answer that left some of the events neither taken nor refused, if there was one.
func (d EventDestination) send(ctx context.Context, events []event.Event, result *EventResult) (failure Reply, failed bool) {
	reply := d.Sink.SendEvents(ctx, events)
	if worthAnotherTry(reply) { // a connection goes stale while Lambda has the process frozen
		reply = d.Sink.SendEvents(ctx, events)
	}
	switch {
	case reply.Outcome == Accepted:
		result.Sent += len(events)
	case reply.Outcome == TooLarge && len(events) > 1:
		half := len(events) / 2
		failure, failed = d.send(ctx, events[:half], result)
		if !failed {
			failure, failed = d.send(ctx, events[half:], result)
		}
	case reply.Outcome == Rejected, reply.Outcome == TooLarge:
		result.Sent += reply.Stored
		result.refuse(len(events)-reply.Stored, reply.Err)
	default:
		return reply, true
	}
	return failure, failed
}

// worthAnotherTry reports whether a failure may be a passing one, and is quick enough to risk again.
func worthAnotherTry(reply Reply) bool {
	const quick = 2 * time.Second
	return reply.Outcome == Unavailable && reply.RetryAfter == 0 && reply.Took < quick
}

func (r *EventResult) refuse(events int, why error) {
	r.Refused += events
	r.Refusal = why
}
