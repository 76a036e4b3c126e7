package wire

import (
	"strings"
	"time"
)

// A Time is an instant that may be unknown, which is its zero value.
type Time struct{ time.Time }

// Licence dates come in the last two forms.
var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly, "Jan 2, 2006 MST", "January 2, 2006 MST"}

// UnmarshalJSON accepts Meraki's date forms and Unix seconds. Anything else is unknown.
func (t *Time) UnmarshalJSON(raw []byte) error {
	*t = Time{}
	// Nearly every time is in this form, which the standard library reads without a copy.
	if err := t.Time.UnmarshalJSON(raw); err == nil {
		return nil
	}
	text := strings.Trim(string(raw), `"`)
	for _, layout := range timeLayouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			t.Time = parsed
			return nil
		}
	}
	var seconds Num
	err := seconds.UnmarshalJSON(raw)
	if seconds.value > 1 {
		t.Time = time.UnixMilli(int64(seconds.value * 1000)).UTC()
	}
	return err
}

// Seconds returns the Unix time.
func (t Time) Seconds() Num { return Known(t.UnixMilli()).Over(1000).If(!t.IsZero()) }
