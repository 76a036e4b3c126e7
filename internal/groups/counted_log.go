package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

// countedLog describes a log whose new rows are published as a count for each poll, as well as
// in counters and events. A busy log may have too many rows to read after a pause of many
// hours, so it is then read only from pollCountSpan ago.
func countedLog[Row any](in group.In, identify func(Row) group.LogEntry) group.Log[Row] {
	const longest = 30 * day // the shortest of these logs goes back 31 days
	return group.Log[Row]{
		First:       min(in.Interval, longest),
		CatchUp:     min(max(6*time.Hour, 2*in.Interval), longest),
		AfterLonger: min(pollCountSpan(in), longest),
		Identify:    identify,
	}
}

// pollCountSpan is the most time that one poll's count covers.
func pollCountSpan(in group.In) time.Duration { return max(time.Hour, 2*in.Interval) }

// belongsInPollCount reports whether a new row belongs in a poll's own count. After a long
// pause the older ones do not, as hours of rows in one sample would look like a storm.
func belongsInPollCount(in group.In, last group.LogCursor, logged wire.Time) bool {
	since := in.Now.Add(-pollCountSpan(in))
	paused := last.Read.Before(since)
	return !paused || logged.IsZero() || !logged.Before(since)
}
