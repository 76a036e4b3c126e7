package preflight

import (
	"strings"
	"testing"

	"meraki-collector/internal/app"
	"meraki-collector/internal/config"
)

func TestSettingsThatCancelOut(t *testing.T) {
	for settings, want := range map[string]string{
		"COLLECTORS__COLLECT_INSIGHT=true":                                                  "",
		"COLLECTORS__COLLECT_INSIGHT=false COLLECTORS__PROFILE=standard":                    "",
		"CLIENTS__APPLICATION_TOP_N=20 REMOTE_WRITE__JOB=mine":                              "",
		"COLLECTORS__COLLECT_INSIGHT=true COLLECTORS__PROFILE=standard":                     "not in the standard profile",
		"CLIENTS__ENABLED=true COLLECTORS__DISABLE_COLLECTORS=clients":                      "the clients collector is disabled",
		"CLIENTS__SIGNAL_QUALITY_ENABLED=true":                                              "CLIENTS__ENABLED=true",
		"COLLECTORS__AP_SIGNAL_QUALITY_TAGS=a COLLECTORS__COLLECT_AP_SIGNAL_QUALITY=no":     "COLLECT_AP_SIGNAL_QUALITY=true",
		"SCHEDULER__GROUP_INTERVAL_OVERRIDES=org_licenses=900 COLLECTORS__PROFILE=standard": "org_licenses is not collected",
		"EVENTS__CHANGE_VALUES=true":                                                        "events go nowhere",
		"OTLP__COUNTERS=gauge":                                                              "OTLP__ENDPOINT",
		"NETWORK_FILTER__INCLUDE_TAGS=a,b NETWORK_FILTER__EXCLUDE_TAGS=b":                   `"b" in`,
	} {
		var environ []string
		for _, setting := range strings.Fields(settings) {
			environ = append(environ, config.Variable(setting))
		}
		cfg, _, err := app.Settings(environ, "")
		if err != nil {
			t.Fatal(err)
		}
		got := settingsWithoutEffect(cfg)
		if want == "" && len(got) > 0 || want != "" && (len(got) != 1 || !strings.Contains(got[0], want)) {
			t.Errorf("%s: got %q, want %q", settings, got, want)
		}
	}
}
