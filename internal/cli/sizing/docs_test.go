package sizing_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"meraki-collector/internal/cli/sizing"
)

func page(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("../../../docs/sizing.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// The page's table has, for each organization, the calls per 300 s with no savings and ours.
func TestPageWalksFromNoSavings(t *testing.T) {
	perNetwork := map[string]float64{
		"nh_air_marshal": 1, "nh_bluetooth": 1, "nh_connection_stats": 1, "nh_data_rates": 1,
		"nh_failed_connections": 1, "nh_latency_stats": 2, "nh_mesh": 1,
	}
	rows := map[string]string{}
	for _, org := range []struct {
		sizing.Spread
		calls, sweep float64 // with no savings
	}{
		{sizing.Spread{Networks: 400, Devices: 4000}, 1041.3, 3208},
		{sizing.Spread{Networks: 1, Devices: 1000}, 4.58, 10},
		{sizing.Spread{Networks: 6, Devices: 60}, 17.5, 50},
	} {
		var plain, ours struct{ calls, sweep float64 }
		for _, g := range sizing.Estimate(input(t, sizing.Counts{Wireless: org.Spread})).Groups {
			if !strings.HasPrefix(g.Name, "nh_") {
				continue
			}
			sweep := perNetwork[g.Name] * float64(org.Networks)
			if g.Name == "nh_channel_utilization" {
				sweep = 2 * math.Ceil(float64(org.Devices)/1000)
			}
			calls := sweep * 300 / float64(g.FloorSeconds)
			rows["`"+g.Name+"`"] += fmt.Sprintf(" %.2f → %.2f |", calls, g.Calls)
			plain.calls = plain.calls + calls
			plain.sweep = plain.sweep + sweep
			ours.calls = ours.calls + g.Calls
			ours.sweep = ours.sweep + g.Sweep
		}
		near(t, "calls with no savings", plain.calls, org.calls, 0.001)
		near(t, "a sweep with no savings", plain.sweep, org.sweep, 0)
		rows["**Per 300 s**"] += fmt.Sprintf(" %.2f → %.2f |", plain.calls, ours.calls)
		rows["**One sweep**"] += fmt.Sprintf(" %.0f → %.0f |", plain.sweep, ours.sweep)
	}
	for name, cells := range rows {
		if row := "| " + name + " |" + cells; !strings.Contains(page(t), row) {
			t.Errorf("docs/sizing.md lacks the row\n%s", row)
		}
	}
}

func TestPageListsThePrices(t *testing.T) {
	_, block, _ := strings.Cut(page(t), "```json\n")
	block, _, _ = strings.Cut(block, "```")
	var listed sizing.Prices
	if err := json.Unmarshal([]byte(block), &listed, json.RejectUnknownMembers(true)); err != nil || listed != sizing.ListPrices {
		t.Errorf("docs/sizing.md lists %+v (%v), not %+v", listed, err, sizing.ListPrices)
	}
}
