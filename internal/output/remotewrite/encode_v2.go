package remotewrite

import (
	"math"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"

	"meraki-collector/internal/ledger/series"
	"meraki-collector/internal/output"
)

// The field numbers of io.prometheus.write.v2.
const (
	requestSymbols, requestSeries               = 4, 5
	seriesLabels, seriesSamples, seriesMetadata = 1, 2, 5
	sampleValue, sampleTimestamp                = 1, 2
	metadataType, metadataHelp                  = 1, 3
)

// An encoderV2 builds one request at a time. Each string is in the message
// once, as a symbol, and series refer to it by its position.
type encoderV2 struct {
	inUse sync.Mutex

	positions map[string]uint64
	families  map[string]encodedFamily // by series name
	recent    []encodedLabel           // the labels of the set before, most of which the next one shares

	// Reused.
	message, allSeries, references []byte
	compressor                     compressor
}

// An encodedFamily is the part of a TimeSeries that its name decides.
type encodedFamily struct {
	name     []byte // the references of __name__ and its value, which sort first
	metadata []byte // the whole field
}

type encodedLabel struct {
	series.Label
	name, value uint64
}

var sharedEncoderV2 = &encoderV2{positions: map[string]uint64{}, families: map[string]encodedFamily{}}

// encodeV2 returns a request's body, or false if it is over the limit.
func encodeV2(r output.Request) (body []byte, fits bool) {
	e := sharedEncoderV2
	e.inUse.Lock()
	defer e.inUse.Unlock()
	defer e.reset()
	e.symbol("") // the protocol wants it first
	e.encodeSeries(r)
	e.message = append(e.message, e.allSeries...)
	return e.compressor.body(e.message)
}

func (e *encoderV2) reset() {
	clear(e.positions)
	clear(e.families)
	e.recent = e.recent[:0]
	e.message = e.message[:0]
	e.allSeries = e.allSeries[:0]
}

// symbol returns a string's position, and adds it to the message if it is new.
func (e *encoderV2) symbol(text string) uint64 {
	position, known := e.positions[text]
	if !known {
		position = uint64(len(e.positions))
		e.positions[text] = position
		e.message = protowire.AppendString(protowire.AppendTag(e.message, requestSymbols, protowire.BytesType), text)
	}
	return position
}

func (e *encoderV2) encodeSeries(r output.Request) {
	timestamp := protowire.AppendVarint(protowire.AppendTag(nil, sampleTimestamp, protowire.VarintType), uint64(r.Timestamp))
	sampleSize := 1 + protowire.SizeFixed64() + len(timestamp)
	for i, s := range r.Samples {
		if i == 0 || s.Labels != r.Samples[i-1].Labels {
			e.referToLabels(s.Labels, r.Labels)
		}
		family := e.family(s.Name, r.Metadata)
		labelsSize := len(family.name) + len(e.references)
		size := 1 + protowire.SizeBytes(labelsSize) + 1 + protowire.SizeBytes(sampleSize) + len(family.metadata)

		out := appendLength(e.allSeries, requestSeries, size)
		out = appendLength(out, seriesLabels, labelsSize)
		out = append(append(out, family.name...), e.references...)
		out = appendLength(out, seriesSamples, sampleSize)
		out = protowire.AppendFixed64(protowire.AppendTag(out, sampleValue, protowire.Fixed64Type), math.Float64bits(s.Value))
		out = append(out, timestamp...)
		e.allSeries = append(out, family.metadata...)
	}
}

// appendLength starts a length-delimited field.
func appendLength(message []byte, field protowire.Number, length int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(message, field, protowire.BytesType), uint64(length))
}

// referToLabels sets references to those of a label set.
func (e *encoderV2) referToLabels(set series.Labels, common []series.Label) {
	e.references = e.references[:0]
	i := 0
	for name, value := range set.With(common) {
		if i == len(e.recent) {
			e.recent = append(e.recent, encodedLabel{})
		}
		label := &e.recent[i]
		if label.Name != name {
			label.Name = name
			label.name = e.symbol(name)
		}
		if label.Value != value {
			label.Value = value
			label.value = e.symbol(value)
		}
		e.references = protowire.AppendVarint(protowire.AppendVarint(e.references, label.name), label.value)
		i++
	}
}

func (e *encoderV2) family(name string, metadata output.Metadata) encodedFamily {
	family, known := e.families[name]
	if known {
		return family
	}
	family.name = protowire.AppendVarint(protowire.AppendVarint(nil, e.symbol("__name__")), e.symbol(name))
	described := metadata[name]
	fields := protowire.AppendVarint(protowire.AppendTag(nil, metadataType, protowire.VarintType), metricTypes[described.Type])
	fields = protowire.AppendVarint(protowire.AppendTag(fields, metadataHelp, protowire.VarintType), e.symbol(described.Help))
	family.metadata = append(appendLength(nil, seriesMetadata, len(fields)), fields...)
	e.families[name] = family
	return family
}
