package tick

import (
	"slices"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/ledger/series"
	"meraki-collector/internal/schedule"
	"meraki-collector/internal/telemetry"
)

// stageOwnSeries puts the collector's own series in the ledger, with the report that `status` reads.
func (r *run) stageOwnSeries(now time.Time) error {
	l := r.ledger
	r.noteProgress()
	r.metrics.Set(telemetry.GaugeInputs{
		Now: now, Took: now.Sub(r.started), Problems: telemetry.FindProblems(r.report, l, now), Backlog: r.summary.Backlog,
		Groups: r.Groups, Report: r.report, Ledger: l, Inventory: r.Inventory(), Bucket: r.bucket.Read(), AtStart: r.atStart,
	})
	r.metrics.Ticks.WithLabelValues().Inc()

	buckets := r.Config.Monitoring.HistogramBuckets
	if !slices.Equal(l.HistogramBuckets, buckets) {
		l.HistogramBuckets = buckets
		l.Counters = telemetry.WithoutDurations(l.Counters)
	}
	// These series can themselves push a family out of the series budget, and must then name it too.
	const mostRounds = 5 // a name is one more series, so a round seldom needs another
	for range mostRounds {
		if err := r.putOwnSeries(now); err != nil {
			return err
		}
		if _, err := r.poller.EnforceLimits(); err != nil {
			return err
		}
		if slices.Equal(r.report.LeftOut, r.poller.LeftOut()) {
			break
		}
		r.report.LeftOut = r.poller.LeftOut()
		r.metrics.SetLeftOut(r.report.LeftOut)
	}
	return nil
}

// putOwnSeries replaces the collector's own series, and the report that is stored with them.
func (r *run) putOwnSeries(now time.Time) error {
	l := r.ledger
	// Counters are committed with the series that show them, so they cannot go back.
	gauges, err := r.metrics.Gather(&l.Counters)
	if err != nil {
		return err
	}
	note, err := r.report.Note()
	if err != nil {
		return err
	}
	leftOut := func(s series.Sample) bool { return l.SeriesBudget.LeavesOut(telemetry.FamilyOf(s.Name)) }
	own := slices.DeleteFunc(append(gauges, l.Counters...), leftOut)
	record := schedule.Record{PolledAt: now.UnixMilli(), Note: note}
	l.Put(telemetry.OwnSeriesJob, group.OrgKey, ledger.OwnQueue, record, own)
	return nil
}
