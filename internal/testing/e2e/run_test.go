package e2e_test

import (
	"bytes"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"meraki-collector/internal/fixture"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/ledger/state"
	"meraki-collector/internal/testing/testrig"
)

// sigterm stops `run` early in a first tick that has hundreds of requests to make, one of which hangs.
func (s *suite) sigterm(t *testing.T) {
	w := &world{suite: s, t: t, meraki: startMeraki(t, "small"), receiver: testrig.StartPrometheus(t), aws: s.startAWS(t, nil)}
	g := w.meraki.hold("/memory/usage/history/byInterval")
	dir := t.TempDir()
	var log bytes.Buffer
	run := exec.CommandContext(t.Context(), s.cli, "run", "--state", dir)
	run.Dir = t.TempDir()
	run.Env = w.settings()
	run.Stderr = &log
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the request that hangs", g.reached.Load)
	if err := run.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if err := run.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, &log)
	}

	store, err := state.OpenDir(dir, fixture.OrgID)
	if err != nil {
		t.Fatal(err)
	}
	if tookOver, err := store.Acquire(t.Context(), "next", time.Now(), time.Now().Add(time.Minute)); err != nil || tookOver {
		t.Errorf("the lease was not released: %v", err)
	}
	l, err := ledger.Open(t.Context(), store, nil)
	if err != nil {
		t.Fatal(err)
	}
	if devices := l.Totals()["meraki_device_up"].Kept; l.Finished.IsZero() || devices != len(w.meraki.Devices()) {
		t.Errorf("the state has %d devices, and its last tick finished at %v\n%s", devices, l.Finished, &log)
	}
	if actions := w.aws.actions(); len(actions) > 0 {
		t.Errorf("it called %v", actions)
	}
}
