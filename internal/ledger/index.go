package ledger

import (
	"maps"
	"slices"

	"meraki-collector/internal/group"
	"meraki-collector/internal/ledger/series"
	"meraki-collector/internal/schedule"
)

// An Entry is a live target.
type Entry struct {
	schedule.Record
	Counts *SeriesCounts

	chunk        *Chunk // nil until it is committed
	seriesDigest uint64 // of its series, if this process has seen them
	block        int32
	queue        Queue
}

// An Index finds every live target's record and series, and holds the changes that await the next commit.
type Index struct {
	log         *ChunkLog
	index       map[string]map[string]*Entry // by job and key
	totals      map[string]FamilyCount       // by family
	countsCache *countsCache

	changes      map[target]*change
	spare        []*change       // to be used again
	staged       int             // samples in changes
	sampleBuffer []series.Sample // holds them, as far as they fit
	encoder      chunkEncoder
}

func newIndex(log *ChunkLog) *Index {
	return &Index{log: log, index: map[string]map[string]*Entry{}, totals: map[string]FamilyCount{}, countsCache: &countsCache{}, changes: map[target]*change{}}
}

type target struct{ job, key string }

// A change is a target's next block, not yet committed.
type change struct {
	block
	queue                         Queue
	unchanged                     bool   // its samples are still those of the old block
	old                           *Chunk // where its committed block is, if it has one
	oldBlock                      int32
	seriesDigest, oldSeriesDigest uint64
}

// include adds the live blocks of a stored chunk.
func (x *Index) include(c *Chunk, blocks []block) {
	for i, b := range blocks {
		if !c.superseded[i] {
			x.replace(b.job, b.key, &Entry{Record: b.record, Counts: b.counts, chunk: c, block: int32(i), queue: c.Queue})
		}
	}
}

// replace updates the index and the totals. A nil entry removes the target.
func (x *Index) replace(job, key string, e *Entry) {
	if old := x.index[job][key]; old != nil {
		x.count(old.Counts, -1)
	}
	if e == nil {
		delete(x.index[job], key)
		if len(x.index[job]) == 0 {
			delete(x.index, job)
		}
		return
	}
	if x.index[job] == nil {
		x.index[job] = map[string]*Entry{}
	}
	x.index[job][key] = e
	x.count(e.Counts, 1)
}

func (x *Index) count(t *SeriesCounts, sign int) {
	for _, c := range t.Families {
		total := x.totals[c.Family]
		total = FamilyCount{c.Family, total.Kept + sign*c.Kept, total.Dropped + sign*c.Dropped}
		x.totals[c.Family] = total
		if total.Kept == 0 && total.Dropped == 0 {
			delete(x.totals, c.Family)
		}
	}
}

// Get returns a target's entry, or nil. Callers must not change it.
func (x *Index) Get(job, key string) *Entry { return x.index[job][key] }

// Record returns a target's record, or nil.
func (x *Index) Record(job, key string) *schedule.Record {
	if e := x.Get(job, key); e != nil {
		return &e.Record
	}
	return nil
}

// Jobs returns the names of the jobs that have entries, sorted.
func (x *Index) Jobs() []string { return slices.Sorted(maps.Keys(x.index)) }

// Entries returns a job's entries by key. Callers must not change the map.
func (x *Index) Entries(job string) map[string]*Entry { return x.index[job] }

// Totals returns the live series by family. Callers must not change the map.
func (x *Index) Totals() map[string]FamilyCount { return x.totals }

// Staged returns how many samples await the next commit.
func (x *Index) Staged() int { return x.staged }

// stage starts or resumes a target's change.
func (x *Index) stage(job, key string, lane Queue) *change {
	t := target{job, key}
	if c := x.changes[t]; c != nil {
		return c
	}
	c := x.newChange()
	*c = change{block: block{job: job, key: key, gone: true, counts: x.countsCache.of(nil)}, queue: lane}
	if e := x.Get(job, key); e != nil {
		c.record = e.Record
		c.counts = e.Counts
		c.gone = false
		c.unchanged = true
		c.old = e.chunk
		c.oldBlock = e.block
		c.seriesDigest = e.seriesDigest
		c.oldSeriesDigest = e.seriesDigest
	}
	x.changes[t] = c
	return c
}

func (x *Index) newChange() *change {
	if len(x.spare) == 0 {
		return new(change)
	}
	c := x.spare[len(x.spare)-1]
	x.spare = x.spare[:len(x.spare)-1]
	return c
}

// supersede stops the re-sending of the block that a change replaces. That waits
// for the commit, which may fail, unless the change ends all of its series.
func (x *Index) supersede(c *change) {
	if c.old != nil {
		c.old.superseded[c.oldBlock] = true
	}
}

// showChange shows a change in the index. It must follow every edit of its samples.
func (x *Index) showChange(c *change) {
	if !c.unchanged {
		c.seriesDigest = series.Digest(c.samples)
	}
	x.replace(c.job, c.key, &Entry{Record: c.record, Counts: c.counts, seriesDigest: c.seriesDigest, queue: c.queue})
}

// Put replaces a target's record and series. It copies the samples.
func (x *Index) Put(job, key string, lane Queue, record schedule.Record, samples []series.Sample) {
	c := x.stage(job, key, lane)
	c.record = record
	c.samples = x.copyOf(samples)
	c.counts = x.countsCache.of(samples)
	c.gone = false
	c.unchanged = false
	x.staged += 1 + len(samples)
	if len(samples) == 0 {
		x.supersede(c)
	}
	x.showChange(c)
}

func (x *Index) copyOf(samples []series.Sample) []series.Sample {
	start := len(x.sampleBuffer)
	if start+len(samples) > cap(x.sampleBuffer) {
		return slices.Clone(samples)
	}
	x.sampleBuffer = append(x.sampleBuffer, samples...)
	return slices.Clip(x.sampleBuffer[start:])
}

// Amend replaces a target's record, and keeps the series that it has.
func (x *Index) Amend(job, key string, lane Queue, record schedule.Record) {
	c := x.stage(job, key, lane)
	c.record = record
	c.gone = false
	x.showChange(c)
}

// MakeDue has a target polled again whatever its age, if it has an entry. A listing's
// targets are polled with their listing. A read that is already under way does not count.
func (x *Index) MakeDue(job, key string) {
	key = x.pollingKey(job, key)
	e := x.Get(job, key)
	if e == nil {
		return
	}
	x.log.lastTimestamp++
	record := e.Record
	record.EarlyPoll.DueAt = x.log.lastTimestamp
	x.Amend(job, key, e.queue, record)
}

// pollingKey returns the key of the record that says when a target is polled.
func (x *Index) pollingKey(job, key string) string {
	if x.Get(job, schedule.ListingKey) != nil {
		return schedule.ListingKey
	}
	return key
}

// Differs reports whether samples are not exactly the committed series of a target, values included.
func (x *Index) Differs(job, key string, samples []series.Sample) (bool, error) {
	e := x.Get(job, key)
	if e == nil || e.chunk == nil || e.Counts.Dropped() > 0 {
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
func (x *Index) End(job, key string) {
	if e := x.Get(job, key); e != nil {
		c := x.stage(job, key, e.queue)
		c.record = schedule.Record{}
		c.samples = nil
		c.counts = x.countsCache.of(nil)
		c.gone = true
		c.unchanged = false
		c.seriesDigest = 0
		x.supersede(c)
		x.replace(job, key, nil)
	}
}

// CarryMarkers has the next commit carry the stale markers of a chunk that a destination did not get.
// Those that it refused are carried only once.
func (x *Index) CarryMarkers(c *Chunk, refused bool) error {
	if c.Markers() == 0 {
		return nil
	}
	blocks, _, err := decodeBlocks(c.data, x.countsCache)
	if err != nil {
		return err
	}
	samples, err := c.Samples(nil)
	if err != nil {
		return err
	}
	for i, s := range c.spans {
		b := blocks[i]
		if s.end == s.markers || refused && b.retried {
			continue
		}
		next := x.stage(b.job, b.key, c.Queue)
		next.markers = append(next.markers, series.Ended(samples[s.markers:s.end], next.markers)...)
		next.retried = refused
	}
	return nil
}

// Note finds a target's note, for a group.View.
func (x *Index) Note(job, key string) (note *group.StoredNote, expired bool) {
	if e := x.Get(job, key); e != nil {
		return e.Note, e.Expired || e.Absent
	}
	return nil, false
}
