package output

import (
	"slices"
	"testing"

	"golang.org/x/time/rate"
)

func TestASeriesLimitIsUsedForTheMostValuableSeries(t *testing.T) {
	withRig(t, func(r *rig) {
		r.tick(func() { r.put(useful, 10_000, 1) })
		r.mostSeries = 15_000
		result := r.tick(func() { r.put(detail, 10_000, 1) })
		if result.PartlyRefused == 0 || result.Refused != 0 {
			t.Errorf("got %+v", result)
		}
		r.ticks(6)
		r.wantQueryable(own, 1)
		r.wantQueryable(useful, 10_000)
		if health := r.health(); health.LeftOut < 5000 || !slices.Equal(health.LeftOutFamilies, []string{detail}) {
			t.Errorf("the health is %+v", health)
		}
	})
}

func TestSeriesAreSentInTheTickThatStopsReportingThemLeftOut(t *testing.T) {
	for offset := range 2 { // whichever tick their re-send falls in
		withRig(t, func(r *rig) {
			r.mostSeries = 5000
			r.tick(r.fleet(3000, 1))
			r.ticks(2)
			r.mostSeries = 0
			r.ticks(offset)
			r.tick(r.fleet(3000, 2))
			r.ticks(10)
			for r.health().LeftOut > 0 {
				r.tick()
			}
			r.wantQueryable(useful, 3000)
			r.wantQueryable(detail, 3000)
		})
	}
}

func TestOwnSeriesAndPriorityOneAreTheFirstEverSent(t *testing.T) {
	withRig(t, func(r *rig) {
		r.mostSeries = 101
		r.tick(r.fleet(5000, 1))
		r.wantQueryable(own, 1)
		r.wantQueryable(cannotWait, 100)
	})
}

func TestARateLimitLeavesOutASteadySubsetUntilItIsLifted(t *testing.T) {
	withRig(t, func(r *rig) {
		r.rate = rate.NewLimiter(200, 2000) // 20,000 series at a time; all want 330 samples a second
		r.tick(func() { r.put(useful, 10_000, 1) })
		r.tick(r.fleet(10_000, 1), func() { r.put(detail, 30_000, 1) })
		r.ticks(15)
		sent := r.queryable(detail, "meraki")
		if sent < 2000 || sent+r.health().LeftOut > 30_500 {
			t.Errorf("%d series of the least valuable family are queryable, and the health is %+v", sent, r.health())
		}
		for range 20 {
			r.tick()
			r.wantQueryable(cannotWait, 100)
			r.wantQueryable(useful, 10_000)
			r.wantQueryable(detail, sent)
		}

		r.rate = nil
		r.ticks(45)
		r.wantQueryable(detail, 30_000)
		if r.health().LeftOut != 0 {
			t.Errorf("the health is %+v", r.health())
		}
	})
}
