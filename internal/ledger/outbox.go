package ledger

import (
	"slices"
	"time"

	"meraki-collector/internal/series"
)

func (l *Ledger) chunksWhere(keep func(*Chunk) bool) []*Chunk {
	l.mu.Lock()
	defer l.mu.Unlock()
	var chunks []*Chunk
	for _, c := range l.Chunks {
		if c.committed && keep(c) {
			chunks = append(chunks, c)
		}
	}
	return chunks
}

// Undelivered returns a lane's outbox, oldest first.
func (l *Ledger) Undelivered(lane Lane) []*Chunk {
	return l.chunksWhere(func(c *Chunk) bool { return c.Lane == lane && c.Pending })
}

// SentBefore returns a lane's delivered chunks with live series last sent before a timestamp.
func (l *Ledger) SentBefore(lane Lane, stamp int64) []*Chunk {
	return l.chunksWhere(func(c *Chunk) bool {
		return c.Lane == lane && !c.Pending && max(c.Stamp, c.Resent) < stamp && slices.Contains(c.superseded, false)
	})
}

// Samples returns what delivering a chunk means: all its values and stale markers. It overwrites reuse.
func (l *Ledger) Samples(c *Chunk, reuse []series.Sample) ([]series.Sample, error) {
	return c.read(reuse, series.Range{End: c.size()})
}

// LiveSamples returns the chunk's series that nothing has replaced. It overwrites reuse.
func (l *Ledger) LiveSamples(c *Chunk, reuse []series.Sample) ([]series.Sample, error) {
	var live []series.Range
	l.mu.Lock()
	for i, s := range c.spans {
		if !c.superseded[i] {
			live = append(live, s.values())
		}
	}
	l.mu.Unlock()
	return c.read(reuse, live...)
}

// Delivered takes a chunk out of the outbox.
func (l *Ledger) Delivered(c *Chunk, refused bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	c.Pending, c.Refused = false, refused
}

// Resent records the timestamp that chunks were sent again with; 0 makes that due.
func (l *Ledger) Resent(chunks []*Chunk, stamp int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, c := range chunks {
		c.Resent = stamp
	}
}

// Outbox describes what has not been delivered.
type Outbox struct {
	Chunks, Samples int
	Oldest          time.Time // zero if it is empty
}

// Age returns how long the oldest sample has waited.
func (o Outbox) Age(now time.Time) time.Duration {
	if o.Oldest.IsZero() {
		return 0
	}
	return max(0, now.Sub(o.Oldest))
}

// Outbox sums up the undelivered chunks.
func (l *Ledger) Outbox() Outbox {
	var o Outbox
	for i, c := range l.chunksWhere(func(c *Chunk) bool { return c.Pending }) {
		if i == 0 {
			o.Oldest = time.UnixMilli(c.Stamp)
		}
		o.Chunks, o.Samples = o.Chunks+1, o.Samples+c.size()
	}
	return o
}

// UrgentWait returns how long the oldest undelivered sample of priority 1 has waited.
func (l *Ledger) UrgentWait(now time.Time) time.Duration {
	waiting := l.Undelivered(Urgent)
	if len(waiting) == 0 {
		return 0
	}
	return now.Sub(time.UnixMilli(waiting[0].Stamp))
}

// Abandon gives up on samples that have been undelivered since before a time, and
// returns how many there were. Their stale markers are still owed, as are, once,
// those of a chunk that the receiver refused; the next commit carries them.
func (l *Ledger) Abandon(before time.Time) (int, error) {
	dropped := 0
	for _, c := range l.chunksWhere(func(c *Chunk) bool { return c.Refused || c.Pending && c.Stamp < before.UnixMilli() }) {
		blocks, _, err := decodeBlocks(c.data, l.tallies)
		if err != nil {
			return dropped, err
		}
		samples, err := l.Samples(c, nil)
		if err != nil {
			return dropped, err
		}
		for i, s := range c.spans {
			if c.Pending {
				dropped += int(s.markers - s.start)
			}
			if b := blocks[i]; s.end > s.markers && (c.Pending || !b.retried) {
				next := l.stage(b.job, b.key, c.Lane)
				next.markers = append(next.markers, series.Ended(samples[s.markers:s.end], next.markers)...)
				next.retried = c.Refused
			}
		}
		l.Delivered(c, false)
	}
	return dropped, nil
}

// ChunkCount returns how many chunks the manifest names.
func (l *Ledger) ChunkCount() int { return len(l.chunksWhere(func(*Chunk) bool { return true })) }
