package simulation

import (
	"testing"
	"time"
)

// maxEventAge is the template's MaximumEventAgeInSeconds.
const maxEventAge = time.Minute

// deliverEvent invokes the function as Lambda's queue does. Under a concurrency of 1, an event that meets
// a running tick is tried again after 1, 2, 4… seconds until it is too old. It returns nil if that drops it.
func (w *world) deliverEvent(scheduled time.Time, m mishap) *invocation {
	var age time.Duration
	for pause := time.Second; ; pause *= 2 {
		admitted := w.admitEvent()
		if admitted {
			break
		}
		age += pause
		if age > maxEventAge {
			w.locked(func() { w.dropEvent(scheduled) })
			return nil
		}
		time.Sleep(pause)
	}
	defer w.locked(func() { w.invoking-- })
	return w.invoke(scheduled, m)
}

func (w *world) admitEvent() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.reserved && w.invoking > 0 {
		w.count(tickThrottled)
		return false
	}
	w.invoking++
	return true
}

func (w *world) dropEvent(scheduled time.Time) {
	w.happened(tickDropped, clockTime(scheduled))
	const reach = 10 * time.Minute // of a frozen tick, a duplicate, or a clock that stepped back
	if w.disturbances.within(w.now().Add(-reach), w.now()) == 0 && w.behind == 0 {
		w.violate(noneDropped, "the tick for %s was dropped", clockTime(scheduled))
	}
}

// Each of these ticks has work for its whole window, and its last answer comes after the minute is over.
func TestFullTicksDoNotDriftUntilOneIsDropped(t *testing.T) {
	t.Parallel()
	simulate(t, 1, availabilityOnly, func(w *world) {
		w.overload()
		w.reserved = true
		w.settings["API__CONCURRENCY_LIMIT"] = "20"
		w.api.slowest = 2500 * time.Millisecond
		rate, _ := w.callsIn(40)
		w.running.Wait()
		t.Logf("%d retries of throttled events; %.2f requests a second", w.struck[tickThrottled], rate)
		if w.struck[tickThrottled] == 0 {
			t.Error("no tick ran into the next")
		}
		if w.struck[tickDropped] > 0 || rate < 7.6 {
			t.Errorf("%d ticks were dropped, and the rate was %.2f a second", w.struck[tickDropped], rate)
		}
	}).report(t)
}

func TestASchedulerThatIsAlwaysLateCostsNoBudget(t *testing.T) {
	t.Parallel()
	simulate(t, 1, availabilityOnly, func(w *world) {
		w.overload()
		w.reserved = true
		const learning, measured = 12, 6 // minutes
		for minute := range learning + measured {
			if minute == learning {
				w.locked(func() { w.api.calls = 0 })
			}
			w.minute(arrival{delay: 40*time.Second + time.Duration(minute%3)*100*time.Millisecond})
		}
		w.locked(func() {
			if rate := float64(w.api.calls) / (60 * measured); rate < fullRate {
				t.Errorf("%.2f requests a second", rate)
			}
		})
	}).report(t)
}
