package clock

import (
	"context"
	"time"
)

// A Branch is the clock of work that runs beside the tick's own goroutine.
//
// In real time it is the same clock. A fast-forward clock jumps whenever anyone waits, so
// two who shared one would use up each other's time; there a Branch runs by itself.
type Branch struct {
	Clock
	parent *FastForward // nil in real time
}

// NewBranch returns a branch of c.
func NewBranch(c Clock) Branch {
	if parent, ok := c.(*FastForward); ok {
		return Branch{Clock: NewFastForward(parent.Now()), parent: parent}
	}
	return Branch{Clock: c}
}

// CatchUp is for a branch that has been idle until the tick gave it work.
func (b Branch) CatchUp() {
	if b.parent != nil {
		_ = b.SleepUntil(context.Background(), b.parent.Now()) // it returns at once
	}
}

// Join is for the tick, when it has waited for the branch's work to end.
func (b Branch) Join() {
	if b.parent != nil {
		_ = b.parent.SleepUntil(context.Background(), b.Now()) // it returns at once
	}
}

type timeKey struct{}

// WithTime notes on a request's context what its sender's clock reads.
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
