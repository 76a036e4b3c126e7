package simulation

import (
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"unicode/utf8"
)

// This decodes a remote-write 1.0 WriteRequest by hand, so that it shares no mistake with the sender.

var errProtobuf = errors.New("not a WriteRequest")

// nested cuts a length-delimited field with the given number off the front of a message.
func nested(message []byte, number byte) (field, rest []byte, ok bool) {
	if len(message) == 0 || message[0] != number<<3|2 {
		return nil, message, false
	}
	length, n := binary.Uvarint(message[1:])
	if n <= 0 || length > uint64(len(message)-1-n) {
		return nil, message, false
	}
	return message[1+n:][:length], message[1+n:][length:], true
}

// A wireSample is a TimeSeries with one sample. Its labels stay encoded, and serve as its identity.
type wireSample struct {
	labels []byte
	point
}

func decodeRequest(message []byte, samples []wireSample) ([]wireSample, error) {
	for len(message) > 0 {
		if _, rest, isMetadata := nested(message, 3); isMetadata {
			message = rest
			continue
		}
		timeSeries, rest, ok := nested(message, 1)
		message = rest
		if !ok {
			return nil, errProtobuf
		}
		tail := timeSeries
		for ok {
			_, tail, ok = nested(tail, 1)
		}
		sample, extra, ok := nested(tail, 2)
		const valueTag, timeTag = 1<<3 | 1, 2 << 3
		if !ok || len(extra) > 0 || len(sample) < 11 || sample[0] != valueTag || sample[9] != timeTag {
			return nil, errProtobuf
		}
		millis, n := binary.Uvarint(sample[10:])
		if 10+n != len(sample) {
			return nil, errProtobuf
		}
		samples = append(samples, wireSample{timeSeries[:len(timeSeries)-len(tail)], point{int64(millis), binary.LittleEndian.Uint64(sample[1:])}})
	}
	return samples, nil
}

var (
	labelName  = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]*$`)
	metricName = regexp.MustCompile(`^[a-zA-Z_:][a-zA-Z0-9_:]*$`)
)

// decodeLabels refuses what the specification forbids, though real receivers let some of it pass.
func decodeLabels(encoded []byte) (map[string]string, error) {
	labels := map[string]string{}
	previous := ""
	for len(encoded) > 0 {
		var label []byte
		label, encoded, _ = nested(encoded, 1)
		name, label, hasName := nested(label, 1)
		value, label, _ := nested(label, 2)
		switch {
		case !hasName || len(label) > 0:
			return nil, errProtobuf
		case !labelName.Match(name):
			return nil, fmt.Errorf("invalid label name %q", name)
		case string(name) <= previous:
			return nil, fmt.Errorf("label %s is repeated or out of order", name)
		case len(value) == 0 || !utf8.Valid(value):
			return nil, fmt.Errorf("label %s has the value %q", name, value)
		}
		previous = string(name)
		labels[string(name)] = string(value)
	}
	if !metricName.MatchString(labels["__name__"]) || labels["job"] == "" || labels["instance"] == "" {
		return nil, fmt.Errorf("no valid name, job and instance in %v", labels)
	}
	return labels, nil
}
