package poll_test

import (
	"net/http"
	"testing"
	"time"

	"meraki-collector/internal/testing/ticktest"
)

func TestAQuietChangeLogVouchesForASettingForTwoDaysAtMost(t *testing.T) {
	const family = "meraki_org_login_security_two_factor_enabled"
	rig := ticktest.New(t, "tiny", "COLLECTORS__ENABLED_COLLECTORS=config", "API__MAX_RETRIES=0")
	rig.Answer("/configurationChanges", http.StatusOK, "[]")
	rig.Ticks(1)
	rig.Answer("/loginSecurity", http.StatusInternalServerError, "")
	runUntil := func(elapsed time.Duration) {
		for rig.Clock.Now().Sub(ticktest.Start) < elapsed {
			rig.Skip(9 * time.Minute)
			rig.Ticks(1)
		}
	}

	runUntil(47 * time.Hour)
	if len(rig.Series(family)) != 1 {
		t.Error("the setting was ended although the change log has not named it")
	}
	runUntil(50 * time.Hour)
	if held := rig.Series(family); len(held) > 0 {
		t.Errorf("after two days without a daily recheck, these are still sent: %v", held)
	}
}
