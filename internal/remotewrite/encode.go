package remotewrite

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"meraki-collector/internal/series"
)

// An encoder builds WriteRequest messages. Its output for the last label set is
// kept, since dense families have a dozen series in a row on each.
type encoder struct {
	common []series.Label // sorted; added to every series
	stamp  int64

	names  map[string][]byte
	set    series.Labels
	merged []byte
}

func newEncoder(common []series.Label) *encoder {
	return &encoder{common: common, names: map[string][]byte{}}
}

// The tags of length-delimited fields 1 and 2, which nearly all of the message is.
const (
	field1 = 1<<3 | byte(protowire.BytesType)
	field2 = 2<<3 | byte(protowire.BytesType)
)

func appendLabel(message []byte, name, value string) []byte {
	if size := 4 + len(name) + len(value); size < 0x80 { // every length is then one byte
		message = append(append(message, field1, byte(size), field1, byte(len(name))), name...)
		return append(append(message, field2, byte(len(value))), value...)
	}
	message = protowire.AppendVarint(append(message, field1), uint64(2+protowire.SizeBytes(len(name))+protowire.SizeBytes(len(value))))
	message = protowire.AppendString(append(message, field1), name)
	return protowire.AppendString(append(message, field2), value)
}

// labels merges a set with the common labels. All their names start with a
// lower-case letter, and so sort after __name__.
func (e *encoder) labels(set series.Labels) []byte {
	if set == e.set && e.merged != nil {
		return e.merged
	}
	merged, common := e.merged[:0], e.common
	for name, value := range set.All() {
		for ; len(common) > 0 && common[0].Name <= name; common = common[1:] {
			if common[0].Name != name { // the series' own label wins
				merged = appendLabel(merged, common[0].Name, common[0].Value)
			}
		}
		merged = appendLabel(merged, name, value)
	}
	for _, l := range common {
		merged = appendLabel(merged, l.Name, l.Value)
	}
	e.set, e.merged = set, merged
	return merged
}

// request appends a WriteRequest of samples to message.
func (e *encoder) request(message []byte, samples []series.Sample) []byte {
	stamp := protowire.AppendVarint(protowire.AppendTag(nil, 2, protowire.VarintType), uint64(e.stamp))
	sampleSize := 1 + protowire.SizeFixed64() + len(stamp)
	for _, s := range samples {
		name, ok := e.names[s.Name]
		if !ok {
			name = appendLabel(nil, "__name__", s.Name)
			e.names[s.Name] = name
		}
		labels := e.labels(s.Labels)
		message = protowire.AppendVarint(append(message, field1), uint64(len(name)+len(labels)+2+sampleSize))
		message = append(append(message, name...), labels...)
		message = append(message, field2, byte(sampleSize), 1<<3|byte(protowire.Fixed64Type))
		message = protowire.AppendFixed64(message, math.Float64bits(s.Value))
		message = append(message, stamp...)
	}
	return message
}
