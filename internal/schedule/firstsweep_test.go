package schedule

import (
	"testing"
	"time"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
)

func TestWhenASweepIsOnSchedule(t *testing.T) {
	// The budget is 60 requests a minute. With no repeats, 1,200 have a deadline of 41 minutes.
	const spendable = 1
	for name, c := range map[string]struct {
		callsLeft   func(minute int) int
		first, last int // the minutes in which it is on schedule
	}{
		"it goes to plan":        {func(minute int) int { return max(0, 1200-60*minute) }, 0, 19},
		"it stops":               {func(minute int) int { return max(900, 1200-60*minute) }, 0, 15},
		"it stops near its end":  {func(minute int) int { return max(60, 1200-60*minute) }, 0, 29},
		"it crawls":              {func(minute int) int { return 1200 - minute }, 0, 40},
		"it is small":            {func(minute int) int { return max(0, 180-minute) }, -1, -1},
		"more targets come late": {func(minute int) int { return 1200 - minute + 1200*min(1, minute/30) }, 0, 99},
	} {
		t.Run(name, func(t *testing.T) {
			var s FirstSweep
			for minute := range 110 {
				now := time.Date(2030, 1, 1, 0, minute, 0, 0, time.UTC)
				if s.Follow(float64(c.callsLeft(minute)), spendable, now) && s.Moving {
					s.MakeRoom(Plan{Budget: spendable}, nil, config.Scheduler{TargetUtilization: 0.9}, now)
				}
				if want := c.first <= minute && minute <= c.last; s.OnSchedule(now) != want {
					t.Fatalf("in minute %d, on schedule is not %v: %+v", minute, want, s)
				}
			}
		})
	}
}

// A value from before the sweep was polled under the short interval, and may not have been again when that returns.
func TestAValueOutlastsTheSweepThatPutItsPollOff(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	end := start.Add(15 * time.Minute)
	j := &SelectedJob{Job: &group.Job{}, ScheduledAs: &group.Group{Name: "g", Floor: 5 * time.Minute}}
	cfg := &config.Config{}
	cfg.Monitoring.TTLMultiplier = 2
	sweep := FirstSweep{StretchedUntil: end}
	sweep.noteStretch(j, 20*time.Minute)
	a := Scheduler{View: &group.View{Config: cfg}, Plan: &Plan{}, FirstSweep: &sweep}

	for polled, hold := range map[time.Time]time.Duration{start: 40 * time.Minute, end.Add(time.Minute): 10 * time.Minute} {
		want := polled.Add(hold + HoldSlack)
		sweep.Forget(cfg, want)
		if got := a.Expiry(j, group.Target{}, &Record{PolledAt: polled.UnixMilli(), IntervalSeconds: 300}); !got.Equal(want) {
			t.Errorf("a value polled at %s expires at %s, want %s", polled, got, want)
		}
	}
	sweep.Forget(cfg, end.Add(time.Hour))
	if sweep.Stretched != nil {
		t.Errorf("the sweep is still remembered: %+v", sweep)
	}
}
