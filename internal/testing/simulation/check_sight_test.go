package simulation

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"meraki-collector/internal/config"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/schedule"
)

// checkSight runs after each tick. If the organization has data that the receiver has
// lacked for longer than its hold time, the tick must have said that something is wrong.
func (w *world) checkSight(v *invocation, cfg *config.Config, leftOut []schedule.LeftOut) {
	now := w.now()
	wanted := w.wanted(cfg)
	for _, s := range w.receiver.ordered {
		if s.liveAt(now) {
			delete(wanted, s.name)
			delete(wanted, s.name+" "+s.labels["serial"]+s.labels["target"])
		}
	}
	// What the user's series budget leaves out is not missing, as long as the tick names it.
	for _, family := range leftOut {
		maps.DeleteFunc(wanted, func(subject string, _ time.Duration) bool { return strings.Fields(subject)[0] == family.Family })
	}
	maps.DeleteFunc(w.lacking, func(subject string, _ time.Time) bool { return wanted[subject] == 0 })

	green := v.worked() && v.err == nil && v.summary.Skipped == "" && len(v.summary.Problems) == 0
	for subject, limit := range wanted {
		since, known := w.lacking[subject]
		// New settings want other data, and lost state takes with it how long the wait has been.
		if !known || w.deploys.within(since, now)+w.stateLosses.within(since, now) > 0 {
			w.lacking[subject] = now
		} else if green && now.Sub(since) > limit+w.skew(now) {
			w.violate(neverBlind, "the tick at %s found no problem, but %s has been missing since %s", clockTime(v.began), subject, clockTime(since))
		}
	}
}

// wanted returns some of what the organization has under the settings, each with its hold time:
// a family, or a family and its device or target.
func (w *world) wanted(cfg *config.Config) map[string]time.Duration {
	collects := func(name string) bool { return slices.Contains(cfg.Collectors.Enabled, name) }
	selects := cfg.NetworkFilter.Matcher()
	wanted := map[string]time.Duration{urgentTracer.Name: hold(time.Minute)}
	if collects("alerts") {
		wanted["meraki_alerts_by_severity"] = hold(5 * time.Minute)
	}
	for _, d := range w.org.Devices() {
		if !selects(d.Network.ID, d.Network.Name, d.Network.Tags) {
			continue
		}
		wanted[bulkTracer.Name+" "+d.Network.ID] = hold(5 * time.Minute)
		// A device that has just come or moved waits for the next inventory.
		states := w.statesOf(d.Serial, w.now().Add(-hold(15*time.Minute)), w.now())
		if len(states) == 0 { // the clean run shares the devices, but not their past
			continue
		}
		settled := states[0].since.Before(w.now().Add(-hold(15*time.Minute))) || states[0].since.Equal(w.created)
		moved := slices.ContainsFunc(states, func(s deviceState) bool { return s.network != d.Network.ID })
		if !collects("device") || !settled || moved {
			continue
		}
		wanted["meraki_device_up "+d.Serial] = hold(max(2*time.Minute, cfg.Scheduler.Pins["device_availability"]))
		if d.Product == inventory.Appliance && len(cfg.Cardinality.DisabledMetrics) == 0 {
			wanted["meraki_mx_uplink_info"] = hold(5 * time.Minute)
		}
	}
	return wanted
}

// A collector that believes a 404 about a feed with data behind it is blind while green.
func TestChecksFailWhenAFeedIsSwitchedOffInSilence(t *testing.T) {
	t.Parallel()
	for path, want := range map[string]bool{"N_1001" + tracerSuffix: true, "/uplinks/statuses": false} {
		h := simulate(t, 1, availabilityOnly, func(w *world) {
			w.api.deniedPath = path
			w.quiet(15)
		})
		if h.broke(neverBlind) != want {
			t.Errorf("with 404s for ever from %s: %v", path, h.violations)
		}
	}
}

func TestStraysAndSlowPages(t *testing.T) {
	t.Parallel()
	for _, f := range []fault{merakiStrays, merakiDenies, merakiCrawls} {
		t.Run(string(f), func(t *testing.T) {
			story(t, func(w *world) {
				w.locked(func() { w.inject(f, 20*time.Minute, 1) })
				w.quiet(28)
				w.running.Wait()
				if last := w.invocations[len(w.invocations)-1]; len(w.lacking) > 0 || len(last.summary.Problems) > 0 {
					t.Errorf("still lacking %v, with problems %v", w.lacking, last.summary.Problems)
				}
			})
		})
	}
}
