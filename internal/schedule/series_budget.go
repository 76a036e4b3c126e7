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
	// After a part that does not fit, smaller ones of less importance are taken until this much is used.
	enough = band{letIn: 0.80, keep: 0.85}
)

const (
	// receiverMemory is how long Mimir and Grafana Cloud count a series that has ended, and a minute.
	receiverMemory = 21 * time.Minute
	// largeFall is the share of the budget which, ending at once, holds back new parts for that long.
	largeFall = 0.02
)

// A SeriesBudget is the choice of what goes without under the series budget. It is kept in state.
// The zero SeriesBudget leaves nothing out.
type SeriesBudget struct {
	// The settings that it was made under.
	Max  int  `json:",omitzero"`
	Lean bool `json:",omitzero"`

	Parts map[string]PartState `json:",omitempty"` // those that are or have been left out

	Live   int       `json:",omitzero"` // series when it was last revised
	FellAt time.Time `json:",omitzero"` // when many last ended
}

// A PartState is what a SeriesBudget remembers about a part.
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

// A PartSize is a part of the budget, and what is known of its size.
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

// A BudgetChange is what revising a SeriesBudget came to.
type BudgetChange struct {
	Changed     bool
	JustLeftOut []BudgetPart
	LeftOut     []LeftOut // the most valuable first
	// DeviceRoom is how many series group.DeviceUp may have. It alone is kept in part, not left out.
	DeviceRoom int
}

// State returns what is remembered about a part.
func (b *SeriesBudget) State(p BudgetPart) PartState { return b.Parts[p.key()] }

// LeavesOut reports whether the whole of a family is left out.
func (b *SeriesBudget) LeavesOut(family string) bool { return b.Parts[family].Out }

// LetAllIn lets everything in, for when there is no budget.
func (b *SeriesBudget) LetAllIn(now time.Time) {
	for key, state := range b.Parts {
		if state.Out {
			b.Parts[key] = PartState{LetIn: now.UnixMilli()}
		}
	}
	*b = SeriesBudget{Parts: b.Parts}
}

// size returns the series that a part has, or would have.
func (b *SeriesBudget) size(part PartSize) float64 {
	state := b.State(part.BudgetPart)
	factor := 1 + float64(state.Error)
	size := float64(part.Live) + factor*part.Unanswered
	if state.Out {
		size = factor*(part.Estimate+1) - 1
	}
	if part.Estimate > 0 {
		return max(size, 1) // a part with nothing to report just now still costs its requests
	}
	return max(size, 0)
}

// Revise brings the choice up to date with the parts' sizes, given the most valuable first. It must be
// repeated until nothing changes; the parts that it keeps then have no more series than the budget.
// Parts come back only if mayLetIn. The sizes are settled once the organization's inventory is known.
func (b *SeriesBudget) Revise(sizes []PartSize, limits config.Cardinality, now time.Time, mayLetIn, settled bool) BudgetChange {
	newSettings := b.Max != limits.MaxSeries || b.Lean != limits.Lean()
	if newSettings && settled {
		b.restart(limits)
	}
	b.noteFall(sizes, limits.MaxSeries, now)
	fits, deviceRoom := b.choose(sizes, float64(limits.MaxSeries), newSettings)

	change := BudgetChange{DeviceRoom: deviceRoom}
	mayLetIn = mayLetIn && settled && now.Sub(b.FellAt).Abs() >= receiverMemory
	for i, part := range sizes {
		if !fits[i] && !b.State(part.BudgetPart).Out {
			b.leaveOut(part)
			change.JustLeftOut = append(change.JustLeftOut, part.BudgetPart)
			change.Changed = true
			mayLetIn = mayLetIn && part.Live == 0 // its series must be gone before others take their room
		}
	}
	for i, part := range sizes {
		state := b.State(part.BudgetPart)
		switch {
		case !state.Out:
		case fits[i] && mayLetIn:
			b.Parts[part.key()] = PartState{Error: state.Error, LetIn: now.UnixMilli()}
			change.Changed = true
		case settled:
			state.Waiting = fits[i]
			b.Parts[part.key()] = state
		}
	}
	change.LeftOut = b.leftOut(sizes, deviceRoom)
	return change
}

// restart forgets the sizes that were measured under other settings.
func (b *SeriesBudget) restart(limits config.Cardinality) {
	// All the series that ended under a far smaller budget fit in what this one leaves over.
	if float64(b.Max) <= (1-fullness.keep)*float64(limits.MaxSeries) {
		b.FellAt = time.Time{}
	}
	b.Max = limits.MaxSeries
	b.Lean = limits.Lean()
	for key, state := range b.Parts {
		state.Error = 0
		b.Parts[key] = state
	}
}

func (b *SeriesBudget) noteFall(sizes []PartSize, budget int, now time.Time) {
	live := 0
	for _, part := range sizes {
		live += part.Live
	}
	if float64(b.Live-live) > largeFall*float64(budget) {
		b.FellAt = now
	}
	b.Live = live
}

// choose reports which parts fit. One that is out and fits takes its room at once,
// so that those of less importance make way for it.
func (b *SeriesBudget) choose(sizes []PartSize, budget float64, newSettings bool) (fits []bool, deviceRoom int) {
	fits = make([]bool, len(sizes))
	used := 0.0
	missed := false          // some part has not fitted
	missedPriority1 := false // and one was of priority 1
	missedFamilies := map[string]bool{}
	for i, part := range sizes {
		size := b.size(part)
		out := b.State(part.BudgetPart).Out && !b.State(part.BudgetPart).Waiting
		switch {
		case part.NamesLeftOut:
			fits[i] = true
			size = max(size, float64(len(b.leftOut(sizes, math.MaxInt32))+1)) // one more may name group.DeviceUp
		case part.Importance == group.OwnStatus:
			fits[i] = true
		case part.Family == group.DeviceUp:
			fits[i] = true
			deviceRoom = max(0, int(budget-used))
			missedPriority1 = size > float64(deviceRoom)
		case part.Access && missedFamilies[part.Family]: // access ports never stay without their uplinks
		case size == 0:
			fits[i] = true
		case part.Importance == group.Priority1Data:
			fits[i] = used+size <= budget*priority1Fullness.share(out)
			missedPriority1 = missedPriority1 || !fits[i]
		case missedPriority1, missed && used >= budget*enough.share(out || newSettings): // nothing more is taken
		default:
			fits[i] = used+size <= budget*fullness.share(out || newSettings)
		}
		if fits[i] {
			used += size
		} else {
			missed = true
			missedFamilies[part.Family] = true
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

func (b *SeriesBudget) leaveOut(part PartSize) {
	state := b.State(part.BudgetPart)
	if part.Live > 0 && !part.Outdated {
		// The 1 allows for an estimate of none.
		state.Error = float32(math.Ceil(1000*((b.size(part)+1)/(part.Estimate+1)-1)) / 1000)
	}
	state.Out = true
	if b.Parts == nil {
		b.Parts = map[string]PartState{}
	}
	b.Parts[part.key()] = state
}

func (b *SeriesBudget) leftOut(sizes []PartSize, deviceRoom int) []LeftOut {
	var list []LeftOut
	listedAt := map[string]int{}
	for _, part := range sizes {
		series := int(math.Round(b.size(part)))
		if part.Family == group.DeviceUp {
			series -= deviceRoom
		} else if !b.State(part.BudgetPart).Out {
			continue
		}
		if i, listed := listedAt[part.Family]; listed {
			list[i].Series += series
		} else if series > 0 {
			listedAt[part.Family] = len(list)
			list = append(list, LeftOut{
				Family: part.Family, AccessOnly: !b.LeavesOut(part.Family) && part.Access, Series: series, Priority1: part.Importance == group.Priority1Data,
			})
		}
	}
	return list
}

// narrow returns the ports that the budget leaves of those that a family is wanted for.
func (b *SeriesBudget) narrow(family *group.Family, ports group.PortSelection) group.PortSelection {
	switch {
	case b.LeavesOut(family.Name):
		return group.Unwanted
	case b.Parts[partKey(family.Name, true)].Out:
		return min(ports, group.UplinksOnly)
	}
	return ports
}

// letIn returns when any of a family last came back, or 0.
func (b *SeriesBudget) letIn(family *group.Family) int64 {
	return max(b.Parts[family.Name].LetIn, b.Parts[partKey(family.Name, true)].LetIn)
}
