package e2e_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/klauspost/compress/snappy"
	"golang.org/x/sync/errgroup"

	"meraki-collector/internal/fixture"
	"meraki-collector/internal/testing/testrig"
)

// The lease of a killed tick lasts as long as the function's timeout, if that is short.
const shortTimeout = "AWS_LAMBDA_FUNCTION_TIMEOUT=20"

// kill starts a tick, ends its process once it has reached some point, and starts a cold one.
func (w *world) kill(fn *testrig.Lambda, reached func() bool) {
	w.t.Helper()
	var killed errgroup.Group
	event := w.event(2 * time.Minute)
	killed.Go(func() error { _, err := fn.Invoke(event); return err })
	eventually(w.t, "the moment to kill the function", reached)
	restart(fn)
	if killed.Wait() == nil {
		w.t.Fatal("the tick finished before it was killed")
	}
}

func (s *suite) killedWhilePolling(t *testing.T) {
	w := s.newWorld(t, "tiny", testrig.StartPrometheus)
	fn := w.function(append(w.settings(quick), shortTimeout))
	w.settle(fn, 0)

	w.meraki.setStatus(accessPoint, "offline")
	g := w.meraki.hold("/devices/availabilities")
	w.kill(fn, g.reached.Load)
	close(g.opened)
	w.wantStatus(time.Now(), "online")

	w.settle(fn, time.Second) // the poll that was lost is still due
	w.wantTruth()
	w.wantStatus(time.Now(), "offline")
}

// killedWhileSending leaves a poll committed but not acknowledged, whether or not the receiver stored it.
func (s *suite) killedWhileSending(t *testing.T, stored bool) {
	const status = "dormant" // of no other device
	w := s.newWorld(t, "tiny", testrig.StartPrometheus)
	var caught atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		message, _ := snappy.Decode(nil, peek(r)) // Prometheus is the judge of a bad one
		if caught.Load() || !bytes.Contains(message, []byte("\x12\x07"+status)) || !bytes.Contains(message, []byte("meraki_device_status_info")) {
			forward(w.receiver.URL, reply, r)
			return
		}
		if stored {
			forward(w.receiver.URL, httptest.NewRecorder(), r)
		}
		caught.Store(true)
		<-r.Context().Done()
	}))
	t.Cleanup(front.Close)
	fn := w.function(append(w.settings(quick, "REMOTE_WRITE__URL="+front.URL+"/api/v1/write"), shortTimeout))
	w.settle(fn, 0)

	w.meraki.setStatus(accessPoint, status)
	w.kill(fn, caught.Load)
	killedAt := time.Now()
	w.wantStatus(killedAt, map[bool]string{false: "online", true: status}[stored])

	w.meraki.setStatus(accessPoint, "offline")
	w.settle(fn, 2*time.Minute)
	w.wantTruth()
	w.wantStatus(killedAt, status)
	w.wantStatus(time.Now(), "offline")
}

func (s *suite) overlap(t *testing.T) {
	w := s.newWorld(t, "tiny", testrig.StartPrometheus)
	first := w.function(w.settings(quick))
	second := w.function(w.settings(quick, "MERAKI__API_KEY="+otherKey))
	leaseAttempts := func() int {
		return w.aws.count(func(c awsCall) bool {
			return c.action == "dynamodb:PutItem" && slices.Contains(c.keys, fixture.OrgID+"/lease")
		})
	}
	// together has the second function knock while the first is in mid-poll, and returns why it did not poll.
	together := func(firstEvent, secondEvent string) (skipped string) {
		var both errgroup.Group
		g := w.meraki.hold("/devices/availabilities")
		both.Go(func() error { _, err := invoke(first, firstEvent); return err })
		eventually(t, "the first tick's poll", g.reached.Load)
		before := leaseAttempts()
		both.Go(func() error {
			summary, err := invoke(second, secondEvent)
			skipped = summary.Skipped
			return err
		})
		eventually(t, "the second tick to wait for the lease", func() bool { return leaseAttempts() >= before+2 })
		close(g.opened)
		if err := both.Wait(); err != nil {
			t.Fatal(err)
		}
		return skipped
	}

	event := w.event(0)
	if skipped := together(event, event); !strings.Contains(skipped, "already run") || slices.Contains(w.meraki.keysSeen(), otherKey) {
		t.Errorf("a repeated event was not skipped: %q", skipped)
	}
	w.meraki.setStatus(accessPoint, "offline")
	if skipped := together(w.event(2*time.Minute), w.event(2*time.Minute)); skipped != "" {
		t.Errorf("the later tick was skipped: %s", skipped)
	}
	if turns := slices.Compact(w.meraki.keysSeen()); !slices.Equal(turns, []string{fixture.APIKey, otherKey}) {
		t.Errorf("the functions' requests came in these turns: %v", turns)
	}

	// The first is still warm, and what it remembers is out of date.
	w.meraki.setStatus(accessPoint, "alerting")
	w.settle(first, 2*time.Minute)
	w.wantTruth()
	w.wantStatus(time.Now(), "alerting")
	w.want(time.Now(), "meraki_exporter_ticks_total", "instance", map[string]float64{fixture.OrgID: 4})
}

func (s *suite) receiverOutage(t *testing.T) {
	w := s.newWorld(t, "tiny", testrig.StartPrometheus)
	fn := w.function(w.settings(quick))
	w.settle(fn, 0)
	history := map[string]time.Time{"online": time.Now()}

	w.receiver.Stop()
	for _, status := range []string{"alerting", "offline"} {
		w.meraki.setStatus(accessPoint, status)
		if reply, err := fn.Invoke(w.event(2 * time.Minute)); err == nil || !strings.Contains(err.Error(), "remote write") {
			t.Fatalf("with no receiver: %s", reply)
		}
		history[status] = time.Now()
		restart(fn) // the outbox is in the table, not in memory
	}
	w.receiver.Start()
	w.meraki.setStatus(accessPoint, "dormant")
	w.settle(fn, 2*time.Minute)
	history["dormant"] = time.Now()

	w.wantTruth()
	for status, at := range history {
		w.wantStatus(at, status)
	}
}
