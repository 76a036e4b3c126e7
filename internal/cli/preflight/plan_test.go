package preflight

import (
	"regexp"
	"strings"
	"testing"

	"meraki-collector/internal/app"
	"meraki-collector/internal/cli/sizing"
	"meraki-collector/internal/groups"
)

func TestTheAdvisedBudgetFitsTheReceiver(t *testing.T) {
	advice := func(switches int, receiver string, environ ...string) string {
		cfg, _, err := app.Settings(environ, "")
		if err != nil {
			t.Fatal(err)
		}
		inv, err := sizing.Counts{Networks: 5, Ports: 48, Switch: sizing.Spread{Devices: switches}}.Inventory()
		if err != nil {
			t.Fatal(err)
		}
		return limitAdvice(sizing.Estimate(sizing.Input{Config: cfg, Groups: groups.All(), Inventory: inv}), receiver)
	}
	for _, c := range []struct {
		switches       int
		receiver, want string
	}{
		{5, sizing.Grafana, ""},
		{30, sizing.Grafana, "free plan, set MERAKI_EXPORTER_CARDINALITY__MAX_SERIES=10000"},
		{400, sizing.Grafana, "MAX_SERIES=150000"},
		{400, sizing.Mimir, "MAX_SERIES=150000"},
		{400, sizing.Managed, ""},
		{400, sizing.SelfHosted, ""},
	} {
		got := advice(c.switches, c.receiver)
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%d switches for %s: got %q, want %q", c.switches, c.receiver, got, c.want)
		}
		for _, setting := range regexp.MustCompile(`MERAKI_\w+=\d+`).FindAllString(got, -1) {
			if still := advice(c.switches, c.receiver, setting); still != "" {
				t.Errorf("with %s: %s", setting, still)
			}
		}
	}
}
