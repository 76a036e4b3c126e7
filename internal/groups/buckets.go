package groups

import (
	"time"

	"meraki-collector/internal/wire"
)

// A bucketSpan is the times of one bucket of a history. Buckets keep to the
// clock, so those of "the last hour" can cover more or less than an hour, and the
// newest may still be filling.
type bucketSpan struct{ StartTs, EndTs wire.Time }

func (s bucketSpan) dated() bool { return !s.StartTs.IsZero() && s.EndTs.After(s.StartTs.Time) }

func (s bucketSpan) filling(now time.Time) bool { return s.dated() && s.EndTs.After(now) }

// end returns how far the bucket has been filled.
func (s bucketSpan) end(now time.Time) time.Time {
	if s.filling(now) {
		return now
	}
	return s.EndTs.Time
}

// covered returns the time that the bucket's values are for, or 0 if that is unknown.
func (s bucketSpan) covered(now time.Time) time.Duration {
	if !s.dated() {
		return 0
	}
	return max(0, s.end(now).Sub(s.StartTs.Time))
}

// An hourTotal adds up the amounts in buckets, over the hour that ends with the newest.
type hourTotal struct {
	now     time.Time
	amounts []bucketAmount
}

type bucketAmount struct {
	bucketSpan
	amount wire.Num
}

// add includes a bucket's amount if it is known.
func (h *hourTotal) add(span bucketSpan, amount wire.Num) {
	if amount.Known() {
		h.amounts = append(h.amounts, bucketAmount{span, amount})
	}
}

// sum returns the total, and how much of the hour the buckets cover. A bucket
// that began before the hour counts by its share of time within it.
func (h *hourTotal) sum() (total wire.Num, covered time.Duration) {
	var end time.Time
	for _, b := range h.amounts {
		if b.covered(h.now) > 0 && b.end(h.now).After(end) {
			end = b.end(h.now)
		}
	}
	start := end.Add(-time.Hour)
	for _, b := range h.amounts {
		share := 1.0
		if whole := b.covered(h.now); whole > 0 {
			within := min(whole, max(0, b.end(h.now).Sub(start)))
			share = within.Seconds() / whole.Seconds()
			covered += within
		}
		total = total.PlusKnown(b.amount.Times(share))
	}
	return total, covered
}

// count is the total of rare events, which is never scaled up: one alert in the
// first minutes of a bucket is not twelve an hour.
func (h *hourTotal) count() wire.Num {
	total, _ := h.sum()
	return total
}

// flow is the total of something continuous. If the buckets fall short of the hour
// by less than one of them, that is where they were cut, and the total is scaled up.
// A longer gap is time in which nothing was reported, as by a port that was down.
func (h *hourTotal) flow() wire.Num {
	total, covered := h.sum()
	var longest time.Duration
	for _, b := range h.amounts {
		longest = max(longest, b.covered(h.now))
	}
	if covered > 0 && time.Hour-covered < longest {
		return total.Times(time.Hour.Seconds() / covered.Seconds())
	}
	return total
}
