package infra_test

import (
	"strings"
	"testing"

	"meraki-collector/internal/config"
	"meraki-collector/internal/testing/testrig"
)

// checkSettings deploys the template with each value of Settings.
func checkSettings(t *testing.T, values []string, refusedBy string) {
	var sets []parameters
	for _, value := range values {
		sets = append(sets, with(parameters{"Settings": value}))
	}
	for i, stack := range testrig.Transform(t, "template.yaml", sets...) {
		if stack.Refused != refusedBy {
			t.Errorf("%.100q: refused by %q, want %q", values[i], stack.Refused, refusedBy)
		}
	}
}

func TestSettingsRefusesEverySpellingOfACredentialOrFixture(t *testing.T) {
	t.Parallel()
	values := []string{
		"API__REQUESTS_PROXY=http://me:secret@proxy.example.com",
		"API__TIMEOUT=20\nOTEL__ENDPOINT= https://token@example.com/v1",
		"COLLECTORS__PROFILE=full,MERAKI__API_KEY=abc",
		"COLLECTORS__PROFILE=full MERAKI__API_KEY=abc",
		"MERAKI_API_KEY=abc",
		"REMOTE_WRITE__HEADERS=THANOS-TENANT=campus,X-Api-Key=abc",
		`REMOTE_WRITE__HEADERS={"Authorization": "Bearer abc"}`,
		"REMOTE_WRITE__TLS_CERT=-----BEGIN PRIVATE KEY-----",
		// Go makes S and I of these two letters.
		"API__TIMEOUT=20\nREMOTE_WRITE__PA\u017f\u017fWORD=abc",
		"API__TIMEOUT=20\nF\u0131XTURE=tiny",
	}
	for _, name := range []string{
		"MERAKI__API_KEY", "REMOTE_WRITE__PASSWORD", "REMOTE_WRITE__BEARER_TOKEN", "WEBHOOKS__SHARED_SECRET", "SERVER__API_TOKEN",
		"MERAKI__API_KEY_SECRET", "MERAKI__ORG_ID", "REMOTE_WRITE__URL", "REMOTE_WRITE__USERNAME", "STATE__TABLE", "EGRESS__GROUP", "FIXTURE",
		"REMOTE_WRITE__TLS_KEY", "REMOTE_WRITE__HEADERS_SECRET", "REMOTE_WRITE__TLS_CA_SECRET", "REMOTE_WRITE__TLS_CERT_SECRET",
		"OTLP__ENDPOINT", "OTLP__HEADERS", "OTLP__HEADERS_SECRET", "OTLP__TLS_KEY", "OTLP__TLS_CA_SECRET", "OTLP__TLS_CERT_SECRET",
	} {
		for _, before := range []string{"", "A__B=1;", "A__B=1\n", "A__B=1\r", "A__B=1\r\n\t", "A__B=1;;", "A__B=1\n\u00a0", "A__B=1\nexport "} {
			for _, spelling := range []string{
				name, strings.ToLower(name), "Meraki_Exporter_" + name, name + "_FILE", name + " \t", name + "\u0085", `"` + name + `"`,
			} {
				values = append(values, before+spelling+"=abc")
			}
		}
	}
	checkSettings(t, values, "Settings")
}

func TestSettingsTakesWhatTheFunctionTakes(t *testing.T) {
	t.Parallel()
	values := []string{
		"",
		"COLLECTORS__PROFILE=standard\nREMOTE_WRITE__TENANT=campus\n",
		"collectors__profile = standard;;\r\n\tAPI__TIMEOUT=20; ",
		"API__REQUESTS_PROXY=http://proxy.example.com:3128;REMOTE_WRITE__LABELS=owner=noc@example.com,fixture=lamp",
		"WEBHOOKS__REQUIRE_SECRET=true;REMOTE_WRITE__SIGV4_REGION=eu-west-1",
		"REMOTE_WRITE__HEADERS=THANOS-TENANT=turkey,X-Site=token ring",
		"OTLP__COUNTERS=gauge;OTLP__STALE_MARKERS=false",
		strings.Repeat("API__TIMEOUT=20; \n", 130),
	}
	checkSettings(t, values, "")
	for _, value := range values {
		if _, _, err := config.Load([]string{"MERAKI_EXPORTER_SETTINGS=" + value}, "", config.Known{}); err != nil {
			t.Errorf("%.100q: %v", value, err)
		}
	}
}
