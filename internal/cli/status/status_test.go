package status_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"meraki-collector/internal/cli/status"
	"meraki-collector/internal/ledger/state"
	"meraki-collector/internal/testing/ticktest"
)

func TestSummary(t *testing.T) {
	rig := ticktest.New(t, "tiny")
	rig.Answer("/appliance/performance", http.StatusInternalServerError, `{"errors":["Boom"]}`)
	tick := rig.Ticks(1)
	s := read(t, rig, 2*time.Minute).Summary()
	if s.Name != "Fixture & Co" || s.Devices != 19 || s.Series != tick.Series || s.AgeSeconds != 120 || s.Outbox.Samples != 0 {
		t.Errorf("%+v", s)
	}
	if s.Budget.Rate != 8 || s.Budget.Demand <= 0 || !slices.Equal(s.Problems, []string{"failing: mx_performance (getDeviceAppliancePerformance: HTTP 500: Boom)"}) {
		t.Errorf("budget %+v, problems %q", s.Budget, s.Problems)
	}
	groups := map[string]status.Group{}
	for _, g := range s.Groups {
		groups[g.Name] = g
	}
	if g := groups["mr_cpu_load"]; g.IntervalSeconds != 300 || g.Series != len(rig.Series(cpuLoad)) || *g.AgeSeconds < 120 || *g.AgeSeconds > 180 {
		t.Errorf("%+v", g)
	}
	if g := groups["mx_performance"]; g.AgeSeconds != nil || g.Failing == 0 || !strings.Contains(g.Error, "Boom") {
		t.Errorf("%+v", g)
	}
}

func TestSummaryOfAnOutage(t *testing.T) {
	s := read(t, sendingTo(t, receiver(http.StatusForbidden)), 10*time.Minute).Summary()
	if s.Outbox.Samples != s.Series || s.Outbox.AgeSeconds < 600 {
		t.Errorf("outbox %+v, of %d series", s.Outbox, s.Series)
	}
	if len(s.Problems) != 3 || s.Problems[0] != "no tick has finished for 10m" ||
		!strings.Contains(s.Problems[1], "priority 1 data is overdue") || !strings.Contains(s.Problems[2], "HTTP 403") {
		t.Errorf("%q", s.Problems)
	}
}

func TestReadingLeavesTheLeaseAndTheStateAlone(t *testing.T) {
	rig := ticked(t)
	ctx := t.Context()
	now := rig.Clock.Now()
	if _, err := rig.Store.Acquire(ctx, "running", now, now.Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	before, _, _ := rig.Store.Manifest(ctx)
	read(t, rig, 0)
	if after, _, _ := rig.Store.Manifest(ctx); after != before {
		t.Errorf("the revision went from %s to %s", before, after)
	}
	if _, err := rig.Store.Acquire(ctx, "other", now, now.Add(time.Minute)); !errors.Is(err, state.ErrLeaseHeld) {
		t.Errorf("the lease was freed: %v", err)
	}
}

func TestEmptyAndDamagedState(t *testing.T) {
	store := state.NewMemory()
	if _, err := status.Read(t.Context(), store, "1", nil, ticktest.Start); !errors.Is(err, status.ErrNoState) {
		t.Errorf("empty: %v", err)
	}
	if err := store.Commit(t.Context(), "", "1", []byte("\x01junk")); err != nil {
		t.Fatal(err)
	}
	if _, err := status.Read(t.Context(), store, "1", nil, ticktest.Start); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("damaged: %v", err)
	}
}

func TestSpan(t *testing.T) {
	for d, want := range map[time.Duration]string{
		-time.Second: "0s", 59900 * time.Millisecond: "59s", 5 * time.Minute: "5m", 250 * time.Second: "4m10s", 5401 * time.Second: "1h30m", 51 * time.Hour: "2d3h",
	} {
		if got := status.Span(d); got != want {
			t.Errorf("%v: got %s, want %s", d, got, want)
		}
	}
}
