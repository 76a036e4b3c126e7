package output

import (
	"cmp"
	"slices"
	"time"

	"meraki-collector/internal/ledger"
	"meraki-collector/internal/schedule"
)

// Cursor.Resent has these in place of a timestamp for a chunk whose series the receiver lacks.
const (
	neverSent   = -1
	relabelled  = -2 // it has them only under the old labels
	failedAlone = -3 // it failed on this chunk and on no other
)

const (
	// describePeriod is how often help and type are sent. Mimir forgets them after 10 minutes.
	describePeriod = 5 * time.Minute
	// overrun is how long after it is due a tick may go on with work that could wait, if it need not pause for it.
	overrun = 2 * time.Second
	// ownSeriesPatience bounds the wait for the collector's own series, in a run that takes long to get to them.
	ownSeriesPatience = 5 * time.Minute
)

// A tickChoices is what a delivery remembers, within its tick, about the choice of work.
type tickChoices struct {
	early   map[int64]bool // chunks that are sent again before they are due
	probing bool           // all are, to see if the receiver takes more than it did
	widened bool           // all are, since some series that were left out no longer are
	probed  bool           // the tick began by probing; a 429 ends that

	blocked         [ledger.Queues]bool // the queue's oldest chunk has just failed
	lastFailedTried int64               // the timestamp of the last failedAlone chunk that was tried
	ranOutOfTime    bool                // for the work that can wait
	pastDeadline    bool                // for any
}

func (q *tickChoices) outOfTime(b *batch) {
	q.ranOutOfTime = true
	if b.cannotWait {
		q.pastDeadline = true
	}
}

// nextBatch returns the most important work that is owed, or nil if there is none.
func (d *Delivery) nextBatch() (*batch, error) {
	if d.choices.pastDeadline {
		return nil, nil
	}
	for _, queue := range []ledger.Queue{ledger.Priority1Queue, ledger.OwnQueue} {
		if b, err := d.newValues(queue, true); b != nil || err != nil {
			return b, err
		}
		due := d.resendable(queue, func(c *ledger.Chunk, age time.Duration) bool {
			return queue == ledger.Priority1Queue && age > 0 || d.lastSent(c) < 0 // each tick replaces the collector's own
		})
		if len(due) > 0 {
			return d.resendBatch(due, true)
		}
	}

	// A receiver with a series limit keeps those that came first.
	if !d.state.Cursor.OwnSeriesSent && d.clock.Now().Sub(d.began) < ownSeriesPatience {
		return nil, nil
	}
	nearLookback := d.resendable(ledger.BulkQueue, func(_ *ledger.Chunk, age time.Duration) bool { return age >= nearLookbackAge })
	if len(nearLookback) > 0 {
		return d.resendBatch(nearLookback, true)
	}
	if d.choices.ranOutOfTime {
		return nil, nil
	}
	if d.clock.Now().Sub(d.state.Cursor.DescribedAt).Abs() >= describePeriod {
		return d.descriptionBatch(), nil
	}
	if b, err := d.newValues(ledger.BulkQueue, false); b != nil || err != nil {
		return b, err
	}
	if due := d.resendable(ledger.BulkQueue, d.wantsResend); len(due) > 0 {
		return d.resendBatch(due, false)
	}
	return d.failedChunkBatch()
}

// failedChunkBatch gives a chunk that failed alone its one try of the tick: last, and alone, so that it takes nothing with it.
func (d *Delivery) failedChunkBatch() (*batch, error) {
	for _, c := range d.snapshot.Chunks {
		if d.lastSent(c) == failedAlone && c.Timestamp > d.choices.lastFailedTried && c.LiveSize() > 0 && d.state.Cursor.OwedIndex(c) < 0 {
			d.choices.lastFailedTried = c.Timestamp
			return d.resendBatch([]*ledger.Chunk{c}, false)
		}
	}
	return nil, nil
}

// newValues returns a batch of a queue's outbox. Under new labels, that waits until the queue's series are ended under the old.
func (d *Delivery) newValues(queue ledger.Queue, cannotWait bool) (*batch, error) {
	if d.choices.blocked[queue] {
		return nil, nil
	}
	cursor := d.state.Cursor
	waiting := d.outbox(queue)
	var owing []*ledger.Chunk
	for _, c := range d.snapshot.Chunks {
		if c.Queue == queue && cursor.OwedIndex(c) >= 0 {
			owing = append(owing, c)
		}
	}
	if len(owing) > 0 {
		waiting = slices.DeleteFunc(waiting, func(c *ledger.Chunk) bool { return c.Timestamp > cursor.Relabel.Timestamp })
	}
	switch {
	case len(waiting) > 0:
		return d.outboxBatch(waiting, cannotWait)
	case len(owing) > 0:
		return d.relabelBatch(owing, cannotWait)
	}
	return nil, nil
}

// outbox returns a queue's undelivered chunks, oldest first.
func (d *Delivery) outbox(queue ledger.Queue) []*ledger.Chunk {
	var waiting []*ledger.Chunk
	for _, c := range d.snapshot.Chunks {
		if c.Queue == queue && d.state.Cursor.Undelivered(c) {
			waiting = append(waiting, c)
		}
	}
	return waiting
}

// lastSent returns the timestamp that the receiver has a delivered chunk's series with, or a negative number if it lacks them.
func (d *Delivery) lastSent(c *ledger.Chunk) int64 {
	return cmp.Or(d.state.Cursor.Resent[c.Timestamp], c.Timestamp)
}

// age returns how old a chunk's series were at the receiver when the tick began.
func (d *Delivery) age(c *ledger.Chunk) time.Duration {
	return time.Duration(d.tick.Timestamp-d.lastSent(c)) * time.Millisecond
}

// resendable returns a queue's delivered chunks that have live series and pass a test, the longest unsent first.
func (d *Delivery) resendable(queue ledger.Queue, wanted func(c *ledger.Chunk, age time.Duration) bool) []*ledger.Chunk {
	cursor := d.state.Cursor
	var chunks []*ledger.Chunk
	for _, c := range d.snapshot.Chunks {
		if c.Queue != queue || cursor.Undelivered(c) || d.lastSent(c) == failedAlone {
			continue
		}
		if wanted(c, d.age(c)) && cursor.OwedIndex(c) < 0 && c.LiveSize() > 0 {
			chunks = append(chunks, c)
		}
	}
	slices.SortStableFunc(chunks, func(a, b *ledger.Chunk) int { return cmp.Compare(d.lastSent(a), d.lastSent(b)) })
	return chunks
}

func (d *Delivery) wantsResend(c *ledger.Chunk, age time.Duration) bool {
	return d.destination.ResendPeriod.due(age) || age > 0 && (d.choices.probing || d.choices.widened || d.choices.early[c.Timestamp])
}

// planEarlyResends levels the load. After an outage everything is sent in one tick, and
// so would be again in every second one; some of the next tick's share is sent now instead.
func (d *Delivery) planEarlyResends() {
	period := d.destination.ResendPeriod
	var candidates []*ledger.Chunk
	now := 0
	next := 0
	for _, c := range d.snapshot.Chunks {
		age := d.age(c)
		switch {
		case c.Queue != ledger.BulkQueue:
		case period.due(age):
			now += c.LiveSize()
		case period.due(age + schedule.TickPeriod):
			next += c.LiveSize()
			candidates = append(candidates, c)
		}
	}
	// Polls come unevenly too, and evening that out would only add samples.
	if next <= 2*now || period.due(schedule.TickPeriod) {
		return
	}
	slices.SortStableFunc(candidates, func(a, b *ledger.Chunk) int { return cmp.Compare(d.lastSent(a), d.lastSent(b)) })
	d.choices.early = map[int64]bool{}
	for _, c := range candidates {
		size := c.LiveSize()
		if size < next-now {
			d.choices.early[c.Timestamp] = true
			now += size
			next -= size
		}
	}
}

// samplesToSend estimates the samples that this tick has yet to send, those that polling has yet to bring included.
func (d *Delivery) samplesToSend() int {
	cursor := d.state.Cursor
	samples := max(0, cursor.FreshSamples-d.freshSamples())
	for _, c := range d.snapshot.Chunks {
		if cursor.Undelivered(c) {
			samples += c.Size()
		}
		if cursor.OwedIndex(c) >= 0 {
			samples += 2 * c.LiveSize()
		} else if d.wantsResend(c, d.age(c)) {
			samples += c.LiveSize()
		}
	}
	return samples
}

// freshSamples returns how many samples this tick has committed so far.
func (d *Delivery) freshSamples() int {
	samples := 0
	for _, c := range d.snapshot.Chunks {
		if c.Timestamp > d.tick.Timestamp {
			samples += c.Size()
		}
	}
	return samples
}
