// Package ledger is an organization's state: for every target of every job, its
// record and its latest series.
//
// State is a log. A commit writes what changed as new chunks, and the manifest
// marks the blocks that they supersede; nothing is rewritten in place. A chunk
// stays in the outbox until the receiver has it, and in the manifest until no
// block of it is live.
package ledger

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/schedule"
	"meraki-collector/internal/series"
	"meraki-collector/internal/state"
)

// An Entry is a live target.
type Entry struct {
	schedule.Record
	Tally *Tally

	chunk *Chunk // nil until it is committed
	shape uint64 // of its series, if this process has seen them
	block int32
	lane  Lane
}

// A Ledger belongs to one goroutine, except that another may use its outbox methods.
type Ledger struct {
	*Manifest
	Lost int // chunks found missing or damaged on opening, whose targets are due again

	store    state.Store
	revision string
	size     int                          // of the stored manifest
	index    map[string]map[string]*Entry // by job and key
	totals   map[string]Count             // by family
	tallies  *tallySet

	changes map[target]*change
	staged  int // samples in changes

	mu sync.Mutex // guards Chunks and their fields
}

type target struct{ job, key string }

// A change is a target's next block, not yet committed.
type change struct {
	block
	lane            Lane
	unchanged       bool   // its samples are still those of the old block
	old             *Chunk // where its committed block is, if it has one
	oldBlock        int32
	shape, oldShape uint64
}

// Open reads the stored state. A ledger left by the previous tick is used again
// if the store still has its revision. A damaged manifest is an empty one:
// everything in it can be polled again.
func Open(ctx context.Context, store state.Store, previous *Ledger) (*Ledger, error) {
	revision, data, err := store.Manifest(ctx)
	if err != nil {
		return nil, err
	}
	if previous != nil && revision != "" && revision == previous.revision && len(previous.changes) == 0 {
		previous.Lost = 0
		return previous, nil
	}
	l := &Ledger{
		Manifest: &Manifest{}, store: store, revision: revision, size: len(data),
		index: map[string]map[string]*Entry{}, totals: map[string]Count{}, tallies: &tallySet{}, changes: map[target]*change{},
	}
	if revision == "" {
		return l, nil
	}
	manifest, err := decodeManifest(data)
	if errors.Is(err, ErrNewerFormat) {
		return nil, err
	} else if err != nil {
		l.Lost++
		return l, nil
	}
	l.Manifest = manifest
	return l, l.load(ctx)
}

// Empty reports whether nothing has been committed yet.
func (l *Ledger) Empty() bool { return l.revision == "" }

// ManifestBytes returns the size of the stored manifest.
func (l *Ledger) ManifestBytes() int { return l.size }

func (l *Ledger) load(ctx context.Context) error {
	var keys []string
	for _, c := range l.Chunks {
		keys = append(keys, c.itemKeys()...)
	}
	items, err := l.store.GetChunks(ctx, keys)
	if err != nil {
		return fmt.Errorf("reading state: %w", err)
	}
	l.Chunks = slices.DeleteFunc(l.Chunks, func(c *Chunk) bool {
		c.data = items[c.Key]
		for _, key := range c.itemKeys()[1:] {
			c.data = append(slices.Clip(c.data), items[key]...)
		}
		blocks, spans, err := decodeBlocks(c.data, l.tallies)
		if err != nil {
			l.Lost++
			return true
		}
		c.spans, c.superseded, c.committed = spans, flagsOf(c.Runs, len(blocks)), true
		for i, b := range blocks {
			if !c.superseded[i] {
				l.replace(b.job, b.key, &Entry{Record: b.record, Tally: b.tally, chunk: c, block: int32(i), lane: c.Lane})
			}
		}
		return false
	})
	// A target without a record is due by itself, but a listing's targets are due only with their listing.
	if l.Lost > 0 {
		for _, job := range l.Jobs() {
			l.MakeDue(job, schedule.ListingKey)
		}
	}
	return nil
}

// replace updates the index and the totals. A nil entry removes the target.
func (l *Ledger) replace(job, key string, e *Entry) {
	if old := l.index[job][key]; old != nil {
		l.count(old.Tally, -1)
	}
	if e == nil {
		if delete(l.index[job], key); len(l.index[job]) == 0 {
			delete(l.index, job)
		}
		return
	}
	if l.index[job] == nil {
		l.index[job] = map[string]*Entry{}
	}
	l.index[job][key] = e
	l.count(e.Tally, 1)
}

func (l *Ledger) count(t *Tally, sign int) {
	for _, c := range t.Families {
		total := l.totals[c.Family]
		total = Count{c.Family, total.Kept + sign*c.Kept, total.Dropped + sign*c.Dropped}
		if l.totals[c.Family] = total; total.Kept == 0 && total.Dropped == 0 {
			delete(l.totals, c.Family)
		}
	}
}

// Get returns a target's entry, or nil. Callers must not change it.
func (l *Ledger) Get(job, key string) *Entry { return l.index[job][key] }

// Record returns a target's record, or nil.
func (l *Ledger) Record(job, key string) *schedule.Record {
	if e := l.Get(job, key); e != nil {
		return &e.Record
	}
	return nil
}

// Jobs returns the names of the jobs that have entries, sorted.
func (l *Ledger) Jobs() []string { return slices.Sorted(maps.Keys(l.index)) }

// Entries returns a job's entries by key. Callers must not change the map.
func (l *Ledger) Entries(job string) map[string]*Entry { return l.index[job] }

// Totals returns the live series by family. Callers must not change the map.
func (l *Ledger) Totals() map[string]Count { return l.totals }

// Staged returns how many samples await the next commit.
func (l *Ledger) Staged() int { return l.staged }

// stage starts or resumes a target's change.
func (l *Ledger) stage(job, key string, lane Lane) *change {
	t := target{job, key}
	if c := l.changes[t]; c != nil {
		return c
	}
	c := &change{block: block{job: job, key: key, gone: true, tally: l.tallies.of(nil)}, lane: lane}
	if e := l.Get(job, key); e != nil {
		c.record, c.tally, c.gone, c.unchanged, c.old, c.oldBlock = e.Record, e.Tally, false, true, e.chunk, e.block
		c.shape, c.oldShape = e.shape, e.shape
	}
	l.changes[t] = c
	return c
}

// supersede stops the re-sending of the block that a change replaces. That waits
// for the commit, which may fail, unless the change ends all of its series.
func (l *Ledger) supersede(c *change) {
	if c.old != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		c.old.superseded[c.oldBlock] = true
	}
}

// publish shows a change in the index. It must follow every edit of its samples.
func (l *Ledger) publish(c *change) {
	if !c.unchanged {
		c.shape = series.Shape(c.samples)
	}
	l.replace(c.job, c.key, &Entry{Record: c.record, Tally: c.tally, shape: c.shape, lane: c.lane})
}

// Put replaces a target's record and series. It copies the samples.
func (l *Ledger) Put(job, key string, lane Lane, record schedule.Record, samples []series.Sample) {
	c := l.stage(job, key, lane)
	c.record, c.samples, c.tally, c.gone, c.unchanged = record, slices.Clone(samples), l.tallies.of(samples), false, false
	if l.staged += 1 + len(samples); len(samples) == 0 {
		l.supersede(c)
	}
	l.publish(c)
}

// Amend replaces a target's record, and keeps the series that it has.
func (l *Ledger) Amend(job, key string, lane Lane, record schedule.Record) {
	c := l.stage(job, key, lane)
	c.record, c.gone = record, false
	l.publish(c)
}

// MakeDue has a target polled again whatever its age, if it has an entry. A listing's
// targets are polled with their listing. A read that is already under way does not count.
func (l *Ledger) MakeDue(job, key string) {
	key = l.pollingKey(job, key)
	e := l.Get(job, key)
	if e == nil {
		return
	}
	l.LastStamp++
	record := e.Record
	record.Recall.DueAt = l.LastStamp
	l.Amend(job, key, e.lane, record)
}

// pollingKey returns the key of the record that says when a target is polled.
func (l *Ledger) pollingKey(job, key string) string {
	if l.Get(job, schedule.ListingKey) != nil {
		return schedule.ListingKey
	}
	return key
}

// Differs reports whether samples are not exactly the committed series of a target, values included.
func (l *Ledger) Differs(job, key string, samples []series.Sample) (bool, error) {
	e := l.Get(job, key)
	if e == nil || e.chunk == nil || e.Tally.Dropped() > 0 {
		return false, nil // there is nothing whole to compare with
	}
	stored, err := e.chunk.read(nil, e.chunk.spans[e.block].values())
	values := make(map[series.ID]float64, len(stored))
	for _, s := range stored {
		values[s.ID()] = s.Value
	}
	differs := func(s series.Sample) bool {
		value, ok := values[s.ID()]
		return !ok || value != s.Value
	}
	return len(stored) != len(samples) || slices.ContainsFunc(samples, differs), err
}

// End removes a target, and ends its series.
func (l *Ledger) End(job, key string) {
	if e := l.Get(job, key); e != nil {
		c := l.stage(job, key, e.lane)
		c.record, c.samples, c.tally, c.gone, c.unchanged = schedule.Record{}, nil, l.tallies.of(nil), true, false
		c.shape = 0
		l.supersede(c)
		l.replace(job, key, nil)
	}
}

// Stamp returns a sample timestamp: now, unless that would not be later than the one before.
func (l *Ledger) Stamp(now time.Time) int64 {
	l.LastStamp = max(now.UnixMilli(), l.LastStamp+1)
	return l.LastStamp
}

// Live yields the committed live series, a chunk's at a time. The slice is reused.
func (l *Ledger) Live() iter.Seq2[[]series.Sample, error] {
	return func(yield func([]series.Sample, error) bool) {
		var samples []series.Sample
		for _, c := range l.chunksWhere(func(c *Chunk) bool { return slices.Contains(c.superseded, false) }) {
			var err error
			if samples, err = l.LiveSamples(c, samples); !yield(samples, err) {
				return
			}
		}
	}
}

// Note finds a target's note, for a group.View.
func (l *Ledger) Note(job, key string) (note *group.StoredNote, expired bool) {
	if e := l.Get(job, key); e != nil {
		return e.Note, e.Expired
	}
	return nil, false
}
