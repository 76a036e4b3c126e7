package sizing

import (
	"slices"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/schedule"
)

// The collector's own series, as measured: most describe an operation or a group.
const (
	ownSeriesBase         = 150
	ownSeriesPerGroup     = 8
	ownSeriesPerOperation = 18
)

// A flow is what some jobs cost and yield.
type flow struct {
	sweep  float64 // calls to poll everything once
	series float64 // live

	// Each second.
	calls   float64
	polled  float64 // series written to state
	samples float64 // sent
}

func (f flow) plus(g flow) flow {
	return flow{f.sweep + g.sweep, f.series + g.series, f.calls + g.calls, f.polled + g.polled, f.samples + g.samples}
}

// flowOf works out one job's flow, given the share of their demand that deferred groups get.
func (s solution) flowOf(l schedule.Load, inv *inventory.Inventory, served float64) flow {
	cfg, interval := s.selection.Config, s.Interval(l.Job).Seconds()
	f := flow{sweep: l.Polled + l.Swept, series: s.seriesOf(l.Job, inv), calls: s.rate(l)}
	if f.sweep > 0 {
		f.polled = f.series * f.calls / f.sweep
	}
	if s.deferred(l) {
		// Its polls come late, and a value that is not refreshed in time ends.
		hold := schedule.Hold(cfg, s.Interval(l.Job)).Seconds()
		f.calls, f.polled = f.calls*served, f.polled*served
		if l.Polled > 0 {
			f.series *= min(1, served*hold/interval)
		}
	}

	f.samples = f.series * s.samplesPerSeries(l.Job, f)
	return f
}

func (s solution) seriesOf(j *schedule.Job, inv *inventory.Inventory) float64 {
	if j.Series == nil {
		return 0
	}
	view := &group.View{Config: s.selection.Config, Inventory: inv}
	targets, each := j.Scope.Assume(view)
	count := 0.0
	for _, t := range targets {
		count += each * j.Series(group.In{View: view, Target: t})
	}
	// Jobs do not say how their series divide among families, so those left out take an equal share.
	families, kept := 0.0, 0.0
	for _, g := range j.Groups() {
		for _, f := range g.Families {
			if f.PerPort() && view.Config.Collectors.PortSeries == "none" {
				continue // the estimate has allowed for that
			}
			if families++; s.selection.Families[f] {
				kept++
			}
		}
	}
	if count *= kept / max(families, 1); view.Config.Cardinality.Action == "drop" {
		count = min(count, kept*float64(view.Config.Cardinality.MaxSeriesPerFamily))
	}
	return count
}

// ownFlow is that of the collector's own series, which every tick writes and sends.
func (s solution) ownFlow() flow {
	var operations []string
	for _, l := range s.loads {
		if l.Polled+l.Swept > 0 {
			operations = append(operations, l.Job.Request.Operation)
		}
	}
	slices.Sort(operations)
	count := float64(ownSeriesBase + ownSeriesPerGroup*len(s.Groups) + ownSeriesPerOperation*len(slices.Compact(operations)))
	perSecond := count / schedule.TickPeriod.Seconds()
	return flow{series: count, polled: perSecond, samples: perSecond}
}
