package schedule

import (
	"math"
	"slices"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
)

const (
	// TickPeriod is how often ticks are scheduled, and so the shortest real interval.
	TickPeriod = time.Minute
	// PollWindow is how long after its scheduled time a tick goes on starting requests.
	// The default bucket fills in what is left of the minute, so no budget goes unspent.
	PollWindow = 58750 * time.Millisecond
	// RecheckPeriod is how often steady targets, and those without a feature, are read regardless.
	RecheckPeriod = 24 * time.Hour
)

// A Load is the requests that one poll of all a job's targets takes.
type Load struct {
	Job          *SelectedJob
	EachInterval float64 // made every interval
	Daily        float64 // made once a Sweep
}

// interval returns the job's interval when its lead group runs at the given one.
func (j *SelectedJob) interval(lead time.Duration) time.Duration {
	if j.shortestPin > 0 {
		lead = min(lead, j.shortestPin)
	}
	if !j.pinnedBelowFloor {
		lead = max(lead, j.Every)
	}
	return max(lead, TickPeriod)
}

// Rate returns requests a second when the lead group runs at the given interval.
func (l Load) Rate(lead time.Duration) float64 {
	interval := l.Job.interval(lead)
	return l.EachInterval/interval.Seconds() + l.Daily/max(interval, RecheckPeriod).Seconds()
}

// Estimate predicts a job's load from the inventory alone. With changeLog false,
// steady targets are polled like any other.
func Estimate(j *SelectedJob, v *group.View, changeLog bool) Load {
	load := Load{Job: j}
	unnoted := &group.View{Config: v.Config, Inventory: v.Inventory, ScopeCache: v.ScopeCache}
	targets, each := j.Scope.Assume(unnoted)
	if j.Kind == group.Derived || len(targets) == 0 {
		return load
	}
	if j.Kind == group.Listing {
		load.EachInterval = j.Pages(group.In{View: unnoted})
		return load
	}
	calls := 0.0
	switch size := float64(j.Request.Batch.Size); {
	case size == 0:
		for _, t := range targets {
			calls += each * j.Pages(group.In{View: unnoted, Target: t})
		}
	case each > 1: // items, batched within each candidate
		calls = float64(len(targets)) * math.Ceil(each/size)
	default:
		calls = float64(len(j.Request.Pack(targets[:int(math.Ceil(each*float64(len(targets))))])))
	}
	share := j.OnChangeShare
	if j.ReadOnChange != nil {
		if !changeLog || j.pinnedBelowFloor {
			share = 0
		} else if share == 0 && j.ReadOnChange(group.In{View: unnoted, Target: targets[0]}) {
			share = 1
		}
	}
	load.EachInterval = calls * (1 - share)
	load.Daily = calls * share
	return load
}

// ProfileThatFits returns the largest profile whose plan would be within the
// budget, or "" if none would.
func ProfileThatFits(v *group.View, all []*group.Group, spendable float64) string {
	for _, profile := range slices.Backward(Profiles) {
		cfg := *v.Config
		cfg.Collectors.Profile = profile
		loads := EstimateAll(Select(&cfg, all), v.Inventory)
		if !Solve(loads, spendable, cfg.Scheduler).OverBudget {
			return profile
		}
	}
	return ""
}

func (s *Selection) sizingView(inv *inventory.Inventory) *group.View {
	return &group.View{Config: s.Config, Inventory: inv, ScopeCache: map[string][]group.Target{}}
}

// EstimateAll predicts the load of every selected job.
func EstimateAll(s *Selection, inv *inventory.Inventory) []Load {
	loads := make([]Load, len(s.Jobs))
	view := s.sizingView(inv)
	for i, j := range s.Jobs {
		loads[i] = Estimate(j, view, true)
	}
	return loads
}
