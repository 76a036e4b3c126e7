package output

import (
	"fmt"
	"time"

	"meraki-collector/internal/ledger"
	"meraki-collector/internal/schedule"
)

// No receiver publishes its limits, so they are learnt from its answers. Series are then
// left out in a fixed order until the rest fit, and now and then a probe tries for more.

const (
	// activeTime is how long Mimir and Cortex go on counting a series that is no longer sent, and a little more.
	activeTime = 25 * time.Minute

	firstSeriesProbe, lastSeriesProbe = 30 * time.Minute, 8 * time.Hour
	firstRateProbe, lastRateProbe     = 5 * time.Minute, time.Hour
	// seriesProbeTime is how long more series must be taken before a probe has succeeded: each has been due by then.
	seriesProbeTime = 3 * time.Minute
	probeGrowth     = 1.5

	// forgetTime is how long a rate limit is remembered while it makes no difference.
	forgetTime = time.Hour
)

// reviewLimits starts any probe that is due, and sets the cutoff for the tick.
func (d *Delivery) reviewLimits() {
	limits := &d.state.Limits
	now := d.began
	cutting := limits.Cutoff.Family != ""
	if !cutting && limits.Overloaded == 0 && now.Sub(limits.ThrottledAt) > forgetTime {
		limits.Pace = 0
		limits.Capacity = 0
	}

	probeDue := !now.Before(limits.SeriesProbe.At)
	if probeDue && limits.SeriesBefore > 0 {
		limits.SeriesBefore = 0
		limits.SeriesProbe.Failures = 0
	}
	if probeDue && now.Sub(limits.SeriesFullAt) > seriesProbeTime && d.binds(seriesLimit(limits.Series)) {
		limits.SeriesBefore = limits.Series
		limits.Series = int(probeGrowth * float64(limits.Series))
		limits.SeriesProbe.At = now.Add(seriesProbeTime)
	}

	// This probe only sends the same series more often, so none comes and goes.
	if !now.Before(limits.RateProbe.At) && limits.Overloaded == 0 && d.binds(d.rateLimit()) {
		d.choices.probing = true
		d.choices.probed = true
		limits.Pace *= 2
	}
	d.setCutoff()
}

// binds reports whether a limit is known, and not everything fits under it.
func (d *Delivery) binds(c receiverLimit) bool {
	if c.most == 0 || d.state.Limits.Cutoff.Family == "" {
		return false
	}
	return rank(d.tick.Catalogue, d.snapshot.Totals).load(ledger.Cutoff{}, c) > c.most
}

// seriesLimit leaves room for the series that priority 1 will gain, such as a device's next status.
func seriesLimit(limit int) receiverLimit {
	most := float64(limit)
	room := min(max(200, most/100), most/10)
	return receiverLimit{
		description: fmt.Sprintf("its limit of about %d series", limit),
		least:       most - 2*room, target: most - room, most: most - room/2,
		cost: func(Family) float64 { return 1 },
	}
}

// rateLimit leaves time to catch up after an outage.
func (d *Delivery) rateLimit() receiverLimit {
	capacity := d.state.Limits.Capacity
	return receiverLimit{
		description: fmt.Sprintf("the %.0f samples a second that it has been taking", capacity),
		least:       0.7 * capacity, target: 0.85 * capacity, most: 0.96 * capacity,
		cost: func(f Family) float64 {
			interval := max(f.Interval, schedule.TickPeriod)
			if f.Interval == 0 { // all the families that are sent on every tick together, most of which are only re-sent in any one tick
				interval = 5 * time.Minute
			}
			return d.destination.ResendPeriod.SamplesPerSecond(f.EveryTick, interval, schedule.TickPeriod/2)
		},
	}
}

// setCutoff moves the cutoff if the series that it sends are too many for a limit, or far fewer than all of them allow.
func (d *Delivery) setCutoff() {
	limits := &d.state.Limits
	r := rank(d.tick.Catalogue, d.snapshot.Totals)
	fitting := ledger.Cutoff{}
	why := ""
	tooMany := false
	tooFew := true
	for _, c := range []receiverLimit{seriesLimit(limits.Series), d.rateLimit()} {
		if c.most == 0 || r.load(ledger.Cutoff{}, c) <= c.most && limits.Cutoff.Family == "" {
			continue
		}
		load := r.load(limits.Cutoff, c)
		tooMany = tooMany || load > c.most
		tooFew = tooFew && load < c.least
		if cutoff := r.fit(c); r.position(cutoff) < r.position(fitting) {
			fitting = cutoff
			why = c.description
		}
	}
	before := r.position(limits.Cutoff)
	switch {
	case tooMany:
		fitting.Moved = d.clock.Now()
		limits.Cutoff = fitting
	case tooFew || fitting.Family == "":
		fitting.Moved = limits.Cutoff.Moved
		limits.Cutoff = fitting
	}

	d.choices.widened = d.choices.widened || r.position(limits.Cutoff) > before
	d.filter = newFilter(d.tick.Catalogue, limits.Cutoff)
	health := &d.state.Health
	health.LeftOut, health.LeftOutFamilies = r.leftOut(limits.Cutoff)
	health.Limit = why
}

// meetSeriesLimit acts on a refusal of new series. The answer may name the limit;
// otherwise it is about as many as had been accepted by then.
func (d *Delivery) meetSeriesLimit(named, accepted int) {
	limits := &d.state.Limits
	now := d.clock.Now()
	r := rank(d.tick.Catalogue, d.snapshot.Totals)
	// A limit that our own series could not fill is shared with other writers, and says little.
	if float64(named) > r.load(ledger.Cutoff{}, seriesLimit(named)) {
		named = 0
	}
	switch {
	case limits.SeriesBefore > 0:
		limits.Series = max(named, limits.SeriesBefore)
		limits.SeriesBefore = 0
		limits.SeriesProbe.Failures++
	case limits.Series == 0 && named > 0:
		limits.Series = named
	case limits.Series == 0:
		limits.Series = max(1, accepted)
	case now.Sub(limits.Cutoff.Moved) > activeTime:
		// What was left out no longer counts at the receiver, and still there is no room.
		sent := r.load(limits.Cutoff, seriesLimit(limits.Series))
		limits.Series = max(1, int(0.95*min(sent, float64(limits.Series))))
	}
	limits.SeriesFullAt = now
	limits.SeriesProbe.At = now.Add(backOff(firstSeriesProbe, lastSeriesProbe, limits.SeriesProbe.Failures))
	d.setCutoff()
}

// activeSeries counts the series that the receiver has taken lately.
func (d *Delivery) activeSeries() int {
	active := 0
	for _, c := range d.snapshot.Chunks {
		if !d.state.Cursor.Undelivered(c) && (d.age(c) < activeTime || d.lastSent(c) == relabelled) {
			active += c.LiveSize()
		}
	}
	return active
}

// learnCapacity measures the receiver in a tick that had more to send than it took. The first such
// tick has the receiver's burst to spend, and may be a passing fault, so it takes a second.
func (d *Delivery) learnCapacity(now time.Time) {
	const leastTime = 20 * time.Second
	limits := &d.state.Limits
	result := d.sender.result
	elapsed := now.Sub(d.began)
	if d.choices.probed {
		d.finishRateProbe(now)
		return
	}
	if result.Err != nil || result.Accepted == 0 || elapsed < leastTime || !d.choices.ranOutOfTime || !d.behind() {
		limits.Overloaded = 0
		return
	}
	limits.Overloaded++
	// It says nothing about the receiver while the pace, or the requests in flight, could still rise.
	s := &d.sender
	pushed := s.pacer.throttled || !s.pacer.holdsBack() && s.parallelism() == s.maxInFlight
	if limits.Overloaded < 2 || !pushed {
		return
	}
	limits.Capacity = float64(result.Accepted+result.PartlyRefused) / elapsed.Seconds()
	limits.RateProbe.At = now.Add(backOff(firstRateProbe, lastRateProbe, limits.RateProbe.Failures))
	d.setCutoff()
}

// behind reports whether the tick leaves more undone than its own last commits.
func (d *Delivery) behind() bool {
	const lastCommits = 20 * time.Second
	recent := d.tick.Due.Add(-lastCommits).UnixMilli()
	for _, c := range d.snapshot.Chunks {
		undelivered := d.state.Cursor.Undelivered(c)
		if undelivered && c.Timestamp < recent {
			return true
		}
		resendDue := c.Queue == ledger.BulkQueue && d.destination.ResendPeriod.due(d.age(c))
		if !undelivered && resendDue && c.LiveSize() > 0 {
			return true
		}
	}
	return false
}

func (d *Delivery) finishRateProbe(now time.Time) {
	limits := &d.state.Limits
	if d.sender.pacer.throttled || d.choices.ranOutOfTime || d.sender.result.Err != nil {
		limits.RateProbe.Failures++
		limits.RateProbe.At = now.Add(backOff(firstRateProbe, lastRateProbe, limits.RateProbe.Failures))
		return
	}
	limits.Capacity *= probeGrowth
	limits.RateProbe = ledger.Probe{At: now}
}

func backOff(first, last time.Duration, failures int) time.Duration {
	return min(first<<min(failures, 10), last)
}
