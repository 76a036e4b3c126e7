package tick_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"meraki-collector/internal/state"
	"meraki-collector/internal/ticktest"
)

type unwritable struct{ state.Store }

func (unwritable) PutChunks(context.Context, map[string][]byte, time.Time) error {
	return errors.New("throttled")
}

func TestATickThatCannotCommitDoesNotHoldUpTheNext(t *testing.T) {
	rig := ticktest.New(t, "tiny", "COLLECTORS__PROFILE=availability")
	rig.Ticks(1)
	rig.Restart("COLLECTORS__PROFILE=availability") // a warm ledger would keep the old store
	store := rig.Store
	rig.Store = unwritable{store}
	if _, err := rig.TryTick(); err == nil {
		t.Fatal("a tick that stored nothing succeeded")
	}
	rig.Store = store
	if next := rig.Ticks(1); next.Skipped != "" || next.Seconds > 5 {
		t.Errorf("the next tick waited for the lease: %+v", next)
	}
}
