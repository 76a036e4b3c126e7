package otlp

import (
	"encoding/binary"
	"math"
	"time"

	metrics "go.opentelemetry.io/proto/slim/otlp/metrics/v1"
	"google.golang.org/protobuf/encoding/protowire"

	"meraki-collector/internal/ledger/series"
)

// Data points are nearly all of a request, and the only part that is not built from the generated
// types. Those marshal each point and attribute by reflection, which takes
// OTLP to over twice the processor time of remote write.

// The field numbers, which are all low enough for a tag of one byte.
const (
	dataPoints                                         = 1 // of a Gauge or a Sum
	pointTime, pointValue, pointAttributes, pointFlags = 3, 4, 7, 8
	attributeKey, attributeValue                       = 1, 2
	stringValue                                        = 1
)

// appendAttributes appends the attributes of a NumberDataPoint.
func appendAttributes(out []byte, set series.Labels, common []series.Label) []byte {
	for name, value := range set.With(common) {
		valueSize := 1 + protowire.SizeBytes(len(value))
		out = appendLength(out, pointAttributes, 1+protowire.SizeBytes(len(name))+1+protowire.SizeBytes(valueSize))
		out = append(appendLength(out, attributeKey, len(name)), name...)
		out = appendLength(out, attributeValue, valueSize)
		out = append(appendLength(out, stringValue, len(value)), value...)
	}
	return out
}

var noRecordedValue = []byte{pointFlags<<3 | byte(protowire.VarintType), byte(metrics.DataPointFlags_DATA_POINT_FLAGS_NO_RECORDED_VALUE_MASK)}

// appendPoint appends a data point. A stale marker keeps its NaN as the
// value, so a receiver that ignores the flag cannot read it as a 0.
func appendPoint(out, attributes []byte, value float64, unixMilliseconds int64) []byte {
	var flags []byte
	if series.IsStale(value) {
		flags = noRecordedValue
	}
	const fixed64Field = 1 + 8
	out = appendLength(out, dataPoints, len(attributes)+2*fixed64Field+len(flags))
	out = append(out, attributes...)
	out = appendFixed64(out, pointTime, uint64(unixMilliseconds)*uint64(time.Millisecond))
	out = appendFixed64(out, pointValue, math.Float64bits(value))
	return append(out, flags...)
}

// appendLength starts a length-delimited field.
func appendLength(out []byte, field byte, length int) []byte {
	return binary.AppendUvarint(append(out, field<<3|byte(protowire.BytesType)), uint64(length))
}

func appendFixed64(out []byte, field byte, bits uint64) []byte {
	return protowire.AppendFixed64(append(out, field<<3|byte(protowire.Fixed64Type)), bits)
}
