package ledger

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/zstd"

	"meraki-collector/internal/ledger/packed"
	"meraki-collector/internal/ledger/series"
)

// Format is the version of the stored state, and the manifest's first byte.
const Format = 2

// ErrNewerFormat means that a later release wrote the state, which is left as it is.
var ErrNewerFormat = errors.New("the stored state was written by a newer release; upgrade this collector")

// A manifest is the stored root of an organization's state.
type manifest struct {
	Chunks        []*Chunk
	Events        []*EventBatch `json:",omitempty"`
	LastTimestamp int64         `json:"LastStamp"`
	TickState
}

// maxUnpackedBytes is far above the largest chunk, the inventory of 50,000 devices.
const maxUnpackedBytes = 256 << 20

// The options are constants, so these cannot fail. Frames carry a checksum,
// which is how a damaged chunk is told from a good one.
var (
	compressor, _ = zstd.NewWriter(nil,
		zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(256<<10), zstd.WithLowerEncoderMem(true))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(2), zstd.WithDecoderMaxMemory(maxUnpackedBytes))
)

func (m manifest) encode() ([]byte, error) {
	for _, c := range m.Chunks {
		c.SupersededRuns = runsOf(c.superseded)
	}
	document, err := json.Marshal(m, json.Deterministic(true))
	var w packed.Writer
	w.Bytes(document)
	w.Bytes(series.Pack(m.Counters))
	return compressor.EncodeAll(w, []byte{Format}), err
}

func decodeManifest(data []byte) (*manifest, error) {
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
	r := packed.NewReader(unpacked)
	m := &manifest{}
	document := r.Bytes()
	if err := json.Unmarshal(document, m); err != nil {
		return nil, err
	}
	for _, c := range m.Chunks {
		if c == nil || c.Parts < 0 || c.Parts > maxUnpackedBytes/maxPartBytes || c.Queue < 0 || c.Queue >= Queues {
			return nil, packed.ErrDamaged
		}
	}
	if slices.Contains(m.Events, nil) {
		return nil, packed.ErrDamaged
	}
	if data[0] == 1 {
		if err := m.migrateFormat1(document); err != nil {
			return nil, err
		}
	}
	m.Counters, err = series.Unpack(r.Bytes(), nil)
	return m, err
}

// runsOf gives the lengths of the alternating runs in flags, starting with false.
func runsOf(flags []bool) []int {
	var runs []int
	length := 0
	current := false
	for _, flag := range flags {
		if flag != current {
			runs = append(runs, length)
			length = 0
			current = flag
		}
		length++
	}
	if current {
		runs = append(runs, length)
	}
	return runs
}

// flagsOf undoes runsOf.
func flagsOf(runs []int, count int) []bool {
	flags := make([]bool, count)
	at := 0
	for i, length := range runs {
		end := at + min(length, count-at)
		for ; at < end; at++ {
			flags[at] = i%2 == 1
		}
	}
	return flags
}
