package poll

import (
	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/ledger/series"
	"meraki-collector/internal/schedule"
	"meraki-collector/internal/telemetry"
)

// budgetWork is one tick's part in keeping within CARDINALITY__MAX_SERIES.
type budgetWork struct {
	parts     []schedule.BudgetPart
	partsOf   *inventory.Inventory // that their estimates are for
	change    schedule.BudgetChange
	accessCut map[string]bool // families whose series about access ports have yet to be ended
}

func (w *workList) budgeted() bool { return w.setup.Config.Cardinality.MaxSeries > 0 }

// reviseBudget revises what the series budget leaves out, and the jobs with it, until the rest fits.
func (w *workList) reviseBudget(mayLetIn bool) {
	if !w.budgeted() {
		return
	}
	b := &w.budget
	chosen := &w.ledger.SeriesBudget
	for {
		b.change = chosen.Revise(w.partSizes(), w.setup.Config.Cardinality, w.setup.Clock.Now(), mayLetIn, w.inventory() != nil)
		if !b.change.Changed {
			return
		}
		for _, p := range b.change.JustLeftOut {
			if p.Access {
				b.accessCut[p.Family] = true
			}
		}
		w.selectJobs()
		mayLetIn = false // so each round leaves out more, and the loop ends
	}
}

// partSizes measures each part of the budget.
func (w *workList) partSizes() []schedule.PartSize {
	b := &w.budget
	chosen := &w.ledger.SeriesBudget
	if b.parts == nil || b.partsOf != w.inventory() {
		b.parts = telemetry.BudgetParts(w.setup.Selection, w.inventory())
		b.partsOf = w.inventory()
	}
	live := map[string]int{}
	for name, count := range w.ledger.Totals() {
		live[telemetry.FamilyOf(name)] += count.Kept
	}
	// A device that has no room still counts, as it would take any that came free.
	live[group.DeviceUp] += w.ledger.Totals()[group.DeviceUp].Dropped

	progress := w.newProgressCache()
	sizes := make([]schedule.PartSize, len(b.parts))
	byFamily := map[string]*schedule.PartSize{}
	for i, p := range b.parts {
		c := &sizes[i]
		state := chosen.State(p)
		c.BudgetPart = p
		if !p.Access {
			c.Live = live[p.Family]
			byFamily[p.Family] = c
		} else if !state.Out || b.accessCut[p.Family] {
			// Series are counted by family, so the uplinks are taken to have their estimate.
			uplinks := byFamily[p.Family]
			c.Live = max(0, uplinks.Live-int(uplinks.Estimate))
			uplinks.Live -= c.Live
		}
		if state.Out {
			c.Live = 0 // any that it has are about to be ended
		}
		// The collector's own series come all at once, but the vital ones must always find room.
		if p.ByJob == nil && (c.Live == 0 || p.Importance == group.OwnStatus) {
			c.Unanswered = max(0, p.Estimate-float64(c.Live))
		}
		for name, estimate := range p.ByJob {
			done := progress.of(name, state.LetIn)
			c.Unanswered += estimate * done.unanswered
			c.Outdated = c.Outdated || done.outdated
		}
	}
	return sizes
}

// endLeftOut ends the live series that the budget has no place for. Those that settings
// leave out are among them, since they cannot wait for their targets' next polls.
func (w *workList) endLeftOut() (ended bool, err error) {
	b := &w.budget
	l := w.ledger
	kept := map[string]bool{}
	for _, p := range b.parts {
		kept[p.Family] = !l.SeriesBudget.LeavesOut(p.Family)
	}
	unwanted := map[string]bool{}
	for name := range l.Totals() {
		if !kept[telemetry.FamilyOf(name)] {
			unwanted[name] = true
		}
	}
	if len(unwanted)+len(b.accessCut) == 0 {
		return false, nil
	}
	defer clear(b.accessCut)
	affected := func(c ledger.FamilyCount) bool { return unwanted[c.Family] || b.accessCut[c.Family] }
	return l.DropFamilies(affected, func(key string) func(series.Sample) bool {
		ports := w.scheduler.View.PortsOf(key)
		return func(s series.Sample) bool {
			return unwanted[s.Name] || b.accessCut[s.Name] && !ports.Within(group.UplinksOnly, s.Labels.Get("port_id"))
		}
	})
}

// LeftOut lists what the series budget leaves out, as of its last revision.
func (p *Poller) LeftOut() []schedule.LeftOut { return p.work.budget.change.LeftOut }

// EnforceLimits brings the staged series within the budget and the caps. It must come before
// every commit, and reports whether the budget ended any.
func (p *Poller) EnforceLimits() (ended bool, err error) {
	w := p.work
	if err := w.applyCaps(); err != nil || !w.budgeted() {
		return false, err
	}
	// What is left of a family once its access ports are gone is known only then, and may not fit either.
	for {
		w.reviseBudget(false)
		endedMore, err := w.endLeftOut()
		if err != nil {
			return false, err
		}
		if !endedMore {
			break
		}
		ended = true
	}
	if w.ledger.Totals()[group.DeviceUp].Kept > w.budget.change.DeviceRoom {
		return true, w.applyCaps()
	}
	return ended, nil
}
