package simulation

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

var availabilityOnly = map[string]string{"COLLECTORS__PROFILE": "availability", "COLLECTORS__ENABLED_COLLECTORS": "device"}

// interrupt runs a short story in which a mishap befalls the tick that finds a device down.
func (w *world) interrupt(m mishap) {
	w.settings["SCHEDULER__GROUP_INTERVAL_OVERRIDES"] = "device_availability=60"
	w.quiet(1)
	w.setStatus("offline")
	w.minute(arrival{mishap: m})
	w.quiet(6)
	w.check()
}

// everyStep runs the story for step 1, 2 and so on, until the tick has no more.
func everyStep(t *testing.T, f fault, run func(w *world, step int), each func(step int, h history)) {
	for step := 1; ; step++ {
		h := simulate(t, 1, availabilityOnly, func(w *world) { run(w, step) })
		if h.struck[f] == 0 {
			t.Logf("%d steps", step-1)
			if step == 1 {
				t.Error("no tick got as far as the lease")
			}
			return
		}
		each(step, h)
	}
}

func reportStep(t *testing.T) func(int, history) {
	return func(step int, h history) { t.Run(fmt.Sprint(step), h.report) }
}

func TestKilledAtEveryStep(t *testing.T) {
	t.Parallel()
	everyStep(t, killed, func(w *world, step int) { w.interrupt(mishap{killAt: step}) }, reportStep(t))
}

// pastTakeover is a freeze that ends after later ticks have taken the lease and committed.
const pastTakeover = 200 * time.Second

func TestFrozenAtEveryStep(t *testing.T) {
	t.Parallel()
	everyStep(t, frozen, func(w *world, step int) { w.interrupt(mishap{freezeAt: step, freezeFor: pastTakeover}) }, reportStep(t))
}

func (h history) broke(p promise) bool {
	return slices.ContainsFunc(h.violations, func(v violation) bool { return v.promise == p })
}

func TestChecksFailWithoutTheFence(t *testing.T) {
	t.Parallel()
	caught := false
	everyStep(t, frozen, func(w *world, step int) {
		w.table.unfenced = true
		if !caught {
			w.interrupt(mishap{freezeAt: step, freezeFor: pastTakeover})
		}
	}, func(_ int, h history) { caught = h.broke(oneWriter) })
	if !caught {
		t.Error("a table that ignores the condition on a commit went unnoticed")
	}
}

func TestChecksFailWithoutStaleMarkers(t *testing.T) {
	t.Parallel()
	h := simulate(t, 1, availabilityOnly, func(w *world) {
		w.receiver.losesMarkers = true
		w.interrupt(mishap{})
	})
	for _, p := range []promise{noConflict, endsAreMarked} {
		if !h.broke(p) {
			t.Errorf("with every stale marker stripped, the check that %s still passed", p)
		}
	}
}

func TestCancelledTickCommitsWithinSeconds(t *testing.T) {
	t.Parallel()
	for _, f := range []fault{"nothing", merakiHangs, receiverHangs} {
		t.Run(string(f), func(t *testing.T) {
			simulate(t, 1, availabilityOnly, func(w *world) {
				w.overload()
				w.quiet(1)
				w.running.Wait()
				const patience = 20 * time.Second
				w.after(patience/2, func() { w.inject(f, patience, 1) })
				v := w.invoke(time.Now(), mishap{cancelAfter: patience})
				if took := v.ended.Sub(v.began) - patience; took < 0 || took > 5*time.Second || v.err != nil {
					t.Errorf("it returned %s after it was cancelled, with error %v", took, v.err)
				}
				// Only the answers that arrived with the cancellation may be lost.
				for _, answer := range w.polls {
					if answer.committed.IsZero() && answer.answeredAt.Before(v.began.Add(patience)) {
						t.Errorf("%s was answered at %s, and never committed", answer.target, clockTime(answer.answeredAt))
					}
				}
				if tookOver, err := w.table.memory.Acquire(always, "next", time.Now(), time.Now()); tookOver || err != nil {
					t.Errorf("the lease was not released: taken over %t, error %v", tookOver, err)
				}
			}).report(t)
		})
	}
}
