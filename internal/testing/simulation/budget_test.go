package simulation

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
)

var loadTracer = tracer("load", group.Performance, time.Minute, group.Devices(), "/devices/{serial}")

// overload makes the organization want 10 requests a second, which no stretching lessens. The budget is 8.
func (w *world) overload() {
	for range 600 {
		w.org.Add(inventory.Camera, 0)
	}
	w.recordDevices()
	w.groups = append(w.groups, loadTracer)
	w.settings["SCHEDULER__MAX_STRETCH_FACTOR"] = "1"
	w.api.slowest = 200 * time.Millisecond
}

func (w *world) overloaded() bool { return slices.Contains(w.groups, loadTracer) }

func TestEnvelopeHoldsAcrossTicks(t *testing.T) {
	t.Parallel()
	simulate(t, 1, availabilityOnly, func(w *world) {
		w.overload()
		s := scenario{w, rand.New(rand.NewPCG(w.seed, 0))}
		cold := mishap{cold: true}
		// A tick at the end of its minute runs into one at the start of the next, which is waiting for the lease.
		w.minute(arrival{59 * time.Second, cold})
		w.minute(arrival{0, cold}, arrival{0, cold})
		w.minute(arrival{}, arrival{30 * time.Second, cold})
		w.minute(arrival{time.Second, mishap{killAt: 100}})
		w.minute(arrival{0, mishap{cancelAfter: 45 * time.Second}}, arrival{time.Second, cold})
		// Short ticks, each of which would spend a whole burst if it found one.
		w.running.Wait()
		time.Sleep(time.Minute)
		for range 8 {
			w.invoke(time.Now(), mishap{cold: true, cancelAfter: 200 * time.Millisecond})
		}
		for range 5 {
			w.minute(arrival{s.jitter(), mishap{cold: s.IntN(2) == 0}}, arrival{s.jitter(), cold})
		}
		w.running.Wait()
		w.checkEnvelope()
		inOne, _ := w.busiest(time.Second)
		inTwo, _ := w.busiest(2 * time.Second)
		t.Logf("%d requests; at most %d in a second and %d in two", len(w.requests), inOne, inTwo)
		if inOne < 16 || inTwo < 24 {
			t.Error("the load never pressed against the envelope")
		}
		if w.api.throttled > 0 {
			t.Errorf("%d requests were answered 429", w.api.throttled)
		}
	}).report(t)
}

// callsIn runs undisturbed ticks, and returns the requests a second that they made, and the share answered 429.
func (w *world) callsIn(minutes int) (rate, throttled float64) {
	w.locked(func() {
		w.api.calls = 0
		w.api.throttled = 0
	})
	w.quiet(minutes)
	w.mu.Lock()
	defer w.mu.Unlock()
	return float64(w.api.calls) / float64(60*minutes), float64(w.api.throttled) / float64(w.api.calls)
}

const fullRate = 7.8 // of the budget of 8, allowing for the pause between ticks

func TestSharesTheLimitWithAnotherClient(t *testing.T) {
	t.Parallel()
	simulate(t, 1, availabilityOnly, func(w *world) {
		w.overload()
		if alone, _ := w.callsIn(2); alone < fullRate {
			t.Fatalf("alone, the collector makes only %.2f requests a second", alone)
		}
		const stay, settle = 35, 5 // minutes
		arrived := time.Now()
		w.running.Go(func() {
			for range 4 * 60 * stay {
				time.Sleep(time.Second / 4)
				w.org.Spend(time.Now())
			}
		})
		if _, throttled := w.callsIn(settle); throttled == 0 {
			t.Error("the other client never got in the collector's way")
		}
		rate, throttled := w.callsIn(stay - settle)
		t.Logf("beside a client that takes 4 of 10 requests a second: %.2f a second, %.3f%% answered 429", rate, 100*throttled)
		if throttled >= 0.01 || rate < 3 {
			t.Error("want under 1% answered 429, and at least half of what is left")
		}
		w.locked(func() {
			ofOrg := slices.DeleteFunc(slices.Clone(w.polls), func(p *poll) bool { return !strings.Contains(p.target, "/organizations/") })
			urgent := committedWithin(ofOrg, arrived, time.Now())
			if statuses := committedWithin(w.statuses[w.org.Devices()[0].Serial], arrived, time.Now()); urgent < stay || statuses < stay/2 {
				t.Errorf("in %d minutes, priority 1 had %d polls of its 1-minute group and %d of its 2-minute group", stay, urgent, statuses)
			}
		})
		w.wantRecovery()
	}).report(t)
}

func TestRecoversFromOneStray429(t *testing.T) {
	t.Parallel()
	simulate(t, 1, availabilityOnly, func(w *world) {
		w.overload()
		w.quiet(1)
		w.locked(func() { w.injectOnce(merakiThrottles) })
		if rate, _ := w.callsIn(1); rate > 5 {
			t.Fatalf("after a 429 the collector still made %.2f requests a second", rate)
		}
		w.wantRecovery()
	}).report(t)
}

// wantRecovery requires a minute at the full rate to begin in under 10 minutes from the one before now.
func (w *world) wantRecovery() {
	for minute := 1; minute < 10; minute++ {
		if rate, _ := w.callsIn(1); rate >= fullRate {
			w.t.Logf("back at %.2f requests a second after %d minutes", rate, minute)
			return
		}
	}
	w.t.Error("the rate had not climbed back after 10 minutes")
}
