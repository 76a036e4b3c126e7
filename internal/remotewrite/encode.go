package remotewrite

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"meraki-collector/internal/series"
)

// An encoder builds WriteRequest messages. Its output for a label set is kept,
// since dense families have a dozen series on each.
type encoder struct {
	common []series.Label // sorted; added to every series
	stamp  int64

	names map[string][]byte
	sets  map[series.Labels][]byte
	arena []byte

	lastSet    series.Labels
	lastLabels []byte
}

func newEncoder(common []series.Label) *encoder {
	return &encoder{common: common, names: map[string][]byte{}, sets: map[series.Labels][]byte{}}
}

func appendLabel(message []byte, name, value string) []byte {
	message = protowire.AppendTag(message, 1, protowire.BytesType)
	message = protowire.AppendVarint(message, uint64(2+protowire.SizeBytes(len(name))+protowire.SizeBytes(len(value))))
	message = protowire.AppendString(protowire.AppendTag(message, 1, protowire.BytesType), name)
	return protowire.AppendString(protowire.AppendTag(message, 2, protowire.BytesType), value)
}

// labels merges a set with the common labels. All their names start with a
// lower-case letter, and so sort after __name__.
func (e *encoder) labels(set series.Labels) []byte {
	if set == e.lastSet && e.lastLabels != nil {
		return e.lastLabels
	}
	encoded, ok := e.sets[set]
	if !ok {
		start, common := len(e.arena), e.common
		for name, value := range set.All() {
			for ; len(common) > 0 && common[0].Name <= name; common = common[1:] {
				if common[0].Name != name { // the series' own label wins
					e.arena = appendLabel(e.arena, common[0].Name, common[0].Value)
				}
			}
			e.arena = appendLabel(e.arena, name, value)
		}
		for _, l := range common {
			e.arena = appendLabel(e.arena, l.Name, l.Value)
		}
		encoded = e.arena[start:]
		e.sets[set] = encoded
	}
	e.lastSet, e.lastLabels = set, encoded
	return encoded
}

// request appends a WriteRequest of samples to message.
func (e *encoder) request(message []byte, samples []series.Sample) []byte {
	clear(e.sets)
	e.arena, e.lastLabels = e.arena[:0], nil
	stamp := protowire.AppendVarint(protowire.AppendTag(nil, 2, protowire.VarintType), uint64(e.stamp))
	sampleSize := 1 + protowire.SizeFixed64() + len(stamp)
	for _, s := range samples {
		name, ok := e.names[s.Name]
		if !ok {
			name = appendLabel(nil, "__name__", s.Name)
			e.names[s.Name] = name
		}
		labels := e.labels(s.Labels)
		message = protowire.AppendTag(message, 1, protowire.BytesType)
		message = protowire.AppendVarint(message, uint64(len(name)+len(labels)+2+sampleSize))
		message = append(append(message, name...), labels...)
		message = append(protowire.AppendTag(message, 2, protowire.BytesType), byte(sampleSize))
		message = protowire.AppendFixed64(protowire.AppendTag(message, 1, protowire.Fixed64Type), math.Float64bits(s.Value))
		message = append(message, stamp...)
	}
	return message
}
