package poll_test

import (
	"maps"
	"net/http"
	"slices"
	"testing"

	"meraki-collector/internal/group"
	"meraki-collector/internal/telemetry"
	"meraki-collector/internal/testing/ticktest"
)

const fewPortSeries = "COLLECTORS__PORT_SERIES=uplinks"

// tightBudget is to the small organization about what the default budget is to the large one.
var tightBudget = []string{"API__RATE_LIMIT_REQUESTS_PER_SECOND=1", "API__RATE_LIMIT_SHARED_FRACTION=0.3", fewPortSeries}

func tightBudgetWith(settings ...string) []string { return slices.Concat(tightBudget, settings) }

func unpolled(report telemetry.Report) int {
	targets := 0
	for _, g := range report.Groups {
		targets += g.Unpolled
	}
	return targets
}

// soundTick runs a tick that must leave nothing overdue, and priorities 1 and 2 on their floors.
func soundTick(t *testing.T, rig *ticktest.Rig) telemetry.Report {
	t.Helper()
	at := rig.Ticks(1).Time.Sub(ticktest.Start)
	report, _ := telemetry.StoredReport(rig.Ledger())
	for _, g := range rig.Groups {
		r := report.Groups[g.Name]
		if r.Late > 0 && !r.Deferred {
			t.Fatalf("at %s, %s has %d targets overdue", at, g.Name, r.Late)
		}
		if g.Priority < group.Performance && (r.Stretch > 1 || r.Overdue > 60) {
			t.Fatalf("at %s, %s is stretched %g times and %d s past its interval", at, g.Name, r.Stretch, r.Overdue)
		}
	}
	return report
}

// sweep runs sound ticks until every target has been asked for, and returns how many that took.
func sweep(t *testing.T, rig *ticktest.Rig) int {
	t.Helper()
	ticks := 1
	for unpolled(soundTick(t, rig)) > 0 {
		ticks++
		if ticks > 120 {
			t.Fatal("the sweep does not end")
		}
	}
	return ticks
}

// catchUp runs sound ticks for an hour, and checks that the usual plan is back.
func catchUp(t *testing.T, rig *ticktest.Rig) {
	t.Helper()
	for range 60 {
		soundTick(t, rig)
	}
	if plan := rig.Ledger().Plan; plan.Demand < 0.9*min(plan.Target, plan.AtFloors) {
		t.Errorf("the plan is still for %.3f requests a second, of a target of %.3f", plan.Demand, plan.Target)
	}
}

func TestAColdStartMakesRoomForFirstPolls(t *testing.T) {
	t.Parallel()
	rig := ticktest.New(t, "small", tightBudget...)
	// The budget allows about 25 minutes. Under the usual plan it takes 77.
	if ticks := sweep(t, rig); ticks > 50 {
		t.Errorf("the sweep took %d minutes", ticks)
	}
	rig.Want("meraki_exporter_cold_start_progress_ratio", nil, 1)
	catchUp(t, rig)
}

func TestGroupsThatAreTurnedOnGetASweep(t *testing.T) {
	t.Parallel()
	rig := ticktest.New(t, "small", "COLLECTORS__PROFILE=standard", fewPortSeries)
	rig.Ticks(1)
	rig.Restart(tightBudget...)
	// Under the usual plan it takes 76 minutes.
	if ticks := sweep(t, rig); ticks > 40 {
		t.Errorf("the sweep took %d minutes", ticks)
	}
	catchUp(t, rig)
}

func TestASweepWithoutStretchingKeepsFloorsAndValues(t *testing.T) {
	t.Parallel()
	rig := ticktest.New(t, "small", tightBudgetWith("SCHEDULER__MODE=fixed", "API__RATE_LIMIT_SHARED_FRACTION=0.4")...)
	for range 60 {
		soundTick(t, rig)
		if plan := rig.Ledger().Plan; plan.Groups["device_memory"].Seconds != 300 {
			t.Fatalf("memory is polled every %d s", plan.Groups["device_memory"].Seconds)
		}
	}
	rig.Want("meraki_exporter_cold_start_progress_ratio", nil, 1)
}

func TestASweepOverBudgetLosesNothingThatIsPlanned(t *testing.T) {
	t.Parallel()
	rig := ticktest.New(t, "small", tightBudgetWith("API__RATE_LIMIT_SHARED_FRACTION=0.15", "SCHEDULER__MAX_STRETCH_FACTOR=2")...)
	report := soundTick(t, rig)
	for ticks := 0; rig.Ledger().FirstSweep.Moving && ticks < 180; ticks++ {
		report = soundTick(t, rig)
	}
	rig.Want("meraki_exporter_scheduler_over_budget", nil, 1)
	for name, g := range report.Groups {
		if g.Unpolled > 0 && !g.Deferred {
			t.Errorf("%s has %d targets that were never asked for", name, g.Unpolled)
		}
	}
}

func TestAStuckSweepIsOverdue(t *testing.T) {
	t.Parallel()
	rig := ticktest.New(t, "small", tightBudget...)
	rig.Ticks(3)
	rig.Answer("", http.StatusUnauthorized, `{"errors":["Invalid API key"]}`)
	for range 35 {
		_, _ = rig.TryTick() // these fail, as they should
	}
	report, _ := telemetry.StoredReport(rig.Ledger())
	waitedTooLong := func(g telemetry.GroupReport) bool { return g.Targets > 0 && g.Unpolled == g.Targets && g.Late > 0 }
	if !slices.ContainsFunc(slices.Collect(maps.Values(report.Groups)), waitedTooLong) {
		t.Error("no group is overdue for want of its first poll")
	}
}

func TestASmallOrganizationNeedsNoSweep(t *testing.T) {
	t.Parallel()
	rig := ticktest.New(t, "small")
	rig.Ticks(1)
	if s := rig.Ledger().FirstSweep; !s.Advanced.IsZero() {
		t.Errorf("a sweep was planned: %+v", s)
	}
}
