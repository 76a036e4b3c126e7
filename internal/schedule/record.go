package schedule

import (
	"time"

	"meraki-collector/internal/group"
)

// ListingKey is the key of the Record that schedules a listing as a whole.
const ListingKey = ""

// A Record is what is remembered about one target of one job.
type Record struct {
	Polled  int64  // Unix milliseconds of the last good answer; 0 if there has been none
	Minute  int64  // the scheduled minute of the tick that got it
	Seconds int32  // the interval in force then
	Stamp   uint32 // of the settings and inventory that shaped its series
	Cost    int32  // the pages that it took
	Absent  bool   // Meraki said that the feature is not there
	Expired bool   // its series were ended for their age

	Note    *group.StoredNote
	Trouble *Trouble
	Cursor  *Cursor
}

// Trouble describes the failures since a target's last good answer.
type Trouble struct {
	Failures    int
	Since       int64 // Unix milliseconds
	RetryMinute int64
	Error       string
}

// A Cursor is the place of a listing that is under way.
type Cursor struct {
	Next   string
	Minute int64 // in which it began; the targets that it has reached carry the same
	Pages  int32
}

// MinuteOf numbers a tick by its scheduled time. Due times are reckoned in these
// minutes, so it does not matter how early or late in its minute a tick runs.
func MinuteOf(scheduled time.Time) int64 { return scheduled.Unix() / 60 }

// gridPassed reports whether a due time lies after the last poll's minute and
// by this one. Due times are an interval apart, offset by phase, a fraction of
// it; a late poll therefore does not move later ones, and the rate cannot creep.
func gridPassed(last, minute int64, interval time.Duration, phase float64) bool {
	seconds := int64(interval.Seconds())
	if (last-minute)*60 > max(seconds, 120) {
		return true // the clock stepped back; waiting for it would let the series expire
	}
	offset := int64(phase * float64(seconds))
	return (minute*60+offset)/seconds > (last*60+offset)/seconds
}

// waiting reports whether a failed target's retry is still to come.
func (r *Record) waiting(minute int64) bool {
	const longestWait = 60 // any longer, and it is the clock that moved
	return r.Trouble != nil && r.Trouble.RetryMinute > minute && r.Trouble.RetryMinute-minute <= longestWait
}
