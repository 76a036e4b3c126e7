package ledger

import (
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/zstd"

	"meraki-collector/internal/budget"
	"meraki-collector/internal/packed"
	"meraki-collector/internal/schedule"
	"meraki-collector/internal/series"
)

// Format is the version of the stored state, and the manifest's first byte.
const Format = 2

// ErrNewerFormat means that a later release wrote the state, which is left as it is.
var ErrNewerFormat = errors.New("the stored state was written by a newer release; upgrade this collector")

// A Manifest is the root of an organization's state.
type Manifest struct {
	Chunks    []*Chunk       // oldest first
	LastStamp int64          // the latest sample timestamp handed out, in Unix milliseconds
	Labels    []series.Label // job, instance and the extra labels that the receiver knows the series by

	Ticks    []time.Time // the latest scheduled times that were run
	Delays   []float64   `json:",omitempty"` // how many seconds after their scheduled times the latest ticks came
	Finished time.Time   // when the last tick ended
	Delivery Delivery    `json:",omitzero"`

	Budget  budget.State
	Share   budget.Limits `json:",omitzero"` // of an egress address
	Plan    schedule.Plan
	Solved  Solved
	Refusal Refusal        `json:",omitzero"`
	Slow    map[string]int `json:",omitempty"` // seconds that a slow job's request last took

	// UnpolledSince says, by job, since when some target has been waiting for its first poll.
	UnpolledSince map[string]time.Time `json:",omitempty"`
	Surprises     []Surprise           `json:",omitempty"`

	Collectors map[string]CollectorRuns `json:",omitempty"`
	Buckets    []float64                // of the duration histogram in Counters
	Counters   []series.Sample          `json:"-"`
}

// Delivery is the receiver's latest trouble.
type Delivery struct {
	Error string `json:",omitempty"` // why the last tick could not send everything

	// The last time that new samples were refused: when, in what words, and of which families.
	RefusedAt time.Time `json:",omitzero"`
	Refusal   string    `json:",omitempty"`
	Families  []string  `json:",omitempty"`
}

// Solved says what the plan was solved for.
type Solved struct {
	At       time.Time
	Settings uint32
}

// A Refusal is the back-off from an organization that does not let us in.
type Refusal struct {
	Ticks  int // in a row
	Until  time.Time
	Reason string
}

// A Surprise is a change that the daily sweep found, and that the change log may yet announce.
type Surprise struct {
	Group   string
	Network string `json:",omitempty"` // empty for the organization's own settings
	Found   time.Time
}

// CollectorRuns is a collector's recent history.
type CollectorRuns struct {
	Succeeded int64 // Unix seconds
	Failures  int   `json:",omitzero"` // ticks in a row
}

// maxUnpackedBytes is far above the largest chunk, the inventory of 50,000 devices.
const maxUnpackedBytes = 256 << 20

// The options are constants, so these cannot fail. Frames carry a checksum,
// which is how a damaged chunk is told from a good one.
var (
	compressor, _ = zstd.NewWriter(nil,
		zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20), zstd.WithLowerEncoderMem(true))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(2), zstd.WithDecoderMaxMemory(maxUnpackedBytes))
)

func (m *Manifest) encode() ([]byte, error) {
	for _, c := range m.Chunks {
		c.Runs = runsOf(c.superseded)
	}
	document, err := json.Marshal(m, json.Deterministic(true))
	var w packed.Writer
	w.Bytes(document)
	w.Bytes(series.Pack(m.Counters))
	return compressor.EncodeAll(w, []byte{Format}), err
}

func decodeManifest(data []byte) (*Manifest, error) {
	if len(data) > 0 && data[0] > Format {
		return nil, fmt.Errorf("%w (format %d; this one reads %d)", ErrNewerFormat, data[0], Format)
	}
	if len(data) == 0 || data[0] == 0 {
		return nil, packed.ErrDamaged
	}
	unpacked, err := decompressor.DecodeAll(data[1:], nil)
	if err != nil {
		return nil, err
	}
	r, m := packed.NewReader(unpacked), &Manifest{}
	if err := json.Unmarshal(r.Bytes(), m); err != nil {
		return nil, err
	}
	for _, c := range m.Chunks {
		if c == nil || c.Parts < 0 || c.Parts > maxUnpackedBytes/maxPartBytes {
			return nil, packed.ErrDamaged
		}
	}
	m.Counters, err = series.Unpack(r.Bytes(), nil)
	return m, err
}

// runsOf gives the lengths of the alternating runs in flags, starting with false.
func runsOf(flags []bool) []int {
	var runs []int
	length, current := 0, false
	for _, flag := range flags {
		if flag != current {
			runs, length, current = append(runs, length), 0, flag
		}
		length++
	}
	if current {
		runs = append(runs, length)
	}
	return runs
}

func flagsOf(runs []int, count int) []bool {
	flags, at := make([]bool, count), 0
	for i, length := range runs {
		for end := at + min(length, count-at); at < end; at++ {
			flags[at] = i%2 == 1
		}
	}
	return flags
}
