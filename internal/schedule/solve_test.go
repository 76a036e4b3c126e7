package schedule

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"meraki-collector/internal/budget"
	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
)

func loadOf(name string, priority group.Priority, floor time.Duration, calls float64) Load {
	g := &group.Group{Name: name, Priority: priority, Floor: floor}
	return Load{Job: &Job{Job: &group.Job{Group: g}, Lead: g}, Polled: calls}
}

func randomProblem(rng *rand.Rand) ([]Load, float64, config.Scheduler) {
	cfg := config.Default().Scheduler
	cfg.TargetUtilization, cfg.MaxStretchFactor = 0.3+0.7*rng.Float64(), 1+7*rng.Float64()
	cfg.MaxInterval, cfg.Pins = time.Duration(300+rng.IntN(7000))*time.Second, map[string]time.Duration{}
	if rng.IntN(8) == 0 {
		cfg.Mode = "fixed"
	}
	var loads []Load
	for i := range 1 + rng.IntN(40) {
		floor := []time.Duration{1, 2, 5, 10, 15, 30, 60}[rng.IntN(7)] * time.Minute
		l := loadOf(fmt.Sprint("g", i), group.Priority(1+rng.IntN(4)), floor, float64(rng.IntN(1+1<<rng.IntN(10))))
		if l.Job.Lead.Priority >= group.Performance {
			l.Polled, l.Swept = l.Polled*4, float64(rng.IntN(2000))
		}
		if rng.IntN(10) == 0 {
			cfg.Pins[l.Job.Lead.Name] = time.Duration(30+rng.IntN(4000)) * time.Second
		}
		loads = append(loads, l)
	}
	return loads, 0.5 + 15*rng.Float64(), cfg
}

func TestSolveProperties(t *testing.T) {
	var stretchedPlans, overPlans int
	for seed := range uint64(1000) {
		loads, spendable, cfg := randomProblem(rand.New(rand.NewPCG(seed, 1)))
		plan := Solve(loads, spendable, cfg)
		fail := func(format string, args ...any) { t.Fatalf("seed %d: %s", seed, fmt.Sprintf(format, args...)) }

		running, essential, deferred := 0.0, 0.0, false
		for _, l := range loads {
			if g := plan.Groups[l.Job.Lead.Name]; !g.Deferred {
				running += l.Rate(g.Interval())
			}
			if l.Job.Lead.Priority <= group.Health {
				essential += l.Rate(plan.Interval(l.Job))
			}
		}
		stretched := map[group.Priority]bool{}
		stretchable := map[group.Priority]bool{}
		for _, l := range loads {
			g := l.Job.Lead
			got, pin := plan.Groups[g.Name], cfg.Pins[g.Name]
			longest := max(g.Floor, min(time.Duration(cfg.MaxStretchFactor*float64(g.Floor)), cfg.MaxInterval)).Truncate(time.Second)
			deferred = deferred || got.Deferred
			switch interval := got.Interval(); {
			case got.Deferred && g.Priority <= group.Health:
				fail("%s of priority %d is deferred", g.Name, g.Priority)
			case pin > 0:
				if interval != pin {
					fail("%s is pinned to %s and runs at %s", g.Name, pin, interval)
				}
			case interval < g.Floor || interval > longest:
				fail("%s runs at %s, outside %s to %s", g.Name, interval, g.Floor, longest)
			case interval > g.Floor && (g.Priority <= group.Health || cfg.Mode == "fixed"):
				fail("%s of priority %d is stretched in %s mode", g.Name, g.Priority, cfg.Mode)
			case !got.Deferred:
				stretched[g.Priority] = stretched[g.Priority] || interval > g.Floor
				stretchable[g.Priority] = stretchable[g.Priority] || interval < longest && l.Polled > 0
			}
		}
		for _, l := range loads {
			g, got := l.Job.Lead, plan.Groups[l.Job.Lead.Name]
			last := g.Priority == group.Performance || !stretched[group.Performance]
			if shorter := max(got.Interval()-TickPeriod, g.Floor); last && !got.Deferred && cfg.Pins[g.Name] == 0 && got.Interval() > g.Floor &&
				running+l.Rate(shorter)-l.Rate(got.Interval()) < plan.Target-1e-3 {
				fail("%s is stretched further than needed", g.Name)
			}
		}
		switch {
		case stretched[group.Performance] && stretchable[group.Configuration]:
			fail("priority 3 is stretched while priority 4 still could be")
		case running > plan.Target+1e-2 && (!plan.OverBudget || essential <= plan.Target):
			fail("%.3f a second is planned against a target of %.3f", running, plan.Target)
		case deferred && !plan.OverBudget:
			fail("groups are deferred, and the plan does not say it is over budget")
		case plan.OverBudget && plan.AtFloors <= plan.Target:
			fail("a plan that fits at its floors is over budget")
		}

		rand.New(rand.NewPCG(seed, 2)).Shuffle(len(loads), func(i, j int) { loads[i], loads[j] = loads[j], loads[i] })
		if again := Solve(loads, spendable, cfg); !maps.Equal(again.Groups, plan.Groups) {
			fail("the plan depends on the order of the loads")
		}
		if plan.OverBudget {
			overPlans++
		} else if stretched[group.Configuration] || stretched[group.Performance] {
			stretchedPlans++
		}
	}
	if stretchedPlans < 100 || overPlans < 100 {
		t.Errorf("only %d stretched and %d over-budget plans were tried", stretchedPlans, overPlans)
	}
}

func TestTheCostlyAndUnimportantIsDeferredFirst(t *testing.T) {
	cfg := config.Default().Scheduler
	cfg.Mode, cfg.TargetUtilization = "fixed", 1
	plan := Solve([]Load{
		loadOf("a_cheap", group.Configuration, time.Minute, 1),
		loadOf("b_performance", group.Performance, time.Minute, 50),
		loadOf("z_costly", group.Configuration, time.Minute, 40),
	}, 1, cfg)
	for name, want := range map[string]bool{"a_cheap": false, "b_performance": false, "z_costly": true} {
		if got := plan.Groups[name].Deferred; got != want {
			t.Errorf("%s: deferred = %v, want %v", name, got, want)
		}
	}
}

func TestSpendableCountsOnlyWhatTheBucketCarries(t *testing.T) {
	if got := Spendable(budget.Limits{Rate: 8, Burst: 10}); got != 8 {
		t.Errorf("default budget: %v, want 8", got)
	}
	if got, want := Spendable(budget.Limits{Rate: 30, Burst: 1}), (30*58.75+1)/60.0; got != want {
		t.Errorf("small bucket: %v, want %v", got, want)
	}
}

// Missed ticks and any phase included, polls never outrun the interval, and none is skipped needlessly.
func TestGridKeepsTheRate(t *testing.T) {
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 3))
		interval, phase := time.Duration(120+rng.IntN(3600))*time.Second, 2*rng.Float64()
		const minutes = 24 * 60
		start := 30_000_000 + rng.Int64N(1000)
		last, polls := start, 0
		for minute := start + 1; minute <= start+minutes; minute++ {
			if missed := minute%2 == 0 && rng.IntN(5) == 0; !missed && gridPassed(last, minute, interval, phase) {
				last, polls = minute, polls+1
			}
		}
		if want := minutes / interval.Minutes(); float64(polls) > want+1 || float64(polls) < want-2 {
			t.Fatalf("seed %d: %d polls in a day at %s, want %.1f", seed, polls, interval, want)
		}
	}
}
