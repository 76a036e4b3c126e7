package tick

import (
	"context"
	"errors"
	"time"

	"meraki-collector/internal/ledger"
	"meraki-collector/internal/remotewrite"
	"meraki-collector/internal/series"
)

const (
	// A series is sent again by the first tick that finds it within this of the
	// period, since the next may be two minutes off. If that one is killed, its lease
	// stands for 90 s more; the longest period allowed is what still fits in the lookback.
	resendTolerance = 45 * time.Second
	// After a failure the receiver is left alone for this long.
	sendRest = 10 * time.Second
)

// A sender delivers the outbox and the re-sends, beside polling.
//
// It keeps each series in order by sending one batch at a time, a lane's chunks
// oldest first. Re-sends all carry a timestamp from before this tick's first
// commit, and leave out whatever has been replaced by the time they are sent.
type sender struct {
	*run
	state *ledger.Ledger

	stamp     int64 // of the re-sends
	resendAll bool
	wakeUp    chan struct{}
	done      chan struct{}

	batch, chunk []series.Sample // reused
	total        remotewrite.Result
	refused      remotewrite.Result // of samples that were new to the receiver
	err          error
	failedAt     time.Time
}

func (r *run) newSender() *sender {
	return &sender{run: r, state: r.ledger, stamp: r.ledger.Stamp(r.Clock.Now()), wakeUp: make(chan struct{}, 1), done: make(chan struct{})}
}

func (s *sender) start(ctx context.Context) {
	go func() {
		defer close(s.done)
		for more := true; more; _, more = <-s.wakeUp {
			if s.err == nil || s.Clock.Now().Sub(s.failedAt) >= sendRest {
				s.note(s.drain(ctx))
			}
		}
	}()
}

// wake tells the sender of a commit.
func (s *sender) wake() {
	select {
	case s.wakeUp <- struct{}{}:
	default:
	}
}

// finish waits for the sender, and returns an error if delivery failed as a whole.
func (s *sender) finish() error {
	close(s.wakeUp)
	<-s.done
	if s.refused.Refused > 0 {
		s.Log.Warn("the receiver refused samples", "samples", s.refused.Refused, "reason", s.refused.Refusal)
	}
	switch {
	case s.total.Accepted == 0 && s.err != nil:
		return s.err
	case s.total.Accepted == 0 && s.refused.Refused > 0:
		return errors.New("the receiver refused every sample (" + s.refused.Refusal + "); check MERAKI_EXPORTER_REMOTE_WRITE__URL and the receiver's limits")
	case s.err != nil && s.once:
		return s.err // no later tick will send the rest
	case s.err != nil:
		s.Log.Warn("not everything was sent; the rest stays in the outbox", "error", s.err)
	}
	return nil
}

func (s *sender) note(err error) {
	if s.err = err; err != nil {
		s.failedAt = s.Clock.Now()
		s.metrics.WriteFailures.WithLabelValues().Inc()
	}
}

// outcome updates the record of the receiver's trouble.
func (s *sender) outcome(d ledger.Delivery, now time.Time) ledger.Delivery {
	const remembered = time.Hour
	if s.refused.Refused > 0 {
		d = ledger.Delivery{RefusedAt: now, Refusal: s.refused.Refusal, Families: s.refused.RefusedFamilies}
	} else if now.Sub(d.RefusedAt) > remembered {
		d = ledger.Delivery{}
	}
	if d.Error = ""; s.err != nil {
		d.Error = s.err.Error()
	}
	return d
}

// drain sends until nothing is owed, looking for more urgent work after each batch.
func (s *sender) drain(ctx context.Context) error {
	for {
		sent, err := s.sendNext(ctx)
		if !sent || err != nil {
			return err
		}
	}
}

func (s *sender) sendNext(ctx context.Context) (bool, error) {
	for _, lane := range []ledger.Lane{ledger.Urgent, ledger.Own, ledger.Bulk} {
		if outbox := s.state.Undelivered(lane); len(outbox) > 0 {
			return true, s.deliver(ctx, outbox[0])
		}
		before := s.stamp
		if lane == ledger.Bulk && !s.resendAll {
			before -= (s.Config.RemoteWrite.ResendPeriod - resendTolerance).Milliseconds()
		}
		if due := s.state.SentBefore(lane, before); len(due) > 0 && lane != ledger.Own {
			return true, s.resend(ctx, due)
		}
	}
	return false, nil
}

// deliver sends a chunk in requests of its own. If it is a replay of what the
// receiver already has, its refusal then takes no new sample with it.
func (s *sender) deliver(ctx context.Context, c *ledger.Chunk) (err error) {
	if s.chunk, err = s.state.Samples(c, s.chunk); err != nil {
		return err
	}
	result, err := s.write(ctx, s.chunk, c.Stamp, c.Stamp < s.stamp)
	if err == nil {
		s.state.Delivered(c, result.Refused > 0)
	}
	return err
}

// resend sends the live series of as many of the chunks as make a batch.
func (s *sender) resend(ctx context.Context, due []*ledger.Chunk) (err error) {
	s.batch = s.batch[:0]
	taken := 0
	for ; taken < len(due) && len(s.batch) < ledger.MaxChunkSeries/2; taken++ {
		if s.chunk, err = s.state.LiveSamples(due[taken], s.chunk); err != nil {
			return err
		}
		s.batch = append(s.batch, s.chunk...)
	}
	if _, err = s.write(ctx, s.batch, s.stamp, false); err == nil {
		s.state.Resent(due[:taken], s.stamp)
	}
	return err
}

func (s *sender) write(ctx context.Context, samples []series.Sample, stamp int64, replay bool) (result remotewrite.Result, err error) {
	if s.Receiver == nil {
		result.Accepted = len(samples)
	} else {
		result, err = s.Receiver.Write(ctx, remotewrite.Batch{Samples: samples, Stamp: stamp, Common: s.state.Labels, Deadline: s.deadlines.send})
	}
	s.total.Add(result)
	s.metrics.WriteRequests.WithLabelValues().Add(float64(result.Requests))
	s.metrics.WriteBytes.WithLabelValues().Add(float64(result.Bytes))
	s.metrics.WriteSamples.WithLabelValues().Add(float64(result.Accepted))
	reason := "replayed"
	if !replay {
		reason = "refused"
		s.refused.Add(result)
	}
	s.metrics.WriteDropped.WithLabelValues(reason).Add(float64(result.Refused))
	return result, err
}
