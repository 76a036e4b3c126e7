package endpoint

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"meraki-collector/internal/config"
	"meraki-collector/internal/output"
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

var testProtocol = Protocol{Name: "remote write", Settings: "MERAKI_EXPORTER_REMOTE_WRITE__", URLSetting: "MERAKI_EXPORTER_REMOTE_WRITE__URL"}

// A received is one request.
type received struct {
	*http.Request
	number int // from 0
	body   []byte
}

// A rig is a client whose transport opens no socket, so no host named in these tests is looked up.
type rig struct {
	*Client
	t      *testing.T
	answer func(http.ResponseWriter, received) error

	mu       sync.Mutex
	requests []received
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
	r.Client, err = New(testProtocol, cfg.RemoteWrite.Endpoint, credentials, r)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *rig) RoundTrip(request *http.Request) (*http.Response, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	got := received{Request: request, number: len(r.requests)}
	w := httptest.NewRecorder()
	var err error
	got.body, err = io.ReadAll(request.Body)
	if err != nil {
		r.t.Error(err)
	}
	r.requests = append(r.requests, got)
	if err := r.answer(w, got); err != nil {
		return nil, err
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

func (r *rig) send(ctx context.Context) output.Reply {
	return r.Post(ctx, http.Header{"Content-Type": {"application/x-protobuf"}}, []byte("some samples")).Reply()
}

func (r *rig) mustSend() {
	r.t.Helper()
	if reply := r.send(r.t.Context()); reply.Outcome != output.Accepted || reply.Err != nil {
		r.t.Fatalf("%+v", reply)
	}
}

func (r *rig) mustFail(words ...string) error {
	r.t.Helper()
	err := r.send(r.t.Context()).Err
	for _, want := range words {
		if err == nil || !strings.Contains(err.Error(), want) {
			r.t.Fatalf("got %v, want an error with %q", err, want)
		}
	}
	return err
}
