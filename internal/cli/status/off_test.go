package status_test

import (
	"testing"

	"meraki-collector/internal/cli/status"
	"meraki-collector/internal/group"
	"meraki-collector/internal/groups"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/schedule"
	"meraki-collector/internal/telemetry"
)

func TestEveryGroupWithASwitchNamesIt(t *testing.T) {
	s := read(t, ticked(t, "COLLECTORS__COLLECT_AP_SIGNAL_QUALITY=false", "COLLECTORS__PORT_SERIES=none"), 0)
	for _, g := range groups.All() {
		if g.When != nil {
			wantAnswer(t, s, g.Name, status.SwitchedOff, "that needs MERAKI_EXPORTER_")
		}
	}
}

func TestAStoredReportWithSentencesGivesTypedReasons(t *testing.T) {
	want := map[string]schedule.OffReason{
		"the device collector is disabled":                        schedule.CollectorDisabled,
		"MERAKI_EXPORTER_COLLECTORS__DISABLE_COLLECTORS names it": schedule.GroupDisabled,
		"its setting is off":                                      schedule.SwitchOff,
		"it is not in the availability profile":                   schedule.OutsideAvailability,
		"it is not in the standard profile":                       schedule.OutsideStandard,
		"all of its metrics are left out":                         schedule.AllLeftOut,
	}
	stored := telemetry.Report{Groups: map[string]telemetry.GroupReport{}}
	for sentence := range want {
		stored.Groups[sentence] = telemetry.GroupReport{Off: schedule.OffReason(sentence)}
	}
	l, err := ledger.Open(t.Context(), ticked(t).Store, nil)
	if err != nil {
		t.Fatal(err)
	}
	l.Get(telemetry.OwnSeriesJob, group.OrgKey).Note, _ = stored.Note()
	report, _ := telemetry.StoredReport(l)
	for sentence, reason := range want {
		if got := report.Groups[sentence].Off; got != reason {
			t.Errorf("%q was read as %q", sentence, got)
		}
	}
}
