package preflight

import (
	"context"
	"fmt"
	"strings"

	"meraki-collector/internal/cli/sizing"
	"meraki-collector/internal/groups"
)

// Pricing says how plans are priced. Its fields are those of sizing.Input.
type Pricing struct {
	Prices   sizing.Prices
	Receiver string
}

func (c *checker) checkPlan(context.Context) (string, error) {
	cfg := c.app.Config
	plan := sizing.EstimateWithoutLevers(sizing.Input{
		Config:    cfg,
		Groups:    groups.All(),
		Inventory: c.inventory,
		Prices:    c.pricing.Prices,
		Receiver:  c.pricing.Receiver,
	})
	c.plan = &plan
	if err := plan.CheckBudgets(cfg); err != nil {
		return "", fmt.Errorf("%w; `meraki-collector plan` ranks the levers", err)
	}

	detail := fmt.Sprintf("%.0f calls per 300 s of a budget of %.0f, and about %d series", plan.Calls, plan.Budget, plan.Series)
	if len(plan.LeftOut) > 0 {
		detail += fmt.Sprintf(", with %d families left out to stay within %d", len(plan.LeftOut), plan.MaxSeries)
	}
	var warnings []string
	if plan.OverBudget {
		warnings = append(warnings, "over budget in the chosen profile, so some groups are deferred")
	}
	for _, address := range cfg.ReceiverURLs() {
		if advice := limitAdvice(plan, sizing.ReceiverAt(address)); advice != "" {
			warnings = append(warnings, advice)
		}
	}
	if len(warnings) > 0 {
		return "", warning{fmt.Errorf("%s; %s", detail, strings.Join(warnings, "; "))}
	}
	return detail, nil
}

// limitAdvice says what to do about each of a receiver's default limits that a plan exceeds, or is "" if it exceeds none.
// It advises only a series budget, because the series that a receiver allows stay well within its limit on samples.
func limitAdvice(plan sizing.Report, receiver string) string {
	const setting = "MERAKI_EXPORTER_CARDINALITY__MAX_SERIES"
	// A Grafana Cloud URL does not tell the free plan from a paid one. A user who has set a budget is taken to know.
	mayBeOnFreePlan := receiver == sizing.Grafana && plan.MaxSeries == 0
	var advice []string
	for _, limit := range plan.Limits {
		if !limit.Exceeded {
			continue
		}
		switch {
		case limit.Receiver == receiver:
			advice = append(advice, fmt.Sprintf("over the default limits of %s (%d series, %d samples a second): raise them, or set %s=%d",
				receiver, limit.Series, limit.SamplesPerSecond, setting, limit.Series))
		case limit.Receiver == sizing.GrafanaFree && mayBeOnFreePlan:
			advice = append(advice, fmt.Sprintf("on Grafana Cloud's free plan, set %s=%d", setting, limit.Series))
		}
	}
	return strings.Join(advice, "; ")
}
