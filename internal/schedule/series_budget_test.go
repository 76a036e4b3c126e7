package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/schedule"
)

// A fitBench plays a collector whose parts have known true sizes, and are measured only while they are kept.
type fitBench struct {
	fit    schedule.SeriesBudget
	parts  []schedule.BudgetPart
	sizes  []int
	budget int
	now    time.Time
}

func (b *fitBench) add(name string, worth group.Importance, estimate float64, size int) {
	family, access := strings.CutSuffix(name, "/access")
	b.parts = append(b.parts, schedule.BudgetPart{Family: family, Access: access, Importance: worth, Estimate: estimate})
	b.sizes = append(b.sizes, size)
}

func (b *fitBench) revise(mayLetIn bool) schedule.BudgetChange {
	var claims []schedule.PartSize
	for i, p := range b.parts {
		c := schedule.PartSize{BudgetPart: p}
		if !b.fit.State(p).Out {
			c.Live = b.sizes[i]
		}
		claims = append(claims, c)
	}
	return b.fit.Revise(claims, config.Cardinality{MaxSeries: b.budget}, b.now, mayLetIn, true)
}

// ticks returns the parts that are kept in the end, their series, and how many of the ticks changed something.
func (b *fitBench) ticks(n int) (kept string, series, changes int) {
	for range n {
		b.now = b.now.Add(time.Minute)
		changed := b.revise(true).Changed
		if b.revise(false).Changed || changed {
			changes++
		}
	}
	for i, p := range b.parts {
		if !b.fit.State(p).Out {
			kept += p.Family
			series += b.sizes[i]
		}
	}
	return kept, series, changes
}

func newFitBench(budget int) *fitBench {
	return &fitBench{budget: budget, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
}

func TestFitChoice(t *testing.T) {
	type part struct {
		name  string
		worth group.Importance
		size  int
	}
	const data = group.PerformanceData
	for name, c := range map[string]struct {
		parts []part
		want  string
	}{
		"all fit":                    {[]part{{"a", data, 400}, {"b", data, 500}}, "ab"},
		"the order is kept":          {[]part{{"a", data, 850}, {"b", data, 100}, {"c", data, 10}}, "a"},
		"a wide gap is filled":       {[]part{{"a", data, 300}, {"b", data, 700}, {"c", data, 550}, {"d", data, 10}}, "ac"},
		"priority 1 may take it all": {[]part{{"a", group.Priority1Data, 995}, {"b", data, 1}}, "a"},
		"nothing passes priority 1":  {[]part{{"a", group.Priority1Data, 1001}, {"b", group.Priority1Data, 10}, {"c", data, 10}}, "b"},
		"uplinks go before access":   {[]part{{"a", data, 950}, {"a/access", data, 10}}, ""},
	} {
		b := newFitBench(1000)
		for _, p := range c.parts {
			b.add(p.name, p.worth, float64(p.size), p.size)
		}
		if kept, _, _ := b.ticks(60); kept != c.want {
			t.Errorf("%s: kept %q, want %q", name, kept, c.want)
		}
	}
}

func TestAPartAboveItsEstimateStaysOut(t *testing.T) {
	b := newFitBench(1000)
	b.add("a", group.PerformanceData, 820, 820)
	b.add("b", group.PerformanceData, 20, 200)
	if kept, _, changes := b.ticks(600); kept != "a" || changes != 1 {
		t.Errorf("kept %q after %d changes", kept, changes)
	}
}

func TestRoomIsMadeBeforeItIsTaken(t *testing.T) {
	b := newFitBench(1000)
	b.add("a", group.PerformanceData, 600, 600)
	b.add("b", group.PerformanceData, 400, 400)
	b.add("c", group.PerformanceData, 250, 250)
	b.ticks(30)
	b.sizes[0] = 590
	b.budget = 1200
	for _, step := range []struct {
		ticks int
		want  string
	}{{1, "a"}, {19, "a"}, {3, "ab"}} {
		if kept, _, _ := b.ticks(step.ticks); kept != step.want {
			t.Errorf("at %s: kept %q, want %q", b.now.Format(time.TimeOnly), kept, step.want)
		}
	}
}

func TestFitSettlesWhateverTheSizes(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		b := newFitBench(5000 + random.IntN(10_000))
		var usual []float64
		for i := range 40 {
			usual = append(usual, 1+random.ExpFloat64()*500)
			b.add(fmt.Sprint(i), group.PerformanceData, usual[i]*(0.7+0.6*random.Float64()), 0)
		}
		late := 0
		for tick := range 400 {
			for i := range usual {
				b.sizes[i] = int(usual[i] * (0.99 + 0.02*random.Float64()))
			}
			_, series, changes := b.ticks(1)
			if series > b.budget {
				t.Fatalf("seed %d, tick %d: %d series in a budget of %d", seed, tick, series, b.budget)
			}
			if tick >= 200 {
				late += changes
			}
		}
		if late > 1 {
			t.Errorf("seed %d: %d changes long after the start", seed, late)
		}
	}
}
