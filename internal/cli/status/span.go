package status

import (
	"fmt"
	"time"
)

// Span writes a duration in its two largest units, as in 4m10s or 2d3h.
func Span(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= day:
		return inTwoUnits(d, day, "d", time.Hour, "h")
	case d >= time.Hour:
		return inTwoUnits(d, time.Hour, "h", time.Minute, "m")
	case d >= time.Minute:
		return inTwoUnits(d, time.Minute, "m", time.Second, "s")
	}
	return fmt.Sprintf("%ds", max(0, d/time.Second))
}

// inTwoUnits leaves out the smaller unit if there is none of it.
func inTwoUnits(d, large time.Duration, largeName string, small time.Duration, smallName string) string {
	text := fmt.Sprintf("%d%s", d/large, largeName)
	if rest := (d % large) / small; rest > 0 {
		text += fmt.Sprintf("%d%s", rest, smallName)
	}
	return text
}
