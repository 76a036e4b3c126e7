package infra_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"

	"meraki-collector/internal/testing/testrig"
)

// These tests read the JSON that users import. They play Grafana's part in
// filling in variables, but render nothing.

type board struct {
	UID        string
	Templating struct {
		List []struct {
			Name, Type, Query, Regex, AllValue string
			IncludeAll                         bool
		}
	}
	Panels []boardPanel
}

type boardPanel struct {
	Type, Title     string
	Targets         []struct{ Expr, LegendFormat string }
	Transformations []struct {
		Options struct{ Include struct{ Names []string } }
	}
}

func readBoards(t *testing.T) []board {
	paths, _ := filepath.Glob("dashboards/json/*.json")
	if len(paths) == 0 {
		t.Fatal("no dashboards")
	}
	boards := make([]board, len(paths))
	for i, path := range paths {
		text, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(text, &boards[i])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return boards
}

// A view is a dashboard with its variables set.
type view struct {
	prometheus *testrig.Receiver
	at         time.Time
	values     map[string]string
}

func (v view) with(name, value string) view {
	v.values = maps.Clone(v.values)
	v.values[name] = value
	return v
}

func (v view) query(t *testing.T, expr string) model.Vector {
	t.Helper()
	return query(t, v.prometheus, os.Expand(expr, func(name string) string {
		if v.values[name] == "" {
			t.Fatalf("there is no variable $%s for %s", name, expr)
		}
		return v.values[name]
	}), v.at)
}

// open runs the variables' queries, and returns a view for each device that can be
// selected, or one view if none can. Other variables are at All, except those in chosen.
func (b board) open(t *testing.T, prometheus *testrig.Receiver, at time.Time, chosen map[string]string) []view {
	v := view{prometheus, at, map[string]string{"__range": "6h", "__rate_interval": "4m"}}
	for _, variable := range b.Templating.List {
		if variable.Type != "query" {
			continue
		}
		pattern := regexp.MustCompile(strings.Trim(variable.Regex, "/"))
		var options []string
		for _, s := range v.query(t, strings.TrimPrefix(variable.Query, "query_result")) {
			match := pattern.FindStringSubmatch(s.Metric.String())
			if match == nil || match[pattern.SubexpIndex("text")] == "" {
				t.Fatalf("$%s finds no name and value in %s", variable.Name, s.Metric)
			}
			options = append(options, match[pattern.SubexpIndex("value")])
		}
		slices.Sort(options)
		switch {
		case len(options) == 0:
			t.Fatalf("$%s has no options", variable.Name)
		case !variable.IncludeAll: // the device, which comes last
			var views []view
			for _, option := range options {
				views = append(views, v.with(variable.Name, option))
			}
			return views
		case slices.Contains(options, chosen[variable.Name]):
			v = v.with(variable.Name, chosen[variable.Name])
		case variable.AllValue != "":
			v = v.with(variable.Name, variable.AllValue)
		default:
			v = v.with(variable.Name, strings.Join(options, "|"))
		}
	}
	return []view{v}
}

// firstData tries each device, since no one model has every reading.
func firstData(t *testing.T, views []view, expr string) model.Vector {
	t.Helper()
	for _, v := range views {
		if result := v.query(t, expr); len(result) > 0 {
			return result
		}
	}
	return nil
}

// shownLabels returns the labels that a query's legend or the panel's table needs.
func (p boardPanel) shownLabels(legend string) (labels []string) {
	for _, match := range regexp.MustCompile(`{{(\w+)}}`).FindAllStringSubmatch(legend, -1) {
		labels = append(labels, match[1])
	}
	for _, transformation := range p.Transformations {
		labels = append(labels, transformation.Options.Include.Names...)
	}
	return slices.DeleteFunc(labels, func(label string) bool { return strings.HasPrefix(label, "Value") })
}

func checkPanel(t *testing.T, p boardPanel, views []view) {
	for _, target := range p.Targets {
		result := firstData(t, views, target.Expr)
		switch {
		case len(result) == 0:
			t.Errorf("%q has no data: %s", p.Title, target.Expr)
		case p.Type == "stat" && len(result) > 1:
			t.Errorf("%q has %d values", p.Title, len(result))
		}
		shown := p.shownLabels(target.LegendFormat)
		for _, label := range shown {
			if !slices.ContainsFunc(result, func(s *model.Sample) bool { return s.Metric[model.LabelName(label)] != "" }) {
				t.Errorf("%q shows the label %s, which is not in %v", p.Title, label, result)
			}
		}
		seen := map[string]bool{}
		for _, s := range result {
			identity := ""
			for _, label := range shown {
				identity += fmt.Sprintf("%s=%s ", label, s.Metric[model.LabelName(label)])
			}
			if seen[identity] || math.IsNaN(float64(s.Value)) || math.IsInf(float64(s.Value), 0) {
				t.Errorf("%q has a row or curve that repeats another or is not a number: %v", p.Title, s)
			}
			seen[identity] = true
			// Graphs must not grow with the fleet.
			if p.Type == "timeseries" && (s.Metric["serial"] != "" || s.Metric["network_id"] != "") {
				t.Errorf("%q has a curve for each device or network: %v", p.Title, s)
			}
		}
	}
}

// numbers returns what the single-value panels of every dashboard about the networks show.
func numbers(t *testing.T, boards []board, prometheus *testrig.Receiver, at time.Time, chosen map[string]string) map[string]float64 {
	shown := map[string]float64{}
	for _, b := range boards {
		v := b.open(t, prometheus, at, chosen)[0]
		for _, p := range b.Panels {
			if p.Type != "stat" || b.UID == "meraki-collector" {
				continue
			}
			for _, s := range v.query(t, p.Targets[0].Expr) {
				shown[strings.TrimPrefix(b.UID, "meraki-")+": "+p.Title] = float64(s.Value)
			}
		}
	}
	return shown
}

func TestDashboardsOnTheFixture(t *testing.T) {
	boards := readBoards(t)
	prometheus := testrig.StartPrometheus(t)
	binary := testrig.Build(t, "./cmd/meraki-collector")
	at := time.Now()
	// Only the full set has a family large enough for the collector dashboard to list. TestLeanLosesNoFact covers the other.
	const full, clients = "CARDINALITY__SERIES=all", "CLIENTS__ENABLED=true"
	prometheus.Feed(binary, full, clients).Backfill(t.Context(), "small", 6*time.Minute)

	checkPanels := func(t *testing.T) {
		for _, b := range boards {
			t.Run(b.UID, func(t *testing.T) {
				views := b.open(t, prometheus, at, nil)
				for _, p := range b.Panels {
					checkPanel(t, p, views)
				}
			})
		}
	}
	expect := func(t *testing.T, got, want map[string]float64) {
		for title, value := range want {
			if shown, ok := got[title]; !ok || shown != value {
				t.Errorf("%q shows %v (present: %v), want %v", title, shown, ok, value)
			}
		}
	}
	t.Run("every query has data", checkPanels)

	alone := numbers(t, boards, prometheus, at, nil)
	t.Run("totals are the fixture's", func(t *testing.T) {
		expect(t, alone, map[string]float64{
			"overview: Devices": 100, "overview: Offline": 7, "overview: Alerting": 6, "overview: Reachable": 0.93,
			"overview: Networks down": 0, "overview: Silent organizations": 0,
			"wireless: Access points": 56, "wireless: Offline": 3, "switching: Switches": 18, "switching: Ports with errors": 0,
			"wan: Appliances": 10, "wan: Failed uplinks": 4, "wan: Lossy uplinks": 0, "sensors: Sensors": 8, "sensors: Water detected": 0,
			"cameras: Cameras": 6, "cameras: Offline": 1, "lifecycle: Expiring": 0,
		})
	})
	t.Run("choosing a network narrows them", func(t *testing.T) {
		expect(t, numbers(t, boards, prometheus, at, map[string]string{"org": "123456", "network": "N_1003"}), map[string]float64{
			"overview: Offline": 0, "wireless: Access points": 7, "switching: Switches": 3, "wan: Failed uplinks": 1, "sensors: Sensors": 2,
		})
	})
	t.Run("a dead access point's row shows its switch and port", func(t *testing.T) {
		wireless := boards[slices.IndexFunc(boards, func(b board) bool { return b.UID == "meraki-wireless" })]
		table := wireless.Panels[slices.IndexFunc(wireless.Panels, func(p boardPanel) bool { return p.Title == "Offline access points" })]
		var got []string
		for _, s := range wireless.open(t, prometheus, at, nil)[0].query(t, table.Targets[0].Expr) {
			got = append(got, labelValues(s.Metric, "name", "switch", "port_id"))
		}
		slices.Sort(got)
		// Two switches hear one, and none the others.
		if want := []string{"MR 29", "MR 4 MS 10 2", "MR 4 MS 16 2", "MR 54"}; !slices.Equal(got, want) {
			t.Errorf("the rows are %q, want %q", got, want)
		}
	})
	t.Run("silence is not shown as health", func(t *testing.T) {
		overview := boards[slices.IndexFunc(boards, func(b board) bool { return b.UID == "meraki-overview" })]
		v := overview.open(t, prometheus, at, nil)[0]
		v.at = at.Add(10 * time.Minute)
		for _, p := range overview.Panels {
			if p.Type != "stat" {
				continue
			}
			got := v.query(t, p.Targets[0].Expr)
			if silent := p.Title == "Silent organizations"; silent != (len(got) > 0) || silent && got[0].Value != 1 {
				t.Errorf("%q shows %v", p.Title, got)
			}
		}
	})

	t.Run("a second copy breaks no join and doubles no total", func(t *testing.T) {
		prometheus.Feed(binary, full, clients, "REMOTE_WRITE__JOB=other", "REMOTE_WRITE__INSTANCE=other").Backfill(t.Context(), "small", 6*time.Minute)
		checkPanels(t)
		for title, value := range numbers(t, boards, prometheus, at, nil) {
			if value > 1.5*alone[title] { // the copies poll at different moments, and readings drift
				t.Errorf("%q went from %v to %v", title, alone[title], value)
			}
		}
	})
}
