package sizing_test

import (
	"flag"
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

const pagePath = "../../../docs/sizing.md"

var update = flag.Bool("update", false, "rewrite the predictions in docs/sizing.md")

func page(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile(pagePath)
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

// With -update, this rewrites the figures of the table.
func TestPageShowsWhatEachSettingSaves(t *testing.T) {
	rig := ticktest.New(t, "large", "COLLECTORS__PROFILE=availability")
	rig.Ticks(1)
	estimate := func(receiver string, settings []string) sizing.Report {
		in := input(t, office, settings...)
		in.Inventory = rig.Inventory()
		in.Receiver = receiver
		return sizing.EstimateWithoutLevers(in)
	}

	text := page(t)
	for _, row := range tableUnder(t, "What each setting saves") {
		name, _, _ := strings.Cut(strings.TrimPrefix(row, "| "), " | ")
		var settings []string
		if name != "The defaults" {
			settings = []string{strings.Trim(name, "`")}
		}
		amazon := estimate(sizing.Managed, settings)
		grafana := estimate(sizing.Grafana, settings)
		series := 1000 * math.Round(float64(amazon.Series)/1000)
		want := fmt.Sprintf("| %s | %s | %s | $%s | $%s |",
			name, withCommas(series), withCommas(amazon.Calls), withCommas(amazon.Cost.Receiver), withCommas(grafana.Cost.Receiver))
		text = strings.Replace(text, row, want, 1)
		if row != want && !*update {
			t.Errorf("docs/sizing.md has\n%s\nbut the plan gives\n%s\nRun `make generate`.", row, want)
		}
	}
	if *update {
		if err := os.WriteFile(pagePath, []byte(text), 0o644); err != nil {
			t.Fatal(err)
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
