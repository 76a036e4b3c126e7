package groups

import (
	"time"

	"meraki-collector/internal/group"
)

// countedLog is a log whose new rows are published as a count at each poll.
// After a long pause it looks back only so far: days of rows in one sample would
// look like a storm.
func countedLog[Row any](in group.In, identify func(Row) group.LogEntry) group.Log[Row] {
	const longest = 30 * day // the shortest of these logs goes back 31 days
	return group.Log[Row]{
		First:    min(in.Interval, longest),
		CatchUp:  min(max(time.Hour, 2*in.Interval), longest),
		Identify: identify,
	}
}
