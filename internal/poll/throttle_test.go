package poll_test

import (
	"testing"

	"meraki-collector/internal/testing/ticktest"
)

func total(r *ticktest.Rig, family string) (sum float64) {
	for _, s := range r.Series(family) {
		sum += s.Value
	}
	return sum
}

func TestOnlyLateRequestsCountAsThrottled(t *testing.T) {
	const waits, throttled = "meraki_exporter_api_rate_limiter_wait_seconds_count", "meraki_exporter_api_rate_limiter_throttled_total"
	const active = "meraki_exporter_collections_active"
	r := ticktest.New(t, "tiny", "API__RATE_LIMIT_BURST=1")
	r.Ticks(12)
	if total(r, waits) == 0 || total(r, throttled) > 0 || len(r.Series(active)) == 0 || total(r, active) > 0 {
		t.Errorf("with time to spare, %v of %v waits count, and the collectors are %v", total(r, throttled), total(r, waits), r.Series(active))
	}

	r.Restart("API__RATE_LIMIT_BURST=1", "API__RATE_LIMIT_REQUESTS_PER_SECOND=1", "API__RATE_LIMIT_SHARED_FRACTION=0.1", "SCHEDULER__MODE=fixed")
	r.Ticks(12)
	if total(r, throttled) == 0 || total(r, active) == 0 {
		t.Errorf("with six requests a minute, %v waits count, and the collectors are %v", total(r, throttled), r.Series(active))
	}
}
