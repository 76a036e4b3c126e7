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
	// RecheckPeriod is how often a target is polled although its configuration has not changed, or it lacks the feature.
	RecheckPeriod = 24 * time.Hour
)

// A Load is the requests that one poll of all a job's targets takes.
type Load struct {
	Job          *SelectedJob
	EachInterval float64 // made every interval
	Daily        float64 // made once in a RecheckPeriod
}

// interval returns the job's interval when the group that it is scheduled as runs at the given one.
func (j *SelectedJob) interval(groupInterval time.Duration) time.Duration {
	if j.shortestPin > 0 {
		groupInterval = min(groupInterval, j.shortestPin)
	}
	if !j.pinnedBelowFloor {
		groupInterval = max(groupInterval, j.Every)
	}
	return max(groupInterval, TickPeriod)
}

// Rate returns requests a second when the group that it is scheduled as runs at the given interval.
func (l Load) Rate(groupInterval time.Duration) float64 {
	interval := l.Job.interval(groupInterval)
	return l.EachInterval/interval.Seconds() + l.Daily/max(interval, RecheckPeriod).Seconds()
}

// Estimate predicts a job's load from the inventory alone. With changeLog false,
// targets that are read on change are polled like any other.
func Estimate(j *SelectedJob, v *group.View, changeLog bool) Load {
	load := Load{Job: j}
	withoutNotes := &group.View{Config: v.Config, Inventory: v.Inventory, ScopeCache: v.ScopeCache}
	targets, each := j.Scope.Assume(withoutNotes)
	if j.Kind == group.Derived || len(targets) == 0 {
		return load
	}
	if j.Kind == group.Listing {
		load.EachInterval = j.Pages(group.In{View: withoutNotes})
		return load
	}
	calls := estimateCalls(j, withoutNotes, targets, each)
	share := dailyShare(j, group.In{View: withoutNotes, Target: targets[0]}, changeLog)
	load.EachInterval = calls * (1 - share)
	load.Daily = calls * share
	return load
}

// estimateCalls predicts the requests for some candidates, each of which stands for a number of targets.
func estimateCalls(j *SelectedJob, v *group.View, candidates []group.Target, each float64) float64 {
	batchSize := float64(j.Request.Batch.Size)
	switch {
	case batchSize == 0:
		calls := 0.0
		for _, t := range candidates {
			calls += each * j.Pages(group.In{View: v, Target: t})
		}
		return calls
	case each > 1: // the targets are items, which are batched within each candidate
		return float64(len(candidates)) * math.Ceil(each/batchSize)
	}
	expected := int(math.Ceil(each * float64(len(candidates))))
	return float64(len(j.Request.Pack(candidates[:expected])))
}

// dailyShare predicts the share of a job's targets that are polled only daily, given one of them.
func dailyShare(j *SelectedJob, typical group.In, changeLog bool) float64 {
	switch {
	case j.ReadOnChange == nil:
		return j.OnChangeShare
	case !changeLog || j.pinnedBelowFloor:
		return 0
	case j.OnChangeShare == 0 && j.ReadOnChange(typical):
		return 1
	}
	return j.OnChangeShare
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
