package main

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/s2"
)

// startReceiver serves remote write, and returns the variables that point a collector at it.
func (b *bench) startReceiver(receiver http.Handler) []string {
	server := httptest.NewServer(receiver)
	b.t.Cleanup(server.Close)
	return settings("REMOTE_WRITE__URL=" + server.URL)
}

// acceptAll is a receiver that looks at nothing, which leaves the processors to the program being measured.
var acceptAll = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	if _, err := io.Copy(io.Discard, r.Body); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
})

// An arrivalLog is a receiver that notes when each sample of one family arrives.
type arrivalLog struct {
	family string

	mu    sync.Mutex
	times []time.Time
}

func (l *arrivalLog) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err == nil {
		body, err = s2.Decode(nil, body)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	samples := bytes.Count(body, []byte(l.family)) // remote write 1.0 repeats the name in each
	l.mu.Lock()
	defer l.mu.Unlock()
	l.times = append(l.times, slices.Repeat([]time.Time{time.Now()}, samples)...)
}

func (l *arrivalLog) arrivals() []time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.times)
}
