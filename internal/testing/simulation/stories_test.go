package simulation

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"meraki-collector/internal/app"
	"meraki-collector/internal/fixture"
)

// Each story is a coincidence that random seeds meet too seldom to rely on.

func story(t *testing.T, run func(w *world)) {
	t.Helper()
	simulate(t, 1, availabilityOnly, func(w *world) {
		run(w)
		w.check()
	}).report(t)
}

func (w *world) redeploy(setting, value string) {
	w.locked(func() {
		w.settings[setting] = value
		w.deploy()
	})
}

func (w *world) setStatus(status string) {
	w.locked(func() {
		w.org.Edit(w.org.Devices()[0].Serial, func(d *fixture.Device) { d.Status = status })
		w.recordDevices()
	})
}

// latestOf returns the last value of one of the collector's own series, or 0.
func (w *world) latestOf(name, reason string) float64 {
	w.running.Wait()
	for _, s := range slices.Backward(w.receiver.ordered) {
		if s.name == "meraki_exporter_"+name && s.labels["reason"] == reason && len(s.points) > 0 {
			return s.points[len(s.points)-1].value()
		}
	}
	return 0
}

func TestReceiverOutage(t *testing.T) {
	t.Parallel()
	for _, minutes := range []int{1, 25, 90} {
		t.Run(fmt.Sprint(minutes), func(t *testing.T) {
			story(t, func(w *world) {
				w.quiet(2)
				w.locked(func() { w.inject(receiverDown, time.Duration(minutes)*time.Minute, 1) })
				w.setStatus("offline")
				w.quiet(minutes)
				// Moving to new labels sends the outbox by a path of its own.
				w.redeploy("REMOTE_WRITE__JOB", "renamed")
				w.quiet(3)
				if dropped := w.latestOf("remote_write_dropped_samples_total", "expired"); dropped > 0 != (minutes > 30) {
					t.Errorf("%v samples were dropped for their age", dropped)
				}
			})
		})
	}
}

func TestNewLabelsAfterALongPause(t *testing.T) {
	t.Parallel()
	story(t, func(w *world) {
		w.redeploy("SCHEDULER__GROUP_INTERVAL_OVERRIDES", "device_availability=60")
		w.quiet(1)
		w.setStatus("offline")
		w.locked(func() { w.inject(receiverDown, 2*time.Minute, 1) })
		w.quiet(2)
		w.setStatus("online")
		for range 90 {
			w.minute()
		}
		// Neither the outbox nor the values, both too old by now, may go out on the way to the new labels.
		w.locked(func() { w.inject(merakiFails, time.Minute, 1) })
		w.redeploy("REMOTE_WRITE__JOB", "renamed")
		w.quiet(2)
	})
}

// One refusal must not leave series behind under the old labels, whichever request it hits.
func TestRefusalAroundNewLabels(t *testing.T) {
	t.Parallel()
	for nth := 1; nth <= 12; nth++ {
		t.Run(fmt.Sprint(nth), func(t *testing.T) {
			story(t, func(w *world) {
				w.redeploy("SCHEDULER__GROUP_INTERVAL_OVERRIDES", "device_availability=60")
				w.quiet(1)
				w.setStatus("offline")
				w.locked(func() { w.receiver.refuseAt = w.receiver.writes + nth })
				w.quiet(1)
				w.redeploy("REMOTE_WRITE__JOB", "renamed")
				w.quiet(8)
			})
		})
	}
}

// The worst of one lost tick: it comes as late as it can, and the next must wait out its lease.
func TestLongestResendPeriodSurvivesAKilledTick(t *testing.T) {
	t.Parallel()
	longest := int(lookback.Seconds())
	for ; longest > 0; longest-- {
		if _, _, err := app.Settings([]string{fmt.Sprint("MERAKI_EXPORTER_REMOTE_WRITE__RESEND_SECONDS=", longest)}, ""); err == nil {
			break
		}
	}
	for _, age := range []time.Duration{70 * time.Second, 84 * time.Second, 100 * time.Second} {
		t.Run(fmt.Sprint(age), func(t *testing.T) {
			story(t, func(w *world) {
				w.redeploy("COLLECTORS__PROFILE", "standard")
				w.redeploy("REMOTE_WRITE__RESEND_SECONDS", fmt.Sprint(longest))
				w.quiet(3)
				// After a missing tick everything is sent again, and so is equally old at the next.
				w.minute()
				w.minute(arrival{delay: 2*time.Minute - age})
				w.quiet(2) // the second finds the series at this age
				w.minute(arrival{59 * time.Second, mishap{killAt: 1}})
				w.quiet(3)
			})
		})
	}
}

func TestLostChunkIsPolledAgainAtOnce(t *testing.T) {
	t.Parallel()
	more := true
	for nth := 0; more; nth++ {
		t.Run(fmt.Sprint(nth), func(t *testing.T) {
			story(t, func(w *world) {
				w.redeploy("SCHEDULER__GROUP_INTERVAL_OVERRIDES", "device_availability=3600")
				// Slow answers put the pages of a listing in different commits.
				w.api.slowest = 25 * time.Second
				w.quiet(4)
				w.running.Wait()
				w.api.slowest = time.Second
				before := w.live()
				more = nth < len(w.table.chunks)
				if more {
					w.locked(func() { w.table.damage(chunkMissing, nth) })
				}
				w.quiet(6)
				w.running.Wait()
				after := w.live()
				maps.DeleteFunc(before, func(id string, _ float64) bool { _, ok := after[id]; return ok })
				if len(before) > 0 {
					t.Errorf("%d series are gone, such as %s", len(before), slices.Min(slices.Collect(maps.Keys(before))))
				}
			})
		})
	}
}

// Some series about a device belong to its network, and so to another target once it has moved.
func TestMovedDeviceIsNeverInTwoNetworks(t *testing.T) {
	t.Parallel()
	story(t, func(w *world) {
		w.redeploy("COLLECTORS__PROFILE", "")
		w.redeploy("COLLECTORS__ENABLED_COLLECTORS", "networkhealth")
		w.redeploy("SCHEDULER__GROUP_INTERVAL_OVERRIDES", "inventory=60")
		w.quiet(1)
		w.locked(func() {
			// Two access points change places, so that one of them moves against the order of polling.
			a := w.org.Devices()[0]
			b := w.org.Devices()[1]
			w.org.Edit(a.Serial, func(d *fixture.Device) { d.Network = b.Network })
			w.org.Edit(b.Serial, func(d *fixture.Device) { d.Network = a.Network })
			w.recordDevices()
		})
		w.quiet(2)
		w.wantNoSeries(w.org.Devices()[0].Serial, "N_1001")
	})
}

func (w *world) wantNoSeries(serial, network string) {
	w.running.Wait()
	for id := range w.live() {
		if strings.Contains(id, "network_id="+network) && strings.Contains(id, "serial="+serial) {
			w.t.Errorf("%s is not where the inventory has the device", id)
		}
	}
}

func TestAnswerThatKnowsOfAMoveBeforeTheInventory(t *testing.T) {
	t.Parallel()
	story(t, func(w *world) {
		w.redeploy("COLLECTORS__PROFILE", "")
		w.redeploy("SCHEDULER__GROUP_INTERVAL_OVERRIDES", "inventory=86400,ms_dhcp_security=120")
		w.quiet(1)
		w.locked(func() {
			devices := w.org.Devices()
			w.org.Edit("QFMS-0000-0001", func(d *fixture.Device) { d.Network = devices[1].Network })
			w.org.Edit("QFMS-0000-0002", func(d *fixture.Device) { d.Network = devices[0].Network })
			w.recordDevices()
		})
		w.quiet(3)
		w.wantNoSeries("QFMS-0000-0001", "N_1002")
	})
}

func TestValuesAreHeldThroughAMerakiOutageAndThenEnded(t *testing.T) {
	t.Parallel()
	for _, f := range []fault{merakiThrottles, merakiFails, merakiSendsHTML, merakiResets, merakiHangs, pageCutOff} {
		t.Run(string(f), func(t *testing.T) {
			story(t, func(w *world) {
				w.quiet(2)
				w.locked(func() { w.inject(f, time.Hour, 1) })
				w.quiet(9)
			})
		})
	}
}

// Without the device collector, the only calls that are always needed come every 15 minutes.
func TestOutageIsAnErrorWhateverIsCollected(t *testing.T) {
	t.Parallel()
	story(t, func(w *world) {
		w.redeploy("COLLECTORS__ENABLED_COLLECTORS", "mtsensor")
		w.redeploy("SCHEDULER__GROUP_INTERVAL_OVERRIDES", "inventory=86400")
		w.quiet(1)
		w.locked(func() { w.inject(merakiFails, time.Hour, 1) })
		w.quiet(10)
	})
}

func TestClockStepsBackDuringAPause(t *testing.T) {
	t.Parallel()
	story(t, func(w *world) {
		w.overload()
		w.after(10*time.Second, func() {
			w.inject(merakiThrottles, time.Second, 1)
			w.after(time.Second, func() { w.stepClockBack(3 * time.Minute) })
		})
		w.quiet(6)
	})
}

func TestClockStepsBackDuringARequest(t *testing.T) {
	t.Parallel()
	story(t, func(w *world) {
		w.quiet(2)
		w.after(45*time.Millisecond, func() { w.stepClockBack(20 * time.Second) })
		w.quiet(2)
	})
}

func TestRotatedKeyIsReadWithoutADeploy(t *testing.T) {
	t.Parallel()
	story(t, func(w *world) {
		w.quiet(1)
		w.locked(func() { w.api.revoke(150 * time.Second) })
		w.quiet(5)
		w.running.Wait()
		var failed []bool
		for _, v := range w.invocations {
			failed = append(failed, v.err != nil)
		}
		if want := []bool{false, true, true, true, false, false}; !slices.Equal(failed, want) || w.struck[coldStart] != 1 {
			t.Errorf("ticks that failed: got %v, want %v; %d cold starts", failed, want, w.struck[coldStart])
		}
	})
}
