package testrig

import (
	"context"
	"log"
	"os/exec"
	"slices"
	"time"
)

// A Feed is the command line, writing the fixture organization to a receiver.
type Feed struct {
	t           T
	binary, dir string
	env         []string
	nextTick    time.Time
}

// Feed prepares a collector with a state of its own. binary is from Build, and settings
// are NAME=value without the prefix. Nothing of the user's environment or .env reaches it.
func (r *Receiver) Feed(binary string, settings ...string) *Feed {
	f := &Feed{t: r.t, binary: binary, dir: r.t.TempDir()}
	for _, setting := range append([]string{"REMOTE_WRITE__URL=" + r.WriteURL}, settings...) {
		f.env = append(f.env, "MERAKI_EXPORTER_"+setting)
	}
	return f
}

// demo runs ticks that go on from the feed's state, and returns what they printed.
func (f *Feed) demo(ctx context.Context, shape string, length time.Duration) ([]byte, error) {
	cmd := exec.CommandContext(ctx, f.binary, "demo", "--send", "--state", "state", "--shape", shape, "--for", length.String())
	cmd.Dir = f.dir
	cmd.Env = slices.Clone(f.env)
	dieWithParent(cmd)
	return cmd.CombinedOutput()
}

// Backfill writes history that ends now.
func (f *Feed) Backfill(ctx context.Context, shape string, length time.Duration) {
	f.t.Helper()
	f.nextTick = time.Now().Round(0) // a monotonic reading would miss the time that the machine sleeps
	out, err := f.demo(ctx, shape, length)
	if err != nil && ctx.Err() == nil {
		f.t.Fatalf("demo: %v\n%s", err, out)
	}
}

// Continue adds a tick each minute from where Backfill ended, until ctx is cancelled.
// Each is a demo of one minute, because run refuses a demo's state.
func (f *Feed) Continue(ctx context.Context, shape string) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(f.nextTick)):
		}
		out, err := f.demo(ctx, shape, time.Minute)
		if err != nil && ctx.Err() == nil {
			log.Printf("demo: %v\n%s", err, out)
		}
		f.nextTick = f.nextTick.Add(time.Minute)
	}
}
