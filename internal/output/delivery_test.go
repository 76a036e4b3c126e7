package output

import (
	"slices"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"meraki-collector/internal/ledger/series"
)

func TestADestinationThatIsDownDelaysNoOther(t *testing.T) {
	withRig(t, func(r *rig) {
		second := r.addDestination("second")
		second.refuse = func(Request) Reply { return unavailable }
		for value := range 4 {
			if result := r.tick(r.fleet(300, float64(value))); result.Err != nil {
				t.Fatal(result.Err)
			}
		}
		r.wantQueryable(detail, 300)

		var values []float64
		second.refuse = func(request Request) Reply {
			if i := slices.IndexFunc(request.Samples, func(s series.Sample) bool { return s.Name == detail }); i >= 0 {
				values = append(values, request.Samples[i].Value)
			}
			return Reply{}
		}
		r.tick()
		if !slices.Equal(slices.Compact(values), []float64{0, 1, 2, 3}) {
			t.Errorf("the second destination got the values %v", values)
		}
	})
}

func TestANewDestinationGetsTheSeriesAsTheyAre(t *testing.T) {
	withRig(t, func(r *rig) {
		r.tick(r.fleet(300, 1))
		r.tick(r.fleet(300, 2))
		second := r.addDestination("second")
		r.tick()
		if got := second.queryable(detail, "meraki"); got != 300 || second.samples > 702 {
			t.Errorf("it got %d series in %d samples", got, second.samples)
		}
	})
}

func TestThePredictionIsWhatIsSent(t *testing.T) {
	for _, seconds := range []time.Duration{60, 100, 110, 120, 150} {
		withRig(t, func(r *rig) {
			const count, minutes = 1000, 30
			period := ResendPeriod(seconds * time.Second)
			r.destinations[0].ResendPeriod = period
			for minute := range minutes + 1 {
				if minute%5 == 0 {
					r.tick(func() { r.put(detail, count, 1) })
				} else {
					r.tick()
				}
				if minute == 0 {
					r.samples = 0
				}
			}
			predicted := count * minutes * 60 * period.SamplesPerSecond(false, 5*time.Minute, time.Second)
			if sent := float64(r.samples - minutes); sent < 0.9*predicted || sent > 1.1*predicted {
				t.Errorf("at %d s, %.0f samples were sent and %.0f predicted", seconds, sent, predicted)
			}
		})
	}
}

func TestLoadLevelsOutAfterAnOutage(t *testing.T) {
	withRig(t, func(r *rig) {
		r.tick(r.fleet(20_000, 1))
		r.refuse = func(Request) Reply { return unavailable }
		r.ticks(2)
		r.refuse = nil
		r.ticks(2)
		for range 4 {
			if sent := r.tick().Accepted; sent < 14_000 || sent > 26_000 {
				t.Errorf("a tick sent %d of 40,000 series", sent)
			}
		}
	})
}

func TestHelpAndTypeAreSentEveryFewMinutes(t *testing.T) {
	withRig(t, func(r *rig) {
		r.tick(r.fleet(10, 1))
		r.ticks(19)
		if r.descriptions != 4 {
			t.Errorf("they were sent %d times in 20 minutes", r.descriptions)
		}
	})
}

func TestNewLabelsAreReachedThroughARateLimit(t *testing.T) {
	withRig(t, func(r *rig) {
		r.tick(r.fleet(10_000, 1))
		r.rate = rate.NewLimiter(285, 2000) // 85% of the series a minute
		r.destinations[0].Labels = []series.Label{{Name: "job", Value: "new"}}
		r.ticks(4)
		for _, family := range []string{own, cannotWait, useful, detail} {
			r.wantQueryable(family, 0)
		}
		if got := r.queryable(useful, "new") + r.queryable(detail, "new"); got != 20_000 {
			t.Errorf("%d series are queryable under the new labels", got)
		}
	})
}
