package groups

import (
	"time"

	"meraki-collector/internal/group"
)

// bucketLag is how long the newest buckets of a sampled history can stay empty. Meraki documents no limit.
const bucketLag = 10 * time.Minute

// Usage is kept in buckets, and reads 0 for a shorter or too recent window.
const usageBucket, usageLag = 20 * time.Minute, 5 * time.Minute

// What a family's help adds about the value of a poll that covers more than its documented window.
const (
	stretchedPeak  = " When polled less often, the highest since the last poll."
	stretchedLeast = " When polled less often, the lowest since the last poll."
	stretchedMean  = " When polled less often, the mean since the last poll."
	stretchedCount = " When polled less often, the count since the last poll, scaled to that time."
	stretchedSeen  = " When polled less often, all since the last poll."
)

// summed is the window of an operation that totals or averages up to longest.
func summed(span, longest time.Duration) group.Window {
	return group.Window{History: group.Summed, Span: span, Longest: longest}
}

// distinct is the window of an operation that lists what it has seen within up to longest.
func distinct(span, longest time.Duration) group.Window {
	return group.Window{History: group.Distinct, Span: span, Longest: longest}
}

// wirelessHistory is the window of a network's wireless histories, in buckets of span or more.
func wirelessHistory(span time.Duration) group.Window {
	w := group.Window{History: group.Sampled, Span: span, Longest: 31 * day, BucketParam: "resolution", Lag: bucketLag}
	for _, size := range []time.Duration{5 * time.Minute, 20 * time.Minute, time.Hour, 4 * time.Hour, day} {
		if size >= span {
			w.Buckets = append(w.Buckets, size)
		}
	}
	return w
}
