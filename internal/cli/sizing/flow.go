package sizing

import (
	"meraki-collector/internal/schedule"
	"meraki-collector/internal/telemetry"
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
func (s solution) flowOf(l schedule.Load, served float64) flow {
	cfg := s.selection.Config
	interval := s.Interval(l.Job).Seconds()
	f := flow{sweep: l.EachInterval + l.Daily, series: s.series[l.Job].total(), calls: s.rate(l)}
	if f.sweep > 0 {
		f.polled = f.series * f.calls / f.sweep
	}
	if s.deferred(l) {
		// Its polls come late, and a value that is not refreshed in time ends.
		hold := schedule.HoldTime(cfg, s.Interval(l.Job)).Seconds()
		f.calls = f.calls * served
		f.polled = f.polled * served
		if l.EachInterval > 0 {
			f.series *= min(1, served*hold/interval)
		}
	}

	f.samples = f.series * s.samplesPerSeries(l.Job, f)
	return f
}

// ownFlow is that of the collector's own series, which every tick writes and sends.
func (s solution) ownFlow() flow {
	count := float64(len(s.leftOut)) // a series names each
	for _, p := range telemetry.OwnParts(s.selection, s.loads) {
		if !s.fit.LeavesOut(p.Family) {
			count += p.Estimate
		}
	}
	perSecond := count / schedule.TickPeriod.Seconds()
	return flow{series: count, polled: perSecond, samples: perSecond}
}
