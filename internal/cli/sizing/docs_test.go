package sizing_test

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"meraki-collector/internal/cli/sizing"
	"meraki-collector/internal/testing/ticktest"
)

func page(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("../../../docs/sizing.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// tableUnder returns the rows of the first table under a heading of the page, without the table's header.
func tableUnder(t *testing.T, heading string) []string {
	t.Helper()
	_, section, _ := strings.Cut(page(t), "\n## "+heading+"\n")
	_, table, _ := strings.Cut(section, "-:|\n")
	table, _, _ = strings.Cut(table, "\n\n")
	if table == "" {
		t.Fatalf("docs/sizing.md has no table of figures under %q", heading)
	}
	return strings.Split(table, "\n")
}

// withCommas rounds a number to a whole one, and writes it as the page does.
func withCommas(number float64) string {
	text := strconv.Itoa(int(math.Round(number)))
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// An estimate for 5,000 devices is slow, so only the defaults are priced for Grafana Cloud as well.
func TestPageShowsWhatEachSettingSaves(t *testing.T) {
	t.Parallel()
	rig := ticktest.New(t, "large", "COLLECTORS__PROFILE=availability")
	rig.Ticks(1)
	estimate := func(receiver string, settings ...string) sizing.Report {
		in := input(t, office, settings...)
		in.Inventory = rig.Inventory()
		in.Receiver = receiver
		return sizing.Estimate(in)
	}
	cells := func(r sizing.Report) string {
		series := 1000 * math.Round(float64(r.Series)/1000)
		return fmt.Sprintf("%s | %s | $%s |", withCommas(series), withCommas(r.Calls), withCommas(r.Cost.Receiver))
	}

	for _, row := range tableUnder(t, "What each setting saves") {
		name, figures, _ := strings.Cut(strings.TrimPrefix(row, "| "), " | ")
		var want string
		if name == "The defaults" {
			want = fmt.Sprintf("%s $%s |", cells(estimate(sizing.Managed)), withCommas(estimate(sizing.Grafana).Cost.Receiver))
		} else {
			want = cells(estimate(sizing.Managed, strings.Trim(name, "`")))
		}
		if !strings.HasPrefix(figures, want) {
			t.Errorf("for %s, docs/sizing.md has\n%s\nbut the plan gives\n%s", name, figures, want)
		}
	}
}

func TestPageListsTheReceiversLimits(t *testing.T) {
	table := strings.Join(tableUnder(t, "Receivers' limits"), "\n")
	for _, limit := range sizing.Estimate(input(t, office)).Limits {
		cells := fmt.Sprintf("| `%s` | %s | %s |", limit.Receiver, withCommas(float64(limit.Series)), withCommas(float64(limit.SamplesPerSecond)))
		if !strings.Contains(table, cells) {
			t.Errorf("docs/sizing.md lacks a row that ends in %s", cells)
		}
	}
}

func TestPageListsThePrices(t *testing.T) {
	_, block, _ := strings.Cut(page(t), "```json\n")
	block, _, _ = strings.Cut(block, "```")
	var listed sizing.Prices
	err := json.Unmarshal([]byte(block), &listed, json.RejectUnknownMembers(true))
	if err != nil || listed != sizing.ListPrices {
		t.Errorf("docs/sizing.md lists %+v (%v), not %+v", listed, err, sizing.ListPrices)
	}
}
