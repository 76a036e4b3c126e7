package ledger

import (
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"meraki-collector/internal/group"
	"meraki-collector/internal/packed"
	"meraki-collector/internal/schedule"
	"meraki-collector/internal/series"
	"meraki-collector/internal/state"
)

const (
	// MaxChunkSeries bounds a chunk, unless one target alone has more.
	MaxChunkSeries = 20_000
	maxPartBytes   = state.MaxItemBytes
)

// A Lane says when a chunk is sent.
type Lane int

// Lanes in order of delivery. A series always stays in one.
const (
	Urgent Lane = iota // priority 1: first, and again on every tick
	Own                // the collector's own series, which every tick replaces
	Bulk

	Lanes // how many there are
)

// A Chunk is an immutable run of blocks, written by one commit. Only which of them
// are superseded changes, and never in a Snapshot. The exported fields are its entry in the manifest.
type Chunk struct {
	Key   string
	Parts int   `json:",omitzero"` // items beyond the first, if it is too large for one
	Lane  Lane  `json:",omitzero"`
	Stamp int64 // the timestamp of its samples, which no other chunk has
	Nth   int   `json:",omitzero"`  // its place among the chunks of its commit
	Runs  []int `json:",omitempty"` // superseded, as run lengths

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
	tally    *Tally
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
func (c *Chunk) open(items map[string][]byte, known *tallySet) (blocks []block, err error) {
	c.data = items[c.Key]
	for _, key := range c.itemKeys()[1:] {
		c.data = append(slices.Clip(c.data), items[key]...)
	}
	blocks, c.spans, err = decodeBlocks(c.data, known)
	c.superseded = flagsOf(c.Runs, len(blocks))
	return blocks, err
}

// weight returns how much of the chunk is live, and its whole size, in blocks and series.
func (c *Chunk) weight() (live, whole int) {
	for i, s := range c.spans {
		size := 1 + int(s.markers-s.start)
		if whole += size; !c.superseded[i] {
			live += size
		}
	}
	return live, whole
}

const (
	flagAbsent = 1 << iota
	flagExpired
	flagGone
	flagRetried
	flagDoubted
)

// rarities are the parts of a record that few targets have.
type rarities struct {
	Trouble *schedule.Trouble `json:",omitzero"`
	Cursor  *schedule.Cursor  `json:",omitzero"`
	Recall  schedule.Recall   `json:",omitzero"`
}

// keptBufferBytes is room for any usual chunk. The few with the inventory in them take several times as much.
const keptBufferBytes = 512 << 10

// A chunkEncoder keeps its working memory from chunk to chunk.
type chunkEncoder struct {
	packer            series.Packer
	plain, compressed []byte
}

func (e *chunkEncoder) encode(blocks []*block) ([]byte, []span, error) {
	var (
		jobs, keys, notes, rare, tallies packed.ColumnWriter
		numbers, sizes, throughs         packed.Writer
		last                             schedule.Record
		spans                            = make([]span, len(blocks))
		runs                             = make([][]series.Sample, 0, 2*len(blocks))
		at                               int32
	)
	for i, b := range blocks {
		r := b.record
		var note, extra []byte
		if r.Note != nil {
			note = r.Note.JSON
		}
		if x := (rarities{r.Trouble, r.Cursor, r.Recall}); x != (rarities{}) {
			var err error
			if extra, err = json.Marshal(x); err != nil {
				return nil, nil, err
			}
		}
		jobs.Add(b.job)
		keys.Add(b.key)
		notes.Add(string(note))
		rare.Add(string(extra))
		tallies.Add(b.tally.encoded)
		flags := 0
		for bit, set := range []bool{r.Absent, r.Expired, b.gone, b.retried, r.Doubted} {
			if set {
				flags |= 1 << bit
			}
		}
		for _, n := range []int64{
			int64(flags), r.Polled - last.Polled, r.Minute - last.Minute, int64(r.Seconds - last.Seconds),
			int64(r.Digest ^ last.Digest), int64(r.Cost), int64(len(b.markers)),
		} {
			numbers.Int(n)
		}
		sizes.Int(int64(r.Size))
		throughs.Int(r.Through - last.Through)
		last = r
		spans[i] = span{at, at + int32(len(b.samples)), at + int32(len(b.samples)+len(b.markers))}
		at, runs = spans[i].end, append(runs, b.samples, b.markers)
	}
	var header packed.Writer
	header.Count(len(blocks))
	for _, column := range []*packed.ColumnWriter{&jobs, &keys, &notes, &rare, &tallies} {
		header.Column(column)
	}
	header.Bytes(numbers)
	header.Bytes(sizes)
	header.Bytes(throughs)
	w := packed.Writer(e.plain[:0])
	w.Bytes(header)
	w.Bytes(e.packer.Pack(runs...))
	e.compressed = compressor.EncodeAll(w, e.compressed[:0])
	if cap(w) <= keptBufferBytes {
		e.plain = w
	}
	return slices.Clone(e.compressed), spans, nil
}

// sections returns a chunk's header, and its packed samples, both in buffer.
func sections(data []byte, buffer *[]byte) (header *packed.Reader, samples []byte, err error) {
	if *buffer, err = decompressor.DecodeAll(data, (*buffer)[:0]); err != nil {
		return nil, nil, err
	}
	r := packed.NewReader(*buffer)
	header, samples = r.Section(), r.Bytes()
	return header, samples, r.Err()
}

// decodeBlocks reads a chunk's blocks without their samples, which most ticks never need.
func decodeBlocks(data []byte, known *tallySet) ([]block, []span, error) {
	r, _, err := sections(data, new([]byte))
	if err != nil {
		return nil, nil, err
	}
	blocks := make([]block, r.Count())
	spans := make([]span, len(blocks))
	jobs, keys, notes, rare, tallies, numbers := r.Column(), r.Column(), r.Column(), r.Column(), r.Column(), r.Section()
	var sizes, throughs *packed.Reader // format 1 has neither
	if r.More() {
		sizes = r.Section()
	}
	if r.More() {
		throughs = r.Section()
	}
	// Equal notes of a job are shared, and so are decoded once.
	sharedNotes := map[[2]string]*group.StoredNote{}
	var last schedule.Record
	at := int64(0)
	for i := range blocks {
		b := &blocks[i]
		b.job, b.key = jobs.Next(), keys.Next()
		flags := numbers.Int()
		last = schedule.Record{
			Polled: last.Polled + numbers.Int(), Minute: last.Minute + numbers.Int(), Seconds: last.Seconds + int32(numbers.Int()),
			Digest: last.Digest ^ uint32(numbers.Int()), Cost: int32(numbers.Int()), Through: last.Through,
			Absent: flags&flagAbsent != 0, Expired: flags&flagExpired != 0, Doubted: flags&flagDoubted != 0,
		}
		if sizes != nil {
			last.Size = schedule.Size(sizes.Int())
		}
		if throughs != nil {
			last.Through += throughs.Int()
		}
		b.record, b.gone, b.retried = last, flags&flagGone != 0, flags&flagRetried != 0
		if note := notes.Next(); note != "" {
			id := [2]string{b.job, note}
			if sharedNotes[id] == nil {
				sharedNotes[id] = &group.StoredNote{JSON: []byte(note)}
			}
			b.record.Note = sharedNotes[id]
		}
		if extra := rare.Next(); extra != "" {
			var x rarities
			if err := json.Unmarshal([]byte(extra), &x); err != nil {
				return nil, nil, err
			}
			b.record.Trouble, b.record.Cursor, b.record.Recall = x.Trouble, x.Cursor, x.Recall
		}
		if b.tally, err = known.decode(tallies.Next()); err != nil {
			return nil, nil, err
		}
		kept, markers := int64(b.tally.Kept()), numbers.Int()
		if markers < 0 || markers > maxUnpackedBytes || at+kept+markers > maxUnpackedBytes {
			return nil, nil, packed.ErrDamaged
		}
		spans[i] = span{int32(at), int32(at + kept), int32(at + kept + markers)}
		at += kept + markers
	}
	return blocks, spans, r.Err()
}

// read returns the samples in ascending ranges. It overwrites reuse.
func (c *Chunk) read(reuse []series.Sample, ranges ...series.Range) ([]series.Sample, error) {
	buffer := unpackBuffers.Get().(*[]byte)
	defer unpackBuffers.Put(buffer)
	_, data, err := sections(c.data, buffer)
	if err == nil {
		reuse, err = series.UnpackRanges(data, reuse, ranges)
	}
	if err != nil {
		return nil, fmt.Errorf("state chunk %s: %w", c.Key, err)
	}
	return reuse, nil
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
