// Package preflight proves that a set of settings would collect and deliver,
// before anything is deployed.
package preflight

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"meraki-collector/internal/app"
	"meraki-collector/internal/cli/sizing"
	"meraki-collector/internal/config"
	"meraki-collector/internal/groups"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki"
	"meraki-collector/internal/telemetry/logging"
)

// TestSeries is the name of the one sample that is sent. Nothing else uses it.
const TestSeries = "meraki_exporter_check"

// An Outcome is how a step ended.
type Outcome string

// The outcomes. A step is skipped when one that it depends on has failed.
const (
	OK      Outcome = "ok"
	Warning Outcome = "warning"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped"
)

// A Result is one step's outcome, and what it found or what to change.
type Result struct {
	Step    string  `json:"step"`
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail"`
	Err     error   `json:"-"`
}

// A SettingError is a failure found in the settings alone, with no request made.
type SettingError struct{ error }

// An OverBudgetError is a plan that does not fit, with no profile chosen.
type OverBudgetError struct{ error }

// A warning is a finding that stops nothing.
type warning struct{ error }

// A notApplicable is why a step has nothing to try.
type notApplicable struct{ error }

// Options say what is being checked for.
type Options struct {
	Scraped bool // by Prometheus, and so needs no receiver and no stack
	All     bool // every organization that the key sees
}

type checker struct {
	*app.App
	client        *meraki.Client
	organizations []meraki.Organization // nil unless they had to be listed
	inventory     *inventory.Inventory
	filterErr     error
	pricing       sizing.Input
	report        *sizing.Report
	members       []Member
}

// Run checks everything in order. If the settings could not be read, settingsErr says why and a is nil.
// With Options.All it also returns the organizations.
func Run(ctx context.Context, a *app.App, notices []string, settingsErr error, o Options) ([]Result, []Member) {
	c := &checker{App: a, pricing: sizing.Input{Prices: sizing.ListPrices}}
	steps := c.settingsSteps(notices, settingsErr)
	if o.All {
		steps = append(steps, step{"key", "settings", c.keyForAll}, step{FleetStep, "key", c.fleet})
	} else {
		steps = append(steps, step{"key", "settings", c.key})
		steps = append(steps, c.organizationSteps()...)
	}
	steps = append(steps, c.receiverSteps(ctx, o.Scraped)...)
	steps = append(steps, c.eventSteps()...)
	if !o.Scraped {
		steps = append(steps, step{"aws", "settings", c.concurrency})
	}
	results := runSteps(ctx, steps)
	return results, c.members
}

func (c *checker) organizationSteps() []step {
	return []step{{"organization", "key", c.organization}, {"filter", "organization", c.filter}, {"plan", "filter", c.plan}}
}

func runSteps(ctx context.Context, steps []step) []Result {
	var results []Result
	blockedBy := map[string]string{}
	for _, step := range steps {
		blockedBy[step.name] = blockedBy[step.needs]
		if blocker := blockedBy[step.name]; blocker != "" {
			results = append(results, Result{Step: step.name, Outcome: Skipped, Detail: "needs the " + blocker})
			continue
		}
		r := step.result(ctx)
		if r.Outcome == Failed {
			blockedBy[step.name] = step.name
		}
		results = append(results, r)
	}
	return results
}

func (s step) result(ctx context.Context) Result {
	detail, err := s.run(ctx)
	if err != nil {
		detail = err.Error()
	}
	r := Result{Step: s.name, Detail: logging.Printable(detail)}
	switch {
	case err == nil:
		r.Outcome = OK
	case errors.As(err, new(warning)):
		r.Outcome = Warning
	case errors.As(err, new(notApplicable)):
		r.Outcome = Skipped
	default:
		r.Outcome = Failed
		r.Err = err
	}
	return r
}

// settled returns a step whose outcome is already known.
func settled(name, needs, detail string, err error) step {
	return step{name, needs, func(context.Context) (string, error) { return detail, err }}
}

// settingsSteps returns a step for each notice, so that each has a line of its own.
func (c *checker) settingsSteps(notices []string, err error) []step {
	if err != nil {
		return []step{settled("settings", "", "", SettingError{err})}
	}
	var steps []step
	for _, notice := range slices.Concat(notices, Cancelled(c.Config)) {
		steps = append(steps, settled("settings", "", "", warning{errors.New(notice)}))
	}
	if len(steps) == 0 {
		return []step{settled("settings", "", "every setting is known and valid", nil)}
	}
	return steps
}

func (c *checker) filter(context.Context) (string, error) {
	inv := c.inventory
	if !inv.Filtered || c.filterErr != nil {
		return "none is set, so every network is collected", c.filterErr
	}
	detail := fmt.Sprintf("selects %d of %d networks, with %d devices", len(inv.Networks), len(inv.AllNetworks), len(inv.Devices))
	if idle := idleEntries(c.Config.NetworkFilter, inv); len(idle) > 0 {
		return "", warning{fmt.Errorf("%s, but no network matches %s", detail, strings.Join(idle, ", or "))}
	}
	return detail, nil
}

// idleEntries lists the filter's entries that match nothing, and so are probably misspelt.
func idleEntries(f config.NetworkFilter, inv *inventory.Inventory) []string {
	var idle []string
	var alone config.NetworkFilter
	for _, list := range []struct {
		setting string
		entries []string
		as      *[]string
	}{
		{"INCLUDE_NAMES", f.IncludeNames, &alone.IncludeNames}, {"EXCLUDE_NAMES", f.ExcludeNames, &alone.IncludeNames},
		{"INCLUDE_IDS", f.IncludeIDs, &alone.IncludeIDs}, {"EXCLUDE_IDS", f.ExcludeIDs, &alone.IncludeIDs},
		{"INCLUDE_TAGS", f.IncludeTags, &alone.IncludeTags}, {"EXCLUDE_TAGS", f.ExcludeTags, &alone.IncludeTags},
	} {
		for _, entry := range list.entries {
			alone = config.NetworkFilter{}
			*list.as = []string{entry}
			matches := alone.Matcher()
			if !slices.ContainsFunc(inv.AllNetworks, func(n *inventory.Network) bool { return matches(n.ID, n.Name, n.Tags) }) {
				idle = append(idle, fmt.Sprintf("%q in MERAKI_EXPORTER_NETWORK_FILTER__%s", entry, list.setting))
			}
		}
	}
	return idle
}

func (c *checker) plan(context.Context) (string, error) {
	in := c.pricing
	in.Config = c.Config
	in.Groups = groups.All()
	in.Inventory = c.inventory
	r := sizing.EstimateWithoutLevers(in)
	c.report = &r
	detail := fmt.Sprintf("%.0f calls per 300 s of a budget of %.0f, and about %d series", r.Calls, r.Budget, r.Series)
	if err := r.Refusal(c.Config); err != nil {
		return "", OverBudgetError{fmt.Errorf("%w; `meraki-collector plan` ranks the levers", err)}
	}
	var doubts []string
	if r.OverBudget {
		doubts = append(doubts, "over budget in the chosen profile, so some groups are deferred")
	}
	if len(r.LeftOut) > 0 {
		detail += fmt.Sprintf(", with %d families left out to stay within %d", len(r.LeftOut), r.MaxSeries)
	}
	for _, address := range c.Config.ReceiverURLs() {
		if doubt := receiverDoubt(r, sizing.ReceiverAt(address)); doubt != "" {
			doubts = append(doubts, doubt)
		}
	}
	if len(doubts) > 0 {
		return "", warning{fmt.Errorf("%s; %s", detail, strings.Join(doubts, "; "))}
	}
	return detail, nil
}

// receiverDoubt says which of a known receiver's limits a plan passes, if any. A budget of
// the limit on series is enough, as that many series stay well within the rate of each.
func receiverDoubt(r sizing.Report, receiver string) string {
	const setting = "MERAKI_EXPORTER_CARDINALITY__MAX_SERIES"
	var doubts []string
	for _, limit := range r.Limits {
		switch {
		case !limit.Exceeded:
		case limit.Receiver == receiver:
			doubts = append(doubts, fmt.Sprintf("over the default limits of %s (%d series, %d samples a second): raise them, or set %s=%d",
				receiver, limit.Series, limit.SamplesPerSecond, setting, limit.Series))
		case limit.Receiver == sizing.GrafanaFree && receiver == sizing.Grafana && r.MaxSeries == 0: // the URL does not tell the plan
			doubts = append(doubts, fmt.Sprintf("on Grafana Cloud's free plan, set %s=%d", setting, limit.Series))
		}
	}
	return strings.Join(doubts, "; ")
}

// A step finds out one thing, unless the step that it needs has failed.
type step struct {
	name, needs string
	run         func(context.Context) (string, error)
}
