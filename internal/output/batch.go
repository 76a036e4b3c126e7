package output

import (
	"slices"
	"time"

	"meraki-collector/internal/clock"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/ledger/series"
)

// A batch is work that may be sent in any order, and so in parallel.
type batch struct {
	parts      []*part
	queue      ledger.Queue
	fromOutbox bool
	cannotWait bool // it cannot wait for the next tick

	// No request waits for its turn past lastPause, and none starts after lastStart.
	lastPause, lastStart time.Time

	accepted int // samples, once it has been sent
}

// A part is samples with one timestamp, which move the cursor together. No request spans two.
type part struct {
	Request
	replay bool               // the receiver may have it already, and so refuse it
	sent   func(refused bool) // moves the cursor
	began  int64              // the timestamp of a re-send, or of its first slice

	unsent  int // samples that have had no final answer; 1 for descriptions
	refused bool
}

func (d *Delivery) newBatch(queue ledger.Queue, cannotWait bool) *batch {
	d.reclaimBuffer()
	b := &batch{queue: queue, cannotWait: cannotWait, lastPause: d.tick.Deadline, lastStart: d.tick.Deadline}
	if !cannotWait {
		b.lastPause = d.tick.Due
		b.lastStart = clock.Earlier(d.tick.Due.Add(overrun), d.tick.Deadline)
	}
	return b
}

// reclaimBuffer lets go of the last batch's samples, and keeps their memory. No request is in flight between batches.
func (d *Delivery) reclaimBuffer() {
	clear(d.sampleBuffer)
	d.sampleBuffer = d.sampleBuffer[:0]
}

// takeBuffer returns an empty slice with room for some samples, which is valid until the next batch.
func (d *Delivery) takeBuffer(samples int) []series.Sample {
	if d.sampleBuffer == nil {
		d.sampleBuffer = make([]series.Sample, 0, usualBatch)
	}
	start := len(d.sampleBuffer)
	if start+samples > cap(d.sampleBuffer) {
		return make([]series.Sample, 0, samples)
	}
	d.sampleBuffer = d.sampleBuffer[:start+samples]
	return d.sampleBuffer[start : start : start+samples]
}

// usualBatch is the samples of a batch under the default settings, for a receiver that answers quickly.
const usualBatch = 24_000

func (b *batch) add(p *part) {
	p.unsent = len(p.Samples)
	b.parts = append(b.parts, p)
}

// hasRoom reports whether a batch can take this many more samples. An empty one always can.
func (d *Delivery) hasRoom(b *batch, samples int) bool {
	for _, p := range b.parts {
		samples += len(p.Samples)
	}
	return len(b.parts) == 0 || samples <= d.sender.batchSize()
}

// withoutLeftOut removes the series that this receiver does not get. It works in place.
func (d *Delivery) withoutLeftOut(queue ledger.Queue, samples []series.Sample) []series.Sample {
	if queue != ledger.BulkQueue || d.filter == nil {
		return samples
	}
	return slices.DeleteFunc(samples, d.filter.leavesOut)
}

// outboxBatch takes the oldest of a queue's undelivered chunks. Each has requests of its
// own, so that the refusal of a replay takes no new sample with it.
func (d *Delivery) outboxBatch(waiting []*ledger.Chunk, cannotWait bool) (*batch, error) {
	cursor := d.state.Cursor
	b := d.newBatch(waiting[0].Queue, cannotWait)
	b.fromOutbox = true
	lastCommit := int64(-1) // after a chunk whose series may come again, only its own commit can join
	for _, c := range waiting {
		if !d.hasRoom(b, c.Size()) || lastCommit >= 0 && c.CommitID() != lastCommit {
			break
		}
		if c.MayRecur() {
			lastCommit = c.CommitID()
		}
		samples, err := c.Samples(d.takeBuffer(c.Size()))
		if err != nil {
			return nil, err
		}
		samples = d.withoutLeftOut(c.Queue, samples)
		labels := cursor.Labels
		if cursor.OwedIndex(c) >= 0 {
			labels = cursor.Relabel.From
		}
		leftOut := c.Size() - len(samples)
		p := &part{
			Request: Request{Samples: samples, Timestamp: c.Timestamp, Labels: labels},
			replay:  c.Timestamp <= d.tick.Interrupted,
			sent: func(refused bool) {
				d.sender.result.LeftOut += leftOut
				d.markDelivered(c, refused)
			},
		}
		sliced := d.slice(c, p)
		b.add(p)
		if sliced { // the cursor cannot pass it yet
			break
		}
	}
	return b, nil
}

func (d *Delivery) markDelivered(c *ledger.Chunk, refused bool) {
	cursor := &d.state.Cursor
	cursor.Delivered[c.Queue] = c.Timestamp
	// A move to new labels sends the chunk's markers again by itself.
	if refused && c.Markers() > 0 && cursor.OwedIndex(c) < 0 {
		cursor.Refused = append(cursor.Refused, c.Timestamp)
	}
}

// resendBatch takes the live series of as many of the chunks as make a batch. Small chunks share requests.
func (d *Delivery) resendBatch(due []*ledger.Chunk, cannotWait bool) (*batch, error) {
	b := d.newBatch(due[0].Queue, cannotWait)
	for len(due) > 0 {
		chunks, size := d.sharingAPart(due)
		if !d.hasRoom(b, size) {
			break
		}
		due = due[len(chunks):]
		p, err := d.resendPart(chunks, size)
		if err != nil {
			return nil, err
		}
		if len(chunks) == 1 {
			d.slice(chunks[0], p)
		}
		b.add(p)
	}
	return b, nil
}

// sharingAPart returns the first chunks that are small enough to go together, at least one, and their live series' number.
func (d *Delivery) sharingAPart(due []*ledger.Chunk) (chunks []*ledger.Chunk, size int) {
	for i, c := range due {
		_, sliced := d.state.Cursor.Sliced[c.Timestamp]
		if i > 0 && (sliced || size+c.LiveSize() > d.maxPartSize()) {
			return due[:i], size
		}
		size += c.LiveSize()
		if sliced {
			return due[:1], size
		}
	}
	return due, size
}

func (d *Delivery) resendPart(chunks []*ledger.Chunk, size int) (*part, error) {
	cursor := &d.state.Cursor
	all := d.takeBuffer(size)
	for _, c := range chunks {
		samples, err := c.LiveSamples(all[len(all):]) // in place, as there is room
		if err != nil {
			return nil, err
		}
		all = append(all, d.withoutLeftOut(c.Queue, samples)...)
	}
	p := &part{Request: Request{Samples: all, Timestamp: d.tick.Timestamp, Labels: cursor.Labels}, began: d.tick.Timestamp}
	p.sent = func(bool) {
		for _, c := range chunks {
			cursor.Resent[c.Timestamp] = p.began
		}
	}
	return p, nil
}

// relabelBatch ends some chunks' series under the old labels.
func (d *Delivery) relabelBatch(chunks []*ledger.Chunk, cannotWait bool) (*batch, error) {
	cursor := d.state.Cursor
	b := d.newBatch(chunks[0].Queue, cannotWait)
	for _, c := range chunks {
		if !d.hasRoom(b, c.LiveSize()) {
			break
		}
		markers, err := c.StaleMarkersFor(cursor.Relabel.Owed[cursor.OwedIndex(c)])
		if err != nil {
			return nil, err
		}
		p := &part{
			Request: Request{Samples: d.withoutLeftOut(c.Queue, markers), Timestamp: d.markerTimestamp(), Labels: cursor.Relabel.From},
			sent:    func(refused bool) { d.markersSent(c, refused) },
		}
		d.slice(c, p)
		b.add(p)
	}
	return b, nil
}

// descriptionBatch has the help and type of the families that have series. It is tried once in its period, whatever comes of it.
func (d *Delivery) descriptionBatch() *batch {
	d.state.Cursor.DescribedAt = d.clock.Now()
	var families []Family
	for _, f := range d.tick.Catalogue {
		if d.snapshot.Totals[f.Name].Kept+d.snapshot.Totals[f.Name+"_count"].Kept > 0 {
			families = append(families, f)
		}
	}
	b := d.newBatch(ledger.BulkQueue, false)
	b.parts = []*part{{Request: Request{Families: families}, unsent: 1, sent: func(bool) {}}}
	return b
}
