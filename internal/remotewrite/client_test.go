package remotewrite

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"
)

func TestProtocolHeaders(t *testing.T) {
	r := newRig(t, Credentials{})
	r.mustWrite(batchOf(1))
	request := r.requests[0]
	for name, want := range map[string]string{
		"Content-Type": "application/x-protobuf", "Content-Encoding": "snappy", "X-Prometheus-Remote-Write-Version": "0.1.0",
		"Authorization": "", "X-Scope-OrgID": "",
	} {
		if got := request.Header.Get(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	if request.Method != http.MethodPost || request.URL.String() != receiverURL || request.UserAgent() == "" {
		t.Errorf("%s %s by %q", request.Method, request.URL, request.UserAgent())
	}
}

func TestStatuses(t *testing.T) {
	const accepted, refused = "accepted", "refused"
	for _, c := range []struct {
		statuses []int
		requests int
		outcome  string // or words of the error, after which the samples stay in the outbox
	}{
		{[]int{200}, 1, accepted},
		{[]int{204}, 1, accepted},
		{[]int{500, 503, 204}, 3, accepted},
		{[]int{0, 204}, 2, accepted},
		{[]int{408, 204}, 2, accepted},
		{[]int{429, 429, 429, 204}, 4, accepted},
		{[]int{400}, 1, refused},
		{[]int{409}, 1, refused},
		{[]int{422}, 1, refused},
		{[]int{302}, 1, "REMOTE_WRITE__URL"},
		{[]int{404}, 1, "REMOTE_WRITE__URL"},
		{[]int{401}, 1, "credentials"},
		{[]int{403}, 1, "credentials"},
		{[]int{413}, 3, "size limit"},
		{[]int{429}, 6, "limits"},
		{[]int{503}, 3, "HTTP 503: its own words"},
		{[]int{0}, 3, "receiver.example"},
	} {
		r, b := newRig(t, Credentials{}), batchOf(3)
		r.answerInTurn("", c.statuses...)
		switch c.outcome {
		case accepted:
			r.mustWrite(b)
		case refused:
			result, err := r.Write(t.Context(), b)
			if err != nil || result.Accepted != 0 || result.Refused != 3 || result.Refusal == "" || !slices.Equal(result.RefusedFamilies, []string{"family_0", "family_1"}) {
				t.Errorf("%v: %+v, %v", c.statuses, result, err)
			}
		default:
			_ = r.mustFail(t.Context(), b, c.outcome)
		}
		if len(r.requests) != c.requests {
			t.Errorf("%v: %d requests, want %d", c.statuses, len(r.requests), c.requests)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	for _, status := range []int{429, 503} {
		for header, want := range map[string]time.Duration{"7": 7 * time.Second, start.Add(9 * time.Second).Format(http.TimeFormat): 9 * time.Second} {
			r := newRig(t, Credentials{})
			r.answerInTurn(header, status, 204)
			if r.mustWrite(batchOf(1)); r.clock.Now().Sub(start) != want {
				t.Errorf("%d with %q: the simulated pause was %v", status, header, r.clock.Now().Sub(start))
			}
		}
		r := newRig(t, Credentials{})
		r.answerInTurn("600", status, 204)
		if _ = r.mustFail(t.Context(), batchOf(1), "its own words"); r.clock.Now() != start {
			t.Errorf("%d: waited for a retry that did not fit", status)
		}
	}
}

func TestTooLargeIsHalvedUntilItFits(t *testing.T) {
	r := newRig(t, Credentials{})
	r.answer = func(w http.ResponseWriter, got received) error {
		if len(got.lines) > 30 {
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		}
		return nil
	}
	result := r.mustWrite(batchOf(101))
	if slices.Sort(r.stored); len(r.stored) != 101 || len(slices.Compact(r.stored)) != 101 || result.Requests != 1+2+4 {
		t.Errorf("%d samples arrived in %d requests", len(r.stored), result.Requests)
	}
}

func TestRefusalCostsOnlyItsOwnRequest(t *testing.T) {
	r := newRig(t, Credentials{}, "MAX_SAMPLES_PER_REQUEST=10")
	r.answerInTurn("", 204, 400, 204)
	if result, err := r.Write(t.Context(), batchOf(50)); err != nil || result.Accepted != 40 || result.Refused != 10 {
		t.Errorf("%+v, %v", result, err)
	}
}

func TestFailureStopsTheRestOfTheBatch(t *testing.T) {
	r := newRig(t, Credentials{}, "MAX_SAMPLES_PER_REQUEST=1", "CONCURRENCY=1")
	r.answerInTurn("", 404)
	if _ = r.mustFail(t.Context(), batchOf(100), "404"); len(r.requests) > 2 {
		t.Errorf("%d requests", len(r.requests))
	}
}

func TestUnsentBatchIsNeverASuccess(t *testing.T) {
	r, b := newRig(t, Credentials{}), batchOf(1)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := r.Write(ctx, b); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	b.Deadline = start.Add(-time.Second)
	if _, err := r.Write(t.Context(), b); !errors.Is(err, ErrNoTime) || len(r.requests) > 0 {
		t.Errorf("past the deadline: %v, after %d requests", err, len(r.requests))
	}
}

func TestConnectionIsReusedAndReplacedAtOnceWhenStale(t *testing.T) {
	var connections atomic.Int32
	var stale atomic.Bool
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if stale.Swap(false) {
			panic(http.ErrAbortHandler) // the client learns only now that the connection is gone
		}
		_, _ = w.Write([]byte("stored"))
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	r := newRig(t, Credentials{}, "URL="+server.URL)
	r.transport = server.Client().Transport

	r.mustWrite(batchOf(1))
	r.mustWrite(batchOf(1))
	stale.Store(true)
	if r.mustWrite(batchOf(1)); connections.Load() != 2 || r.clock.Now() != start {
		t.Errorf("%d connections, and a simulated pause of %v", connections.Load(), r.clock.Now().Sub(start))
	}
}
