package schedule

import (
	"cmp"
	"slices"
	"time"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
)

// cheapShare is the part of the target below which a group is not worth making older while anything else can be.
const cheapShare = 0.01

// A stage is a set of groups that are stretched together.
type stage struct {
	lossFree   bool
	priority   group.Priority
	lastResort bool // cheap groups are stretched too, and all go to their limits
}

// Each stage is used up before the next begins.
var stages = []stage{
	{lossFree: true, priority: group.Configuration},
	{lossFree: true, priority: group.Performance},
	{priority: group.Configuration},
	{priority: group.Performance},
	{lastResort: true, lossFree: true, priority: group.Configuration},
	{lastResort: true, lossFree: true, priority: group.Performance},
	{lastResort: true, priority: group.Configuration},
	{lastResort: true, priority: group.Performance},
}

// setLimits works out the item's range of intervals, and starts it at the shortest.
func (it *solverGroup) setLimits(cfg config.Scheduler) {
	it.lossFree = lossFree(it.loads)
	it.shortest = cmp.Or(cfg.Pins[it.Name], it.Floor)
	it.interval = it.shortest
	it.longest = it.shortest
	if cfg.Pins[it.Name] == 0 && it.Priority >= group.Performance && cfg.Mode != "fixed" {
		it.longest = max(it.Floor, stretchLimit(it.Floor, it.lossFree, cfg))
	}
	it.preferred = it.longest
	for _, l := range it.loads {
		if sharp := l.Job.Request.Window.LongestExactInterval(); sharp > 0 {
			it.preferred = min(it.preferred, sharp)
		}
	}
}

// lossFree reports whether every job that is polled each interval has a window that loses nothing.
func lossFree(loads []Load) bool {
	return !slices.ContainsFunc(loads, func(l Load) bool { return l.EachInterval > 0 && !l.Job.Request.Window.LossFree() })
}

// stretchLimit applies the two settings. Their defaults do not bind a group that loses nothing.
func stretchLimit(floor time.Duration, lossFree bool, cfg config.Scheduler) time.Duration {
	byFactor := time.Duration(float64(floor) * cfg.MaxStretchFactor).Truncate(time.Second)
	if !lossFree {
		return min(byFactor, cfg.MaxInterval)
	}
	limit := group.LongestStretch
	if cfg.MaxIntervalSet {
		limit = cfg.MaxInterval
	}
	if cfg.MaxStretchFactorSet {
		limit = min(limit, byFactor)
	}
	return limit
}

func (s *solver) stretch() {
	for _, it := range s.groups {
		if !it.deferred {
			it.interval = it.shortest
		}
	}
	for _, stage := range stages {
		// A group that a longer interval would not make cheaper is left alone.
		candidates := slices.DeleteFunc(slices.Clone(s.groups), func(it *solverGroup) bool {
			inStage := it.lossFree == stage.lossFree && it.Priority == stage.priority
			return !inStage || it.deferred || it.rate(it.longest) >= it.rate(it.shortest)
		})
		if s.lengthen(slices.Clone(candidates), stage) {
			s.shorten(candidates)
			return
		}
	}
}

// limitIn returns how far a stage may take an item from where it is.
func (s *solver) limitIn(stage stage, it *solverGroup) time.Duration {
	switch {
	case stage.lastResort:
		return it.longest
	case it.rate(it.interval) <= cheapShare*s.target:
		return it.interval
	}
	return it.preferred
}

// lengthen adds a tick at a time to the group where that saves most for the
// freshness it costs. It reports whether the plan came to fit.
func (s *solver) lengthen(candidates []*solverGroup, stage stage) bool {
	for excess := s.demand() - s.target; excess > 1e-9; {
		candidates = slices.DeleteFunc(candidates, func(it *solverGroup) bool { return it.interval >= s.limitIn(stage, it) })
		if len(candidates) == 0 {
			return false
		}
		it := slices.MaxFunc(candidates, func(a, b *solverGroup) int { return cmp.Compare(a.saving(), b.saving()) })
		longer := min(it.interval+TickPeriod, s.limitIn(stage, it))
		excess -= it.rate(it.interval) - it.rate(longer)
		it.interval = longer
	}
	return true
}

// shorten gives back what the last step overshot by, to the cheapest groups first.
func (s *solver) shorten(candidates []*solverGroup) {
	slices.SortStableFunc(candidates, func(a, b *solverGroup) int { return cmp.Compare(a.rate(a.shortest), b.rate(b.shortest)) })
	room := s.target - s.demand()
	for _, it := range candidates {
		for it.interval > it.shortest {
			shorter := max(it.interval-TickPeriod, it.shortest)
			cost := it.rate(shorter) - it.rate(it.interval)
			if cost > room {
				break
			}
			it.interval = shorter
			room = room - cost
		}
	}
}
