// Package clock is how the collector tells the time and waits.
package clock

import (
	"context"
	"time"
)

// A Clock tells the time and waits.
type Clock interface {
	Now() time.Time
	// SleepUntil returns at t, or early with the context's error.
	SleepUntil(ctx context.Context, t time.Time) error
	// Branch returns the clock for work that runs on a goroutine of its own.
	Branch() Branch
}

// A Branch is the clock of a goroutine that works beside the tick. It is told when the two meet.
type Branch interface {
	Clock
	// CatchUp is called when the goroutine has been idle until the tick gave it work.
	CatchUp()
	// Join is called when the tick has waited for the goroutine's work to end.
	Join()
}

// Wall is real time, which is the same on every goroutine.
type Wall struct{}

// Now drops the monotonic reading, which stands still while Lambda has the
// process frozen and would hide that a lease ran out meanwhile.
func (Wall) Now() time.Time { return time.Now().Round(0) }

func (Wall) SleepUntil(ctx context.Context, t time.Time) error {
	timer := time.NewTimer(time.Until(t))
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w Wall) Branch() Branch { return w }
func (Wall) CatchUp()         {}
func (Wall) Join()            {}

type timeKey struct{}

// WithTime notes on a request's context when the request is made.
func WithTime(ctx context.Context, now time.Time) context.Context {
	return context.WithValue(ctx, timeKey{}, now)
}

// TimeOf returns the time that WithTime noted, or else the real one.
func TimeOf(ctx context.Context) time.Time {
	if now, ok := ctx.Value(timeKey{}).(time.Time); ok {
		return now
	}
	return time.Now()
}
