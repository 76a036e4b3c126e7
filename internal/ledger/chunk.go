package ledger

import (
	"fmt"
	"slices"
	"sync"

	"meraki-collector/internal/ledger/series"
	"meraki-collector/internal/ledger/state"
	"meraki-collector/internal/schedule"
)

const (
	// MaxChunkSeries bounds a chunk, unless one target alone has more.
	MaxChunkSeries = 20_000
	maxPartBytes   = state.MaxItemBytes
)

// A Queue says when a chunk is sent.
type Queue int8

// Queues in order of delivery. A series always stays in one.
const (
	Priority1Queue Queue = iota // priority 1: first, and again on every tick
	OwnQueue                    // the collector's own series, which every tick replaces
	BulkQueue

	Queues // how many there are
)

// A Chunk is an immutable run of blocks, written by one commit. Only which of them
// are superseded changes, and never in a Snapshot. The exported fields are its entry in the manifest.
type Chunk struct {
	Key            string
	Parts          int   `json:",omitzero"` // items beyond the first, if it is too large for one
	Queue          Queue `json:"Lane,omitzero"`
	Timestamp      int64 `json:"Stamp"`          // the timestamp of its samples, which no other chunk has
	Nth            int   `json:",omitzero"`      // its place among the chunks of its commit
	SupersededRuns []int `json:"Runs,omitempty"` // superseded, as run lengths

	data       []byte
	spans      []span
	superseded []bool // by block
}

// A span is where a block's samples, and then its stale markers, lie in the chunk's.
type span struct{ start, markers, end int32 }

// A block is one target's record and series, and markers for those it has lost.
type block struct {
	job, key string
	record   schedule.Record
	counts   *SeriesCounts
	samples  []series.Sample
	markers  []series.Sample
	gone     bool // the target is no more; only its markers matter
	retried  bool // its markers have been refused once already
}

func (c *Chunk) itemKeys() []string {
	keys := []string{c.Key}
	for part := range c.Parts {
		keys = append(keys, fmt.Sprintf("%s.%d", c.Key, part+1))
	}
	return keys
}

// open takes the chunk's data from the store's items, and returns its blocks.
func (c *Chunk) open(items map[string][]byte, known *countsCache) (blocks []block, err error) {
	c.data = items[c.Key]
	for _, key := range c.itemKeys()[1:] {
		c.data = append(slices.Clip(c.data), items[key]...)
	}
	blocks, c.spans, err = decodeBlocks(c.data, known)
	c.superseded = flagsOf(c.SupersededRuns, len(blocks))
	return blocks, err
}

// weight returns the size of the chunk's live blocks, and of all its blocks. A block counts 1, and 1 for each series.
func (c *Chunk) weight() (live, whole int) {
	for i, s := range c.spans {
		size := 1 + int(s.markers-s.start)
		whole += size
		if !c.superseded[i] {
			live += size
		}
	}
	return live, whole
}

// read returns the samples in ascending ranges. It overwrites reuse.
func (c *Chunk) read(reuse []series.Sample, ranges ...series.Range) (samples []series.Sample, err error) {
	err = c.withPacked(func(data []byte) (err error) {
		samples, err = series.UnpackRanges(data, reuse, ranges)
		return err
	})
	return samples, err
}

// withPacked calls use with the chunk's packed samples, which it must not keep.
func (c *Chunk) withPacked(use func([]byte) error) error {
	buffer := unpackBuffers.Get().(*[]byte)
	defer unpackBuffers.Put(buffer)
	_, data, err := sections(c.data, buffer)
	if err == nil {
		err = use(data)
	}
	if err != nil {
		return fmt.Errorf("state chunk %s: %w", c.Key, err)
	}
	return nil
}

var unpackBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Size returns how many samples and markers the chunk holds, superseded or not.
func (c *Chunk) Size() int {
	if len(c.spans) == 0 {
		return 0
	}
	return int(c.spans[len(c.spans)-1].end)
}

// values is where a block's samples are, without its markers.
func (s span) values() series.Range { return series.Range{Start: int(s.start), End: int(s.markers)} }
