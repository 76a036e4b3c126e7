package budget

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"meraki-collector/internal/clock"
	"meraki-collector/internal/config"
	"meraki-collector/internal/fixture"
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func pass(t *testing.T, clk clock.Clock, d time.Duration) {
	t.Helper()
	if err := clk.SleepUntil(t.Context(), clk.Now().Add(d)); err != nil {
		t.Fatal(err)
	}
}

// However often the bucket is stored and opened again, no window holds more than burst plus rate.
func TestReopeningGainsNoToken(t *testing.T) {
	cfg := config.Default()
	for seed := range uint64(50) {
		rng := rand.New(rand.NewPCG(seed, 0))
		clk := fixture.NewClock(start)
		var saved State
		var grants []time.Time
		for range 30 {
			b := Open(&cfg, clk, saved, Configured(&cfg))
			for range rng.IntN(25) {
				if ok, _ := b.TryTake(); !ok {
					if err := b.Wait(t.Context(), start.Add(time.Hour)); err != nil {
						t.Fatal(err)
					}
				}
				grants = append(grants, clk.Now())
			}
			saved = b.Read().State
			pass(t, clk, time.Duration(rng.IntN(3)*rng.IntN(800))*time.Millisecond)
		}
		for i := range grants {
			for window, most := range map[time.Duration]int{time.Second: 18, 2 * time.Second: 26} {
				if i+most < len(grants) && grants[i+most].Sub(grants[i]) <= window {
					t.Fatalf("seed %d: %d requests within %s", seed, most+1, window)
				}
			}
		}
	}
}

func TestRetryAfterAndBackoffOutliveTheTick(t *testing.T) {
	cfg := config.Default()
	clk := fixture.NewClock(start)
	b := Open(&cfg, clk, State{}, Configured(&cfg))
	b.Throttled(20 * time.Second)
	b.Throttled(time.Second) // of the same overload
	pass(t, clk, 6*time.Second)
	b = Open(&cfg, clk, b.Read().State, Configured(&cfg))
	if ok, at := b.TryTake(); ok || !at.Equal(start.Add(20*time.Second)) {
		t.Errorf("granted %v, next at %s; want nothing until the Retry-After is over", ok, at)
	}
	if err := b.Wait(t.Context(), start.Add(10*time.Second)); !errors.Is(err, ErrNoTime) {
		t.Errorf("waiting past the deadline gave %v", err)
	}
	if rate := b.Read().Limits.Rate; math.Abs(rate-4.05) > 1e-9 {
		t.Errorf("rate %v, want one halving and six seconds of recovery", rate)
	}
}

func TestFixedModeKeepsItsRate(t *testing.T) {
	cfg := config.Default()
	cfg.Scheduler.Mode = "fixed"
	b := Open(&cfg, fixture.NewClock(start), State{}, Configured(&cfg))
	b.Throttled(time.Second)
	if b.Read().Limits.Rate != 8 {
		t.Errorf("rate %v after a 429", b.Read().Limits.Rate)
	}
}
