package groups_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"meraki-collector/internal/fixture"
	"meraki-collector/internal/testing/ticktest"
)

func rigLicensedBy(t *testing.T, model string) *ticktest.Rig {
	rig := ticktest.New(t, "tiny")
	rig.Answer("/organizations/"+fixture.OrgID, http.StatusOK, `{"id":"1","licensing":{"model":"`+model+`"}}`)
	return rig
}

func TestOrgRefusedLicenseListIsNoFailure(t *testing.T) {
	rig := rigLicensedBy(t, "per-device")
	rig.Answer("/licenses/overview", http.StatusOK, `{"states":{"active":{"count":4}}}`)
	rig.Answer("/licenses", http.StatusBadRequest, `{"errors":["not this way"]}`)
	rig.Ticks(5)
	rig.Want("meraki_org_licenses", []string{"status=active"}, 4)
	wantEqual(t, "requests for the list", len(rig.Requests("/licenses")), 1)
	wantEqual(t, "the log", rig.Logs(), "")
}

func TestOrgSubscriptionsReplaceTheOverview(t *testing.T) {
	rig := rigLicensedBy(t, "subscription")
	rig.Ticks(5)
	rig.Want("meraki_org_licenses", nil, 55, 5)
	rig.Want("meraki_org_licenses_expiring", nil, 15, 0)
	wantEqual(t, "requests for the overview", len(rig.Requests("/licenses/overview")), 0)
}

func TestSensorReadingsOutliveTheGatewayCall(t *testing.T) {
	rig := ticktest.New(t, "tiny")
	rig.Answer("/sensor/gateways/connections/latest", http.StatusInternalServerError, `{"errors":["broken"]}`)
	rig.Ticks(5)
	rig.Want("meraki_mt_temperature_celsius", nil, 21.5)
	rig.Want("meraki_mt_gateway_rssi", nil)
}

func TestSensorNetworkIsPolledOnceItHasAProfile(t *testing.T) {
	const current = "/N_1002/sensor/alerts/current/overview/byMetric"
	door := []string{"network_id=N_1002", "metric=door"}
	rig := ticktest.New(t, "tiny")
	rig.Ticks(10)
	rig.Forget()
	rig.Ticks(20)
	rig.Want("meraki_mt_alerting_sensors_count", door, 0)
	wantEqual(t, "requests with no profile", len(rig.Requests(current))+len(rig.Requests("/N_1002/sensor/alerts/overview/byMetric")), 0)

	changed := ticktest.Start.Add(29 * time.Minute).Format(time.RFC3339)
	rig.Answer("/configurationChanges", http.StatusOK, `[{"ts":"`+changed+`","networkId":"N_1002"}]`)
	rig.Answer("/N_1002/sensor/alerts/profiles", http.StatusOK, `[{"profileId":"1"}]`)
	rig.Ticks(10)
	rig.Answer(current, http.StatusOK, `{"counts":{"door":1}}`)
	rig.Ticks(6)
	rig.Want("meraki_mt_alerting_sensors_count", door, 1)
}

func TestClientTotalCapHoldsFromTheFirstTick(t *testing.T) {
	rig := ticktest.New(t, "tiny", "CLIENTS__ENABLED=true", "CLIENTS__MAX_CLIENTS_TOTAL=100")
	rig.Answer("/clients", http.StatusOK, jsonList(60, func(i int) string { return fmt.Sprintf(`{"id":"k%d","status":"Online"}`, i) }))
	for range 16 {
		rig.Ticks(1)
		if kept := len(rig.Series("meraki_client_status")); kept > 100 {
			t.Fatalf("%d clients have series", kept)
		}
	}
	rig.Want("meraki_exporter_clients_over_cap", nil, 0, 20, 60)
}
