package simulation

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/groups"
)

// activeFor is how long a sample keeps its series counted against the limit.
const activeFor = 20 * time.Minute

// limits are what a hosted receiver imposes, while their episodes last.
type limits struct {
	rate, burst, tokens float64
	filled              time.Time

	mostSeries, seriesStatus int
}

func (r *receiver) limitRate(rate, burst float64, length time.Duration) {
	r.rate = rate
	r.burst = burst
	r.tokens = burst
	r.filled = time.Now()
	r.inject(receiverLimitsRate, length, 1)
	r.tracef("%v samples a second, in bursts of %v", rate, burst)
}

// limitSeries leaves room for the essential series that are active, and for a share of the others.
func (r *receiver) limitSeries(share float64, status int, length time.Duration) {
	essential := 0
	others := 0
	for _, s := range r.ordered {
		switch {
		case !r.isActive(s):
		case isEssential(s):
			essential++
		default:
			others++
		}
	}
	const growth = 100
	r.mostSeries = essential + growth + int(share*float64(others))
	r.seriesStatus = status
	r.inject(receiverLimitsSeries, length, 1)
	r.tracef("%d series, with status %d", r.mostSeries, status)
}

func (r *receiver) isActive(s *timeline) bool {
	return len(s.points) > 0 && r.now().Sub(s.points[len(s.points)-1].at()) < activeFor
}

func (r *receiver) hitLimit(f fault) {
	r.count(f)
	r.limitHits = append(r.limitHits, r.now())
}

// overRate refuses the decoded request whole, if it does not fit the token bucket.
func (r *receiver) overRate(request *http.Request) *http.Response {
	if !r.active(receiverLimitsRate) {
		return nil
	}
	r.tokens = min(r.burst, r.tokens+r.rate*time.Since(r.filled).Seconds())
	r.filled = time.Now()
	missing := float64(len(r.samples)) - r.tokens
	if missing <= 0 {
		r.tokens = -missing
		return nil
	}
	r.hitLimit(receiverLimitsRate)
	pause := fmt.Sprint(min(9, math.Ceil(missing/r.rate)))
	if r.burst < 1000 { // as Cortex does
		pause = ""
	}
	return respond(request, http.StatusTooManyRequests, "ingestion rate limit exceeded", "Retry-After", pause)
}

// refuseNewSeries takes the samples of series past the limit out of the decoded request.
func (r *receiver) refuseNewSeries(request *http.Request) *http.Response {
	if !r.active(receiverLimitsSeries) {
		return nil
	}
	active := 0
	for _, s := range r.ordered {
		if r.isActive(s) {
			active++
		}
	}
	kept := 0
	for i, s := range r.targets {
		if !r.isActive(s) {
			if active >= r.mostSeries {
				r.refuse(i)
				s.overLimit = append(s.overLimit, r.now())
				continue
			}
			active++
		}
		r.targets[kept] = s
		r.samples[kept] = r.samples[i]
		kept++
	}
	if kept == len(r.targets) {
		return nil
	}
	r.targets = r.targets[:kept]
	r.samples = r.samples[:kept]
	r.hitLimit(receiverLimitsSeries)
	words := fmt.Sprintf("per-user series limit of %d exceeded", r.mostSeries)
	if r.seriesStatus == http.StatusTooManyRequests {
		words = "over the active series limit"
	}
	return respond(request, r.seriesStatus, words)
}

var urgentFamilies = sync.OnceValue(func() (names []string) {
	for _, g := range append(slices.Clone(groups.All()), urgentTracer) {
		for _, f := range g.Families {
			if g.Priority == group.Availability {
				names = append(names, f.Name)
			}
		}
	}
	return names
})

func isEssential(s *timeline) bool { return isOwn(s) || slices.Contains(urgentFamilies(), s.name) }

// limitedAround reports whether a receiver's limit may have kept back something that was committed or last sent at a time.
func (w *world) limitedAround(t time.Time) bool {
	return w.limitHits.within(t.Add(-lookback), t.Add(outboxAge)) > 0
}

// mayBeLeftOut reports whether a limit excuses what became of a series after a sample. None
// excuses an essential series, unless the receiver had forgotten it and so refused it as new.
func (w *world) mayBeLeftOut(s *timeline, sent time.Time) bool {
	return w.limitedAround(sent) && (!isEssential(s) || s.refused.within(sent, w.now()) > 0)
}

var allOfTheDevices = map[string]string{"CARDINALITY__SERIES": "all", "COLLECTORS__ENABLED_COLLECTORS": "device", "REMOTE_WRITE__MAX_SAMPLES_PER_REQUEST": "100"}

func TestLimitsCostOnlyTheLeastValuableSeries(t *testing.T) {
	t.Parallel()
	for name, impose := range map[string]func(r *receiver){
		"rate": func(r *receiver) { r.limitRate(29, 500, time.Hour) }, // the essential series take 25 a second, and all 32
		"series, 400": func(r *receiver) {
			r.mostSeries = 2400
			r.seriesStatus = 400
			r.inject(receiverLimitsSeries, time.Hour, 1)
		},
		"series, 429": func(r *receiver) {
			r.mostSeries = 2400
			r.seriesStatus = 429
			r.inject(receiverLimitsSeries, time.Hour, 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			simulate(t, 1, allOfTheDevices, func(w *world) {
				w.locked(func() { impose(w.receiver) })
				w.quiet(28)
				w.check()
				live := map[string]int{}
				for _, s := range w.receiver.ordered {
					if n := len(s.points); n > 0 && w.now().Sub(s.points[n-1].at()) < lookback {
						live[s.name]++
					}
				}
				if live["up"] != 1 || live["meraki_device_up"] != 19 || name != "rate" && live["meraki_ms_port_status"] == 0 || w.latestOf("remote_write_left_out_series", "") == 0 {
					t.Errorf("%v series are left out, with %d families that are live", w.latestOf("remote_write_left_out_series", ""), len(live))
				}
			}).report(t)
		})
	}
}

// A receiver that turns away an essential series which it could take stands in for a collector that lets one go.
func TestChecksFailWhenAnEssentialSeriesGoesWithout(t *testing.T) {
	t.Parallel()
	h := simulate(t, 1, allOfTheDevices, func(w *world) {
		w.locked(func() { w.receiver.limitRate(29, 500, time.Hour) })
		w.quiet(12)
		w.running.Wait()
		for _, s := range w.receiver.ordered {
			if s.name == "up" {
				s.points = slices.Delete(s.points, 2, 9)
			}
		}
		w.check()
	})
	if !h.broke(essentialFresh) {
		t.Errorf("violations: %v", h.violations)
	}
}
