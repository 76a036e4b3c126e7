package remotewrite

import (
	"fmt"
	"math"
	"sync"

	"github.com/golang/snappy"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
)

// The messages of both versions, for a decoder that shares no code with the encoder.
const schema = `name: "remote.proto" syntax: "proto3"
message_type { name: "WriteRequest" field { name: "timeseries" number: 1 label: LABEL_REPEATED type_name: ".TimeSeries" }
  field { name: "metadata" number: 3 label: LABEL_REPEATED type_name: ".Metadata" } }
message_type { name: "Metadata" field { name: "type" number: 1 type: TYPE_INT32 }
  field { name: "name" number: 2 type: TYPE_STRING } field { name: "help" number: 4 type: TYPE_STRING } }
message_type { name: "TimeSeries"
  field { name: "labels" number: 1 label: LABEL_REPEATED type_name: ".Label" }
  field { name: "samples" number: 2 label: LABEL_REPEATED type_name: ".Sample" } }
message_type { name: "Label" field { name: "name" number: 1 type: TYPE_STRING } field { name: "value" number: 2 type: TYPE_STRING } }
message_type { name: "Sample" field { name: "value" number: 1 type: TYPE_DOUBLE } field { name: "timestamp" number: 2 type: TYPE_INT64 } }
message_type { name: "RequestV2" field { name: "symbols" number: 4 label: LABEL_REPEATED type: TYPE_STRING }
  field { name: "timeseries" number: 5 label: LABEL_REPEATED type_name: ".TimeSeriesV2" } }
message_type { name: "TimeSeriesV2" field { name: "labels_refs" number: 1 label: LABEL_REPEATED type: TYPE_UINT32 }
  field { name: "samples" number: 2 label: LABEL_REPEATED type_name: ".Sample" }
  field { name: "metadata" number: 5 type_name: ".MetadataV2" } }
message_type { name: "MetadataV2" field { name: "type" number: 1 type: TYPE_INT32 } field { name: "help_ref" number: 3 type: TYPE_UINT32 } }`

var messages = sync.OnceValue(func() protoreflect.MessageDescriptors {
	var description descriptorpb.FileDescriptorProto
	if err := prototext.Unmarshal([]byte(schema), &description); err != nil {
		panic(err)
	}
	file, err := protodesc.NewFile(&description, nil)
	if err != nil {
		panic(err)
	}
	return file.Messages()
})

func line(labels string, value float64, timestamp int64) string {
	return fmt.Sprintf("%s%016x @%d", labels, math.Float64bits(value), timestamp)
}

func unmarshal(body []byte, name protoreflect.Name) (protoreflect.Message, error) {
	message, err := snappy.Decode(nil, body)
	if err != nil {
		return nil, err
	}
	request := dynamicpb.NewMessage(messages().ByName(name))
	return request, proto.Unmarshal(message, request)
}

func field(m protoreflect.Message, i int) protoreflect.Value {
	return m.Get(m.Descriptor().Fields().Get(i))
}

func each(list protoreflect.Value, do func(protoreflect.Message)) {
	for i := range list.List().Len() {
		do(list.List().Get(i).Message())
	}
}

// A decoded request has a line for each sample, with its labels in the order sent, and one for each description.
type decoded struct{ samples, descriptions []string }

func (d *decoded) addSamples(labels string, samples protoreflect.Value) {
	each(samples, func(v protoreflect.Message) {
		d.samples = append(d.samples, line(labels, field(v, 0).Float(), field(v, 1).Int()))
	})
}

func (d *decoded) addDescription(name string, kind protoreflect.Value, help string) {
	d.descriptions = append(d.descriptions, fmt.Sprint(name, " is type ", kind, ": ", help))
}

func (d *decoded) addV1(body []byte) error {
	request, err := unmarshal(body, "WriteRequest")
	if err != nil {
		return err
	}
	each(field(request, 0), func(s protoreflect.Message) {
		labels := ""
		each(field(s, 0), func(l protoreflect.Message) { labels += field(l, 0).String() + "=" + field(l, 1).String() + " " })
		d.addSamples(labels, field(s, 1))
	})
	each(field(request, 1), func(m protoreflect.Message) {
		d.addDescription(field(m, 1).String(), field(m, 0), field(m, 2).String())
	})
	return nil
}

func (d *decoded) addV2(body []byte) error {
	request, err := unmarshal(body, "RequestV2")
	if err != nil {
		return err
	}
	symbols := field(request, 0).List()
	if first := symbols.Get(0).String(); first != "" {
		return fmt.Errorf("the first symbol is %q", first)
	}
	symbol := func(reference protoreflect.Value) string { return symbols.Get(int(reference.Uint())).String() }
	each(field(request, 1), func(s protoreflect.Message) {
		references := field(s, 0).List()
		labels := ""
		for i := 0; i < references.Len(); i += 2 {
			labels += symbol(references.Get(i)) + "=" + symbol(references.Get(i+1)) + " "
		}
		d.addSamples(labels, field(s, 1))
		metadata := field(s, 2).Message()
		d.addDescription(symbol(references.Get(1)), field(metadata, 0), symbol(field(metadata, 1)))
	})
	return nil
}
