package tick_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"meraki-collector/internal/budget/egress"
	"meraki-collector/internal/telemetry"
	"meraki-collector/internal/testing/ticktest"
)

type unreachableGroup struct{ egress.Store }

func (unreachableGroup) Read(context.Context) (map[string]egress.Member, error) {
	return nil, errors.New("access denied")
}

func TestNoEgressShareIsAFailure(t *testing.T) {
	rig := ticktest.New(t, "tiny", "COLLECTORS__PROFILE=availability")
	rig.Egress = egress.NewOnStore(unreachableGroup{}, "1", 64)
	summary, err := rig.TryTick()
	if err == nil || !strings.Contains(err.Error(), "no share") || summary.Calls > 0 || !summary.Problems.Has(telemetry.CollectionFailed) {
		t.Errorf("error %v, after %d calls; problems %v", err, summary.Calls, summary.Problems)
	}
	rig.Want("up", nil, 0)
}
