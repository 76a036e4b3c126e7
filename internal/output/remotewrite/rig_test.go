package remotewrite

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang/snappy"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"meraki-collector/internal/config"
	"meraki-collector/internal/output"
	"meraki-collector/internal/series"
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// The messages of remote write 1.0, for a decoder that shares no code with the encoder.
const schema = `name: "remote.proto" syntax: "proto3"
message_type { name: "WriteRequest" field { name: "timeseries" number: 1 label: LABEL_REPEATED type_name: ".TimeSeries" }
  field { name: "metadata" number: 3 label: LABEL_REPEATED type_name: ".Metadata" } }
message_type { name: "Metadata" field { name: "type" number: 1 type: TYPE_INT32 }
  field { name: "name" number: 2 type: TYPE_STRING } field { name: "help" number: 4 type: TYPE_STRING } }
message_type { name: "TimeSeries"
  field { name: "labels" number: 1 label: LABEL_REPEATED type_name: ".Label" }
  field { name: "samples" number: 2 label: LABEL_REPEATED type_name: ".Sample" } }
message_type { name: "Label" field { name: "name" number: 1 type: TYPE_STRING } field { name: "value" number: 2 type: TYPE_STRING } }
message_type { name: "Sample" field { name: "value" number: 1 type: TYPE_DOUBLE } field { name: "timestamp" number: 2 type: TYPE_INT64 } }`

var writeRequest = sync.OnceValue(func() protoreflect.MessageDescriptor {
	var description descriptorpb.FileDescriptorProto
	if err := prototext.Unmarshal([]byte(schema), &description); err != nil {
		panic(err)
	}
	file, err := protodesc.NewFile(&description, nil)
	if err != nil {
		panic(err)
	}
	return file.Messages().ByName("WriteRequest")
})

func line(labels string, value float64, stamp int64) string {
	return fmt.Sprintf("%s%016x @%d", labels, math.Float64bits(value), stamp)
}

// decode returns a line for each sample, with its labels in the order sent.
func decode(body []byte) (lines []string, err error) {
	message, err := snappy.Decode(nil, body)
	if err != nil {
		return nil, err
	}
	request := dynamicpb.NewMessage(writeRequest())
	if err := proto.Unmarshal(message, request); err != nil {
		return nil, err
	}
	field := func(m protoreflect.Message, i int) protoreflect.Value { return m.Get(m.Descriptor().Fields().Get(i)) }
	each := func(list protoreflect.Value, do func(protoreflect.Message)) {
		for i := range list.List().Len() {
			do(list.List().Get(i).Message())
		}
	}
	each(field(request, 0), func(s protoreflect.Message) {
		labels := ""
		each(field(s, 0), func(l protoreflect.Message) { labels += field(l, 0).String() + "=" + field(l, 1).String() + " " })
		each(field(s, 1), func(v protoreflect.Message) {
			lines = append(lines, line(labels, field(v, 0).Float(), field(v, 1).Int()))
		})
	})
	each(field(request, 1), func(m protoreflect.Message) {
		lines = append(lines, fmt.Sprint(field(m, 1), " is type ", field(m, 0), ": ", field(m, 2)))
	})
	return lines, nil
}

// A received is one request.
type received struct {
	*http.Request
	number int // from 0
	body   []byte
	lines  []string
}

// A rig is a client whose transport opens no socket, so no host named in these tests is looked up.
type rig struct {
	*Client
	t      *testing.T
	answer func(http.ResponseWriter, received) error

	mu       sync.Mutex
	requests []received
	stored   []string
}

const receiverURL = "https://receiver.example/api/v1/write"

func newRig(t *testing.T, credentials Credentials, settings ...string) *rig {
	t.Helper()
	var environ []string
	for _, setting := range settings {
		environ = append(environ, "MERAKI_EXPORTER_REMOTE_WRITE__"+setting)
	}
	cfg, _, err := config.Load(environ, "", config.Known{})
	if err != nil {
		t.Fatal(err)
	}
	if cfg.RemoteWrite.URL == "" {
		cfg.RemoteWrite.URL = receiverURL
	}
	r := &rig{t: t, answer: func(http.ResponseWriter, received) error { return nil }}
	if r.Client, err = New(cfg.RemoteWrite, credentials, r); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *rig) RoundTrip(request *http.Request) (*http.Response, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	got, w := received{Request: request, number: len(r.requests)}, httptest.NewRecorder()
	var err error
	if got.body, err = io.ReadAll(request.Body); err == nil {
		got.lines, err = decode(got.body)
	}
	if err != nil {
		r.t.Error(err)
	}
	r.requests = append(r.requests, got)
	if err := r.answer(w, got); err != nil {
		return nil, err
	}
	if w.Code/100 == 2 {
		r.stored = append(r.stored, got.lines...)
	}
	return w.Result(), nil
}

// answerInTurn repeats the last status once the others are used. 0 is a broken connection.
func (r *rig) answerInTurn(retryAfter string, statuses ...int) {
	r.answer = func(w http.ResponseWriter, got received) error {
		status := statuses[min(got.number, len(statuses)-1)]
		if status == 0 {
			return io.ErrClosedPipe
		}
		w.Header().Set("Retry-After", retryAfter)
		http.Error(w, "its own words", status)
		return nil
	}
}

func requestOf(n int) output.Request {
	r := output.Request{Stamp: start.UnixMilli()}
	for i := range n {
		r.Samples = append(r.Samples, series.Sample{Name: fmt.Sprint("family_", i%2), Labels: series.NewLabels(series.Label{Name: "n", Value: fmt.Sprint(i)})})
	}
	return r
}

func (r *rig) mustSend(request output.Request) output.Reply {
	r.t.Helper()
	reply := r.Send(r.t.Context(), request)
	if reply.Outcome != output.Accepted || reply.Err != nil {
		r.t.Fatalf("%+v", reply)
	}
	return reply
}

func (r *rig) mustFail(words ...string) error {
	r.t.Helper()
	err := r.Send(r.t.Context(), requestOf(1)).Err
	for _, want := range words {
		if err == nil || !strings.Contains(err.Error(), want) {
			r.t.Fatalf("got %v, want an error with %q", err, want)
		}
	}
	return err
}
