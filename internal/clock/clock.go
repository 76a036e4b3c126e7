// Package clock lets the same tick run in real time and in a demo's
// fast-forward time.
package clock

import (
	"context"
	"runtime"
	"sync"
	"time"
)

// A Clock tells the time and waits.
type Clock interface {
	Now() time.Time
	// SleepUntil returns at t, or early with the context's error.
	SleepUntil(ctx context.Context, t time.Time) error
}

// Wall is real time.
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

// FastForward is a clock that moves only when someone waits, and then at once.
type FastForward struct {
	mu  sync.Mutex
	now time.Time
}

// NewFastForward returns a clock that reads start.
func NewFastForward(start time.Time) *FastForward { return &FastForward{now: start.Round(0)} }

func (c *FastForward) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

func (c *FastForward) SleepUntil(ctx context.Context, t time.Time) error {
	runtime.Gosched() // requests already granted leave before time moves on
	c.mu.Lock()
	defer c.mu.Unlock()
	if t.After(c.now) {
		c.now = t
	}
	return ctx.Err()
}
