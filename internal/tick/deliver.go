package tick

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"meraki-collector/internal/clock"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/output"
	"meraki-collector/internal/telemetry"
)

// resumeDestinations takes up each destination's cursor, and gives up on what has waited too long for it.
func (r *run) resumeDestinations() error {
	l := r.ledger
	now := r.Clock.Now()
	snapshot := l.Snapshot()
	states := map[string]ledger.DestinationState{}
	for _, d := range r.Destinations {
		stored, known := l.Destinations[d.Name]
		state := d.Resume(stored, known, snapshot)
		missed, lost := d.GiveUp(&state.Cursor, snapshot, now)
		for _, m := range missed {
			if err := l.CarryMarkers(m.Chunk, m.Refused); err != nil {
				return err
			}
		}
		if lost > 0 {
			r.metrics.WriteDropped.WithLabelValues("expired", telemetry.SentBy(d.Name)).Add(float64(lost))
			r.Log.Warn("samples waited too long for the receiver and were dropped, which leaves a gap",
				"destination", d.Name, "samples", lost, "max_age", d.OutboxMaxAge.String())
		}
		states[d.Name] = state
	}
	l.Destinations = states
	return nil
}

// beginRelabels starts the move of any destination whose labels have changed.
func (r *run) beginRelabels(ctx context.Context) error {
	l := r.ledger
	for _, d := range r.Destinations {
		state := l.Destinations[d.Name]
		if !d.WantsRelabel(state.Cursor) {
			continue
		}
		// The markers that are staged are for the old labels, so they are committed before the move.
		if err := r.store(ctx); err != nil {
			return err
		}
		d.BeginRelabel(&state.Cursor, l.Snapshot(), l.Chunks.NextTimestamp(r.Clock.Now()))
		l.Destinations[d.Name] = state
		if err := r.store(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) startDeliveries(ctx context.Context) {
	l := r.ledger
	snapshot := l.Snapshot()
	// A tick that came late polls for less, but has as much to send.
	const leastSendTime = 25 * time.Second
	due := clock.Earlier(clock.Later(r.deadlines.poll, r.Clock.Now().Add(leastSendTime)), r.deadlines.send)
	tick := output.Tick{
		Clock: r.Clock, Catalogue: r.families, Timestamp: l.Chunks.NextTimestamp(r.Clock.Now()), Interrupted: l.Interrupted,
		Due: due, Deadline: r.deadlines.send, Once: r.once,
	}
	for _, d := range r.Destinations {
		r.deliveries = append(r.deliveries, d.Start(ctx, l.Destinations[d.Name], snapshot, tick))
	}
}

// noteProgress puts the deliveries' cursors in the ledger, for its next commit.
func (r *run) noteProgress() {
	for i, delivery := range r.deliveries {
		r.ledger.Destinations[r.Destinations[i].Name] = delivery.State()
	}
}

// offerCommit tells the deliveries of a commit.
func (r *run) offerCommit() {
	snapshot := r.ledger.Snapshot()
	for _, delivery := range r.deliveries {
		delivery.Offer(snapshot)
	}
}

// finishDeliveries waits for them all. It returns an error if no output works.
func (r *run) finishDeliveries() error {
	var failures []error
	for i, delivery := range r.deliveries {
		name := r.Destinations[i].Name
		result := delivery.Finish()
		r.countDelivery(name, result)
		if err := r.reportDelivery(name, result); err != nil {
			failures = append(failures, err)
		}
	}
	r.noteProgress()

	othersWork := len(failures) < len(r.deliveries) || r.Observer != nil
	if r.once || !othersWork {
		return inOneLine(failures...)
	}
	for _, err := range failures {
		r.Log.Warn("a receiver took nothing; the other outputs go on", "error", err)
	}
	return nil
}

// inOneLine joins the errors that are not nil. Unlike errors.Join, it makes no second line.
func inOneLine(errs ...error) error {
	var joined error
	for _, err := range errs {
		if joined != nil && err != nil {
			err = fmt.Errorf("%w; also, %w", joined, err)
		}
		joined = cmp.Or(err, joined)
	}
	return joined
}

func (r *run) countDelivery(destination string, result output.Result) {
	m := r.metrics
	sentBy := telemetry.SentBy(destination)
	m.WriteRequests.WithLabelValues(sentBy).Add(float64(result.Requests))
	m.WriteBytes.WithLabelValues(sentBy).Add(float64(result.Bytes))
	m.WriteSamples.WithLabelValues(sentBy).Add(float64(result.Accepted))
	m.WriteFailures.WithLabelValues(sentBy).Add(float64(result.Failures))
	m.WriteDropped.WithLabelValues("refused", sentBy).Add(float64(result.Refused))
	m.WriteDropped.WithLabelValues("replayed", sentBy).Add(float64(result.Replayed))
	m.WriteDropped.WithLabelValues("left_out", sentBy).Add(float64(result.LeftOut))
	m.WritePartlyRefused.WithLabelValues(sentBy).Add(float64(result.PartlyRefused))
	r.summary.Samples += result.Accepted
	r.summary.SentBytes += result.Bytes
}

// reportDelivery returns an error if nothing got through, and otherwise logs whatever went wrong.
func (r *run) reportDelivery(destination string, result output.Result) error {
	log := r.Log.With("destination", destination)
	lastNotice := r.ledger.Destinations[destination].Health.Notice
	if result.Notice != "" && result.Notice != lastNotice {
		log.Warn(result.Notice)
	}
	if result.Refusal != nil {
		log.Warn("the receiver refused samples", "at_most", result.Refused+result.PartlyRefused, "reason", result.Refusal)
	}
	nothingTaken := result.Accepted == 0
	switch {
	case result.Err != nil && (nothingTaken || r.once): // after --once, no later tick will send the rest
		return result.Err
	case result.Err != nil:
		log.Warn("not everything was sent; the rest stays in the outbox", "error", result.Err)
	case result.Refusal != nil && nothingTaken:
		return fmt.Errorf("the receiver refused samples of every request: %w", result.Refusal)
	}
	return nil
}

// outboxes returns what each destination has yet to be sent, by its name.
func (r *run) outboxes() map[string]ledger.Outbox {
	outboxes := map[string]ledger.Outbox{}
	for name, destination := range r.ledger.Destinations {
		outboxes[name] = r.ledger.OutboxOf(destination)
	}
	return outboxes
}

func (r *run) outboxAge(now time.Time) float64 {
	return r.ledger.Outbox().Age(now).Round(time.Second).Seconds()
}
