package ledger

import (
	"slices"

	"github.com/go-json-experiment/json"

	"meraki-collector/internal/group"
	"meraki-collector/internal/ledger/packed"
	"meraki-collector/internal/ledger/series"
	"meraki-collector/internal/schedule"
)

// A chunk's data is a header, with a row for each block, and then its packed samples.

const (
	flagAbsent = 1 << iota
	flagExpired
	flagGone
	flagRetried
	flagUnconfirmed
)

// optionalFields are the parts of a record that few targets have.
type optionalFields struct {
	Failing   *schedule.FailureStreak `json:"Trouble,omitzero"`
	Cursor    *schedule.PageCursor    `json:",omitzero"`
	EarlyPoll schedule.EarlyPoll      `json:"Recall,omitzero"`
}

// keptBufferBytes is room for any usual chunk. The few with the inventory in them take several times as much.
const keptBufferBytes = 512 << 10

// A chunkEncoder keeps its working memory from chunk to chunk.
type chunkEncoder struct {
	header            headerWriter
	packer            series.Packer
	plain, compressed []byte
}

func (e *chunkEncoder) encode(blocks []*block) ([]byte, []span, error) {
	spans := make([]span, len(blocks))
	runs := make([][]series.Sample, 0, 2*len(blocks))
	at := int32(0)
	e.header.reset()
	for i, b := range blocks {
		if err := e.header.add(b); err != nil {
			return nil, nil, err
		}
		markers := at + int32(len(b.samples))
		spans[i] = span{start: at, markers: markers, end: markers + int32(len(b.markers))}
		at = spans[i].end
		runs = append(runs, b.samples, b.markers)
	}
	w := packed.Writer(e.plain[:0])
	w.Bytes(e.header.finish())
	w.Bytes(e.packer.Pack(runs...))
	e.plain = w
	e.compressed = compressor.EncodeAll(w, e.compressed[:0])
	data := slices.Clone(e.compressed)
	if len(e.plain) > keptBufferBytes {
		*e = chunkEncoder{}
	}
	return data, spans, nil
}

// A headerWriter collects the blocks' records in columns.
type headerWriter struct {
	blocks                           int
	jobs, keys, notes, rare, tallies packed.ColumnWriter
	numbers, sizes, throughs         packed.Writer
	last                             schedule.Record
	output                           packed.Writer
}

func (h *headerWriter) columns() []*packed.ColumnWriter {
	return []*packed.ColumnWriter{&h.jobs, &h.keys, &h.notes, &h.rare, &h.tallies}
}

func (h *headerWriter) reset() {
	for _, column := range h.columns() {
		column.Reset()
	}
	h.blocks = 0
	h.numbers = h.numbers[:0]
	h.sizes = h.sizes[:0]
	h.throughs = h.throughs[:0]
	h.last = schedule.Record{}
}

func (h *headerWriter) add(b *block) error {
	r := &b.record
	var note, extra []byte
	if r.Note != nil {
		note = r.Note.JSON
	}
	if x := (optionalFields{r.Failing, r.Cursor, r.EarlyPoll}); x != (optionalFields{}) {
		var err error
		extra, err = json.Marshal(x)
		if err != nil {
			return err
		}
	}
	h.jobs.Add(b.job)
	h.keys.Add(b.key)
	h.notes.Add(string(note))
	h.rare.Add(string(extra))
	h.tallies.Add(b.counts.encoded)
	flags := 0
	for bit, set := range []bool{r.Absent, r.Expired, b.gone, b.retried, r.Unconfirmed} {
		if set {
			flags |= 1 << bit
		}
	}
	for _, n := range []int64{
		int64(flags), r.PolledAt - h.last.PolledAt, r.Minute - h.last.Minute, int64(r.IntervalSeconds - h.last.IntervalSeconds),
		int64(r.SettingsDigest ^ h.last.SettingsDigest), int64(r.Pages), int64(len(b.markers)),
	} {
		h.numbers.Int(n)
	}
	h.sizes.Int(int64(r.Size))
	h.throughs.Int(r.BucketsUsedUntil - h.last.BucketsUsedUntil)
	h.last = *r
	h.blocks++
	return nil
}

func (h *headerWriter) finish() []byte {
	h.output = h.output[:0]
	h.output.Count(h.blocks)
	for _, column := range h.columns() {
		h.output.Column(column)
	}
	h.output.Bytes(h.numbers)
	h.output.Bytes(h.sizes)
	h.output.Bytes(h.throughs)
	return h.output
}

// sections returns a chunk's header, and its packed samples, both in buffer.
func sections(data []byte, buffer *[]byte) (header *packed.Reader, samples []byte, err error) {
	*buffer, err = decompressor.DecodeAll(data, (*buffer)[:0])
	if err != nil {
		return nil, nil, err
	}
	r := packed.NewReader(*buffer)
	header = r.Section()
	samples = r.Bytes()
	return header, samples, r.Err()
}

// decodeBlocks reads a chunk's blocks without their samples, which most ticks never need.
func decodeBlocks(data []byte, known *countsCache) ([]block, []span, error) {
	buffer := unpackBuffers.Get().(*[]byte)
	defer unpackBuffers.Put(buffer)
	r, _, err := sections(data, buffer)
	if err != nil {
		return nil, nil, err
	}
	blocks := make([]block, r.Count())
	spans := make([]span, len(blocks))
	jobs := r.Column()
	keys := r.Column()
	notes := r.Column()
	rare := r.Column()
	tallies := r.Column()
	numbers := r.Section()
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
		b.job = jobs.Next()
		b.key = keys.Next()
		flags := numbers.Int()
		last = schedule.Record{
			PolledAt: last.PolledAt + numbers.Int(), Minute: last.Minute + numbers.Int(), IntervalSeconds: last.IntervalSeconds + int32(numbers.Int()),
			SettingsDigest: last.SettingsDigest ^ uint32(numbers.Int()), Pages: int32(numbers.Int()), BucketsUsedUntil: last.BucketsUsedUntil,
			Absent: flags&flagAbsent != 0, Expired: flags&flagExpired != 0, Unconfirmed: flags&flagUnconfirmed != 0,
		}
		if sizes != nil {
			last.Size = schedule.AnswerSize(sizes.Int())
		}
		if throughs != nil {
			last.BucketsUsedUntil += throughs.Int()
		}
		b.record = last
		b.gone = flags&flagGone != 0
		b.retried = flags&flagRetried != 0
		if note := notes.Next(); note != "" {
			id := [2]string{b.job, note}
			if sharedNotes[id] == nil {
				sharedNotes[id] = &group.StoredNote{JSON: []byte(note)}
			}
			b.record.Note = sharedNotes[id]
		}
		if extra := rare.Next(); extra != "" {
			var x optionalFields
			if err := json.Unmarshal([]byte(extra), &x); err != nil {
				return nil, nil, err
			}
			b.record.Failing = x.Failing
			b.record.Cursor = x.Cursor
			b.record.EarlyPoll = x.EarlyPoll
		}
		b.counts, err = known.decode(tallies.Next())
		if err != nil {
			return nil, nil, err
		}
		kept := int64(b.counts.Kept())
		markers := numbers.Int()
		if markers < 0 || markers > maxUnpackedBytes || at+kept+markers > maxUnpackedBytes {
			return nil, nil, packed.ErrDamaged
		}
		spans[i] = span{int32(at), int32(at + kept), int32(at + kept + markers)}
		at += kept + markers
	}
	return blocks, spans, r.Err()
}
