package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

// countedLog is a log whose new rows are published as a count at each poll, besides counters and events.
// A busy one may have too many rows to read after a long pause, so past some hours it starts afresh.
func countedLog[Row any](in group.In, identify func(Row) group.LogEntry) group.Log[Row] {
	const longest = 30 * day // the shortest of these logs goes back 31 days
	return group.Log[Row]{
		First:       min(in.Interval, longest),
		CatchUp:     min(max(6*time.Hour, 2*in.Interval), longest),
		AfterLonger: min(countedSpan(in), longest),
		Identify:    identify,
	}
}

func countedSpan(in group.In) time.Duration { return max(time.Hour, 2*in.Interval) }

// inThisCount reports whether a new row belongs in a poll's own count. After a long
// pause the older ones do not, as hours of rows in one sample would look like a storm.
func inThisCount(in group.In, last group.LogCursor, logged wire.Time) bool {
	since := in.Now.Add(-countedSpan(in))
	return !last.Read.Before(since) || logged.IsZero() || !logged.Before(since)
}
