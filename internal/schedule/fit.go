package schedule

import (
	"math"
	"time"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
)

// A band is a share of the series budget: the one that a part must stay within to be
// let in, and the higher one to be kept. Between them nothing changes, so nothing flaps.
type band struct{ letIn, keep float64 }

var (
	// What is left over is for series that have just ended, which receivers go on counting.
	fullness          = band{letIn: 0.90, keep: 0.95}
	priority1Fullness = band{letIn: 0.95, keep: 1}
	// After a part that does not fit, smaller ones of less worth are taken until this much is used.
	enough = band{letIn: 0.80, keep: 0.85}
)

const (
	// receiverMemory is how long Mimir and Grafana Cloud count a series that has ended, and a minute.
	receiverMemory = 21 * time.Minute
	// largeFall is the share of the budget which, ending at once, holds back new parts for that long.
	largeFall = 0.02
)

// A SeriesBudget is the choice of what goes without under the series budget. It is kept in state.
// The zero Fit leaves nothing out.
type SeriesBudget struct {
	// The settings that it was made under.
	Max  int  `json:",omitzero"`
	Lean bool `json:",omitzero"`

	Parts map[string]PartState `json:",omitempty"` // those that are or have been left out

	Live   int       `json:",omitzero"` // series when it was last revised
	FellAt time.Time `json:",omitzero"` // when many last ended
}

// A PartState is what a Fit remembers about a part.
type PartState struct {
	Out bool `json:",omitzero"`
	// Waiting means that it is out but has been given room, for which others may have made way.
	Waiting bool `json:",omitzero"`
	// Error is the share by which its series were above their estimate when it was left out.
	// It is not measured while it is out, and on the estimate alone it could come and go for ever.
	Error float32 `json:",omitzero"`
	// LetIn is when it last came back, in Unix milliseconds. Earlier polls lack its series.
	LetIn int64 `json:",omitzero"`
}

// A PartSize is a part, and what is known of its size.
type PartSize struct {
	BudgetPart
	Live       int     // the series that it has
	Unanswered float64 // how much of its Estimate is for targets that have yet to give theirs
	Outdated   bool    // some of Live were polled under other settings
}

// A LeftOut is a family that the series budget leaves out, wholly or for access ports.
type LeftOut struct {
	Family     string `json:"family"`
	AccessOnly bool   `json:"access_ports_only,omitzero"`
	Series     int    `json:"series"` // about
	Priority1  bool   `json:"priority_1,omitzero"`
}

// A BudgetChange is what revising a Fit came to.
type BudgetChange struct {
	Changed bool
	Cut     []BudgetPart // those that have just been left out
	LeftOut []LeftOut    // the most valuable first
	// DeviceRoom is how many series group.DeviceUp may have. It alone is kept in part, not left out.
	DeviceRoom int
}

// State returns what is remembered about a part.
func (f *SeriesBudget) State(p BudgetPart) PartState { return f.Parts[p.key()] }

// LeavesOut reports whether the whole of a family is left out.
func (f *SeriesBudget) LeavesOut(family string) bool { return f.Parts[family].Out }

// LetAllIn lets everything in, for when there is no budget.
func (f *SeriesBudget) LetAllIn(now time.Time) {
	for key, state := range f.Parts {
		if state.Out {
			f.Parts[key] = PartState{LetIn: now.UnixMilli()}
		}
	}
	*f = SeriesBudget{Parts: f.Parts}
}

// size returns the series that a part has, or would have.
func (f *SeriesBudget) size(c PartSize) float64 {
	state := f.State(c.BudgetPart)
	factor := 1 + float64(state.Error)
	size := float64(c.Live) + factor*c.Unanswered
	if state.Out {
		size = factor*(c.Estimate+1) - 1
	}
	if c.Estimate > 0 {
		return max(size, 1) // a part with nothing to report just now still costs its requests
	}
	return max(size, 0)
}

// Revise brings the fit up to date with claims, given the most valuable first. It must be
// repeated until nothing changes; the parts that it keeps then have no more series than the budget.
// Parts come back only if mayLetIn. Claims are settled once the organization's inventory is known.
func (f *SeriesBudget) Revise(claims []PartSize, limits config.Cardinality, now time.Time, mayLetIn, settled bool) BudgetChange {
	fresh := f.Max != limits.MaxSeries || f.Lean != limits.Lean()
	if fresh && settled {
		f.restart(limits)
	}
	f.noteFall(claims, limits.MaxSeries, now)
	fits, deviceRoom := f.choose(claims, float64(limits.MaxSeries), fresh)

	verdict := BudgetChange{DeviceRoom: deviceRoom}
	mayLetIn = mayLetIn && settled && now.Sub(f.FellAt).Abs() >= receiverMemory
	for i, c := range claims {
		if !fits[i] && !f.State(c.BudgetPart).Out {
			f.leaveOut(c)
			verdict.Cut = append(verdict.Cut, c.BudgetPart)
			verdict.Changed = true
			mayLetIn = mayLetIn && c.Live == 0 // its series must be gone before others take their room
		}
	}
	for i, c := range claims {
		state := f.State(c.BudgetPart)
		switch {
		case !state.Out:
		case fits[i] && mayLetIn:
			f.Parts[c.key()] = PartState{Error: state.Error, LetIn: now.UnixMilli()}
			verdict.Changed = true
		case settled:
			state.Waiting = fits[i]
			f.Parts[c.key()] = state
		}
	}
	verdict.LeftOut = f.leftOut(claims, deviceRoom)
	return verdict
}

// restart forgets the sizes that were measured under other settings.
func (f *SeriesBudget) restart(limits config.Cardinality) {
	// All the series that ended under a far smaller budget fit in what this one leaves over.
	if float64(f.Max) <= (1-fullness.keep)*float64(limits.MaxSeries) {
		f.FellAt = time.Time{}
	}
	f.Max = limits.MaxSeries
	f.Lean = limits.Lean()
	for key, state := range f.Parts {
		state.Error = 0
		f.Parts[key] = state
	}
}

func (f *SeriesBudget) noteFall(claims []PartSize, budget int, now time.Time) {
	live := 0
	for _, c := range claims {
		live += c.Live
	}
	if float64(f.Live-live) > largeFall*float64(budget) {
		f.FellAt = now
	}
	f.Live = live
}

// choose reports which claims fit. One that is out and fits takes its room at once,
// so that those of less worth make way for it.
func (f *SeriesBudget) choose(claims []PartSize, budget float64, fresh bool) (fits []bool, deviceRoom int) {
	fits = make([]bool, len(claims))
	used := 0.0
	missed := false          // some part has not fitted
	missedEssential := false // and one was of priority 1
	missedFamilies := map[string]bool{}
	for i, c := range claims {
		size := f.size(c)
		out := f.State(c.BudgetPart).Out && !f.State(c.BudgetPart).Waiting
		switch {
		case c.NamesLeftOut:
			fits[i] = true
			size = max(size, float64(len(f.leftOut(claims, math.MaxInt32))+1)) // one more may name group.DeviceUp
		case c.Importance == group.OwnStatus:
			fits[i] = true
		case c.Family == group.DeviceUp:
			fits[i] = true
			deviceRoom = max(0, int(budget-used))
			missedEssential = size > float64(deviceRoom)
		case c.Access && missedFamilies[c.Family]:
		case size == 0:
			fits[i] = true
		case c.Importance == group.Priority1Data:
			fits[i] = used+size <= budget*priority1Fullness.share(out)
			missedEssential = missedEssential || !fits[i]
		case missedEssential, missed && used >= budget*enough.share(out || fresh):
		default:
			fits[i] = used+size <= budget*fullness.share(out || fresh)
		}
		if fits[i] {
			used += size
		} else {
			missed = true
			missedFamilies[c.Family] = true
		}
	}
	return fits, deviceRoom
}

func (b band) share(entering bool) float64 {
	if entering {
		return b.letIn
	}
	return b.keep
}

func (f *SeriesBudget) leaveOut(c PartSize) {
	state := f.State(c.BudgetPart)
	if c.Live > 0 && !c.Outdated {
		// The 1 allows for an estimate of none.
		state.Error = float32(math.Ceil(1000*((f.size(c)+1)/(c.Estimate+1)-1)) / 1000)
	}
	state.Out = true
	if f.Parts == nil {
		f.Parts = map[string]PartState{}
	}
	f.Parts[c.key()] = state
}

func (f *SeriesBudget) leftOut(claims []PartSize, deviceRoom int) []LeftOut {
	var list []LeftOut
	listedAt := map[string]int{}
	for _, c := range claims {
		series := int(math.Round(f.size(c)))
		if c.Family == group.DeviceUp {
			series -= deviceRoom
		} else if !f.State(c.BudgetPart).Out {
			continue
		}
		if i, listed := listedAt[c.Family]; listed {
			list[i].Series += series
		} else if series > 0 {
			listedAt[c.Family] = len(list)
			list = append(list, LeftOut{Family: c.Family, AccessOnly: !f.LeavesOut(c.Family) && c.Access, Series: series, Priority1: c.Importance == group.Priority1Data})
		}
	}
	return list
}

// narrow returns what the fit leaves of a family's reach.
func (f *SeriesBudget) narrow(family *group.Family, reach group.PortSelection) group.PortSelection {
	switch {
	case f.LeavesOut(family.Name):
		return group.Unwanted
	case f.Parts[partKey(family.Name, true)].Out:
		return min(reach, group.UplinksOnly)
	}
	return reach
}

// letIn returns when any of a family last came back, or 0.
func (f *SeriesBudget) letIn(family *group.Family) int64 {
	return max(f.Parts[family.Name].LetIn, f.Parts[partKey(family.Name, true)].LetIn)
}
