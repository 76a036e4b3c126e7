package group

import (
	"time"

	"meraki-collector/internal/clock"
	"meraki-collector/internal/meraki/wire"
)

// A Reading is one bucket of a Sampled history.
type Reading interface {
	Times() Bucket
	// Filled reports whether it has values. The newest buckets are often listed without.
	Filled() bool
}

// Readings are the buckets that one poll gives one value for. With none, every value is unknown.
type Readings[R Reading] struct {
	all    []R
	period Period
	after  time.Time // the buckets that end later than this count
}

// NewReadings picks the closed buckets that no earlier poll has used, and at least
// the newest Span. It tells out how far they reach, which is where the next poll resumes.
func NewReadings[R Reading](in In, all []R, out *Out) Readings[R] {
	r := Readings[R]{all: all, period: in.Period, after: in.Period.From}
	var newest time.Time
	for _, reading := range all {
		if r.weight(reading) > 0 {
			newest = clock.Later(newest, r.period.endOf(reading.Times()))
		}
	}
	if newest.IsZero() {
		return Readings[R]{}
	}
	out.BucketsUsedUntil = newest
	r.after = newest.Add(-r.period.window.Span)
	if !in.Resume.IsZero() {
		r.after = clock.Earlier(r.after, in.Resume)
	}
	return r
}

// weight returns the seconds of a bucket that count, which is 0 for one that is not used.
func (r Readings[R]) weight(reading R) float64 {
	times := reading.Times()
	if !reading.Filled() || !r.period.Closed(times) {
		return 0
	}
	unseen := r.period.endOf(times).Sub(r.after)
	return max(0, min(unseen, r.period.bucket)).Seconds()
}

// Peak returns the greatest of a value.
func (r Readings[R]) Peak(value func(R) wire.Num) wire.Num {
	var peak wire.Num
	for _, reading := range r.all {
		peak = peak.Max(value(reading).If(r.weight(reading) > 0))
	}
	return peak
}

// Least returns the smallest of a value.
func (r Readings[R]) Least(value func(R) wire.Num) wire.Num {
	return r.Peak(func(reading R) wire.Num { return value(reading).Times(-1) }).Times(-1)
}

// Mean returns the mean of a value, weighted by time.
func (r Readings[R]) Mean(value func(R) wire.Num) wire.Num {
	var mean wire.Mean
	for _, reading := range r.all {
		mean.AddWeighted(value(reading), r.weight(reading))
	}
	return mean.Num()
}
