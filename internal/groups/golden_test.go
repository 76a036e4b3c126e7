package groups_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"meraki-collector/internal/group"
	"meraki-collector/internal/groups"
	"meraki-collector/internal/ledger/series"
	"meraki-collector/internal/schedule"
	"meraki-collector/internal/testing/ticktest"
)

var update = flag.Bool("update", false, "rewrite the golden series and docs/metrics.md")

var everything = []string{"CARDINALITY__SERIES=all", "CLIENTS__ENABLED=true", "CLIENTS__SIGNAL_QUALITY_ENABLED=true", "COLLECTORS__COLLECT_INSIGHT=true"}

func pollEverything(t *testing.T, shape string, settings ...string) *ticktest.Rig {
	t.Helper()
	rig := ticktest.New(t, shape, slices.Concat(everything, settings)...)
	summary, err := rig.Once(t.Context())
	if err != nil || len(summary.Failed) > 0 {
		t.Fatalf("error %v, failed groups %v", err, summary.Failed)
	}
	return rig
}

// Every group's series on the tiny organization are those in its fixture.
func TestGolden(t *testing.T) {
	rig := pollEverything(t, "tiny")
	byFamily := map[string][]series.Sample{}
	for _, s := range rig.Series("") {
		byFamily[s.Name] = append(byFamily[s.Name], s)
	}
	for _, g := range groups.All() {
		if len(g.Families) == 0 {
			continue
		}
		t.Run(g.Name, func(t *testing.T) {
			var got strings.Builder
			for _, f := range g.Families {
				if len(byFamily[f.Name]) == 0 {
					t.Errorf("the fixture gives %s no sample", f.Name)
				}
				for _, s := range byFamily[f.Name] {
					got.WriteString(s.String() + "\n")
				}
			}
			path := filepath.Join("..", "..", "testdata", "groups", g.Name+".txtar")
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatalf("every group needs a fixture: %v", err)
			}
			i := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == "series" })
			if i < 0 {
				t.Fatalf("%s has no series section", path)
			}
			if *update {
				archive.Files[i].Data = []byte(got.String())
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(strings.Split(string(archive.Files[i].Data), "\n"), strings.Split(got.String(), "\n")); diff != "" {
				t.Errorf("series differ from the fixture's (-want +got); `make generate` accepts them:\n%s", diff)
			}
		})
	}
}

func TestNoSeriesHasTwoOwners(t *testing.T) {
	all := pollEverything(t, "small").Series("")
	for i := 1; i < len(all); i++ {
		if all[i].ID() == all[i-1].ID() {
			t.Errorf("duplicate series %s", all[i])
		}
	}
}

// The requests that each job makes are those that its declaration predicts.
func TestRequestsMatchTheDerivedCost(t *testing.T) {
	for _, c := range []struct {
		shape    string
		settings []string
		paged    bool // some listing must take more than one page
	}{
		{shape: "tiny"},
		{shape: "small"},
		{shape: "large", settings: []string{onlyListings()}, paged: true},
	} {
		t.Run(c.shape, func(t *testing.T) {
			rig := pollEverything(t, c.shape, c.settings...)
			stats := rig.Org.TakeStats()
			if diff := cmp.Diff(derivedRequests(rig), stats.ByPath); diff != "" {
				t.Errorf("requests differ from the derived cost, or lack a route in a fixture (-want +got):\n%s", diff)
			}
			if stats.Throttled > 0 {
				t.Errorf("%d requests were over the rate limit", stats.Throttled)
			}
			if pages := len(rig.Requests("/devices/availabilities")); c.paged && pages < 2 {
				t.Errorf("the devices' statuses took %d page, so the cost of further pages is not tested", pages)
			}
		})
	}
}

// onlyListings returns a setting that leaves out the families that no listing fills,
// so that a large organization takes few requests.
func onlyListings() string {
	var others []string
	for _, g := range groups.All() {
		for _, j := range g.Jobs {
			if j.Kind == group.Listing {
				continue
			}
			for f := range j.AllFills() {
				others = append(others, f.Name)
			}
		}
	}
	return "CARDINALITY__DISABLED_METRICS=" + strings.Join(others, ",")
}

// derivedRequests returns how many requests, by path, the jobs' declarations predict for polling everything once.
func derivedRequests(rig *ticktest.Rig) map[string]int {
	view := &group.View{Config: rig.Config, Inventory: rig.Inventory(), Notes: rig.Ledger().Note}
	requests := map[string]int{}
	for _, j := range schedule.Select(rig.Config, groups.All()).Jobs {
		targets := j.Scope.Targets(view)
		switch {
		case j.Kind == group.Derived || len(targets) == 0:
		case j.Kind == group.Listing:
			requests[j.Request.Path] += int(j.Pages(group.In{View: view}))
		default:
			for _, batch := range j.Request.Pack(targets) {
				requests[j.Request.Path] += int(j.Pages(group.In{View: view, Target: batch[0]}))
			}
		}
		// With no tick to follow, a feature that seems absent is asked for a second time at once.
		for _, e := range rig.Ledger().Entries(j.Name) {
			if e.Absent {
				requests[j.Request.Path]++
			}
		}
	}
	return requests
}

// A request is made only for the families that its job declares, so a wrong list would lose series or waste calls.
func TestJobsFillWhatTheyDeclare(t *testing.T) {
	seen := map[string]bool{}
	declared := map[string]bool{}
	for _, settings := range [][]string{everything, nil, {"API__MS_PORT_STATUS_USE_ORG_ENDPOINT=false"}} {
		rig := ticktest.New(t, "tiny", settings...)
		if _, err := rig.Once(t.Context()); err != nil {
			t.Fatal(err)
		}
		for _, j := range schedule.Select(rig.Config, groups.All()).Jobs {
			for _, e := range rig.Ledger().Entries(j.Name) {
				for _, count := range e.Counts.Families {
					seen[j.Name+" "+count.Family] = true
				}
			}
			for f := range j.Wanted {
				if len(rig.Ledger().Entries(j.Name)) > 0 {
					declared[j.Name+" "+f.Name] = true
				}
			}
		}
	}
	if diff := cmp.Diff(declared, seen); diff != "" {
		t.Errorf("jobs fill other families than they declare (-declared +filled):\n%s", diff)
	}
}

func TestEveryJobCanBeSelected(t *testing.T) {
	cfg := ticktest.New(t, "tiny", everything...).Config
	cfg.Events.Stdout = true
	selected := schedule.Select(cfg, groups.All()).Jobs
	for _, g := range groups.All() {
		for _, j := range g.Jobs {
			on := j.When == nil || j.When(cfg)
			if on && !slices.ContainsFunc(selected, func(s *schedule.SelectedJob) bool { return s.Job == j }) {
				t.Errorf("%s declares no series or events, and no job reads its note", j.Name)
			}
		}
	}
}

func TestNamesAreUnique(t *testing.T) {
	known := groups.Known()
	for _, names := range [][]string{known.Groups, known.Families} {
		slices.Sort(names)
		for i := 1; i < len(names); i++ {
			if names[i] == names[i-1] {
				t.Errorf("%s is declared twice", names[i])
			}
		}
	}
}
