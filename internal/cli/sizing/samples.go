package sizing

import (
	"time"

	"meraki-collector/internal/output"
	"meraki-collector/internal/schedule"
)

// samplesPerSeries predicts the samples a second of each of a job's series, by the rule that delivery follows.
func (s solution) samplesPerSeries(j *schedule.SelectedJob, f flow) float64 {
	interval := schedule.RecheckPeriod
	if f.polled > 0 {
		interval = min(interval, time.Duration(f.series/f.polled*float64(time.Second)).Round(schedule.TickPeriod))
	}
	interval = max(interval, schedule.TickPeriod)

	// Values are committed all through the part of the minute that a tick takes, and the later the fewer re-sends follow.
	const moments = 6
	busy := min(1, s.Demand/s.Budget) * float64(schedule.TickPeriod)
	period := output.ResendPeriod(s.selection.Config.RemoteWrite.ResendPeriod)
	rate := 0.0
	for i := range moments {
		into := time.Duration(busy * float64(i+1) / moments)
		rate += period.SamplesPerSecond(j.IsPriority1(), interval, into) / moments
	}
	return rate
}
