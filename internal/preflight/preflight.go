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
	"meraki-collector/internal/config"
	"meraki-collector/internal/groups"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/logging"
	"meraki-collector/internal/meraki"
	"meraki-collector/internal/sizing"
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

type checker struct {
	*app.App
	client        *meraki.Client
	organizations []meraki.Organization
	inventory     *inventory.Inventory
	filterErr     error
}

// Run checks everything in order. If the settings could not be read, settingsErr says why and a is nil.
// A collector that will be scraped needs no receiver.
func Run(ctx context.Context, a *app.App, notices []string, settingsErr error, scraped bool) []Result {
	c := &checker{App: a}
	steps := []step{
		{"settings", "", func(context.Context) (string, error) { return settings(notices, settingsErr) }},
		{"key", "settings", c.key},
		{"organization", "key", c.organization},
		{"filter", "organization", c.filter},
		{"plan", "filter", c.plan},
	}
	steps = append(steps, c.receiverSteps(ctx, scraped)...)
	steps = append(steps, c.eventSteps()...)
	var results []Result
	blockedBy := map[string]string{}
	for _, step := range steps {
		r := Result{Step: step.name, Outcome: OK}
		if blockedBy[step.name] = blockedBy[step.needs]; blockedBy[step.name] != "" {
			r.Outcome, r.Detail = Skipped, "needs the "+blockedBy[step.name]
		} else if detail, err := step.run(ctx); err == nil {
			r.Detail = detail
		} else if r.Detail = err.Error(); errors.As(err, new(warning)) {
			r.Outcome = Warning
		} else {
			r.Outcome, r.Err, blockedBy[step.name] = Failed, err, step.name
		}
		r.Detail = logging.Printable(r.Detail)
		results = append(results, r)
	}
	return results
}

func settings(notices []string, err error) (string, error) {
	switch {
	case err != nil:
		return "", SettingError{err}
	case len(notices) > 0:
		return "", warning{errors.New(strings.Join(notices, "; "))}
	}
	return "every setting is known and valid", nil
}

func (c *checker) key(ctx context.Context) (detail string, err error) {
	if c.client, err = c.Meraki(); err != nil {
		return "", SettingError{err}
	}
	if c.organizations, err = c.Session(c.client).Organizations(ctx); err == nil {
		return "accepted by " + c.Config.Meraki.BaseURL, nil
	}
	switch meraki.AsError(err).Kind {
	case meraki.NotAvailable, meraki.BadRequest, meraki.Parsing:
		return "", fmt.Errorf("that is not the Meraki API's answer (%w); check MERAKI_EXPORTER_MERAKI__API_BASE_URL", err)
	case meraki.RateLimited, meraki.ServerError:
		return "", fmt.Errorf("the Meraki API is busy or down (%w); try again in a minute", err)
	}
	return "", meraki.Explain(err, c.Config.Meraki.OrgID)
}

func (c *checker) organization(ctx context.Context) (string, error) {
	id := c.Config.Meraki.OrgID
	if len(c.organizations) == 0 {
		return "", errors.New("the key sees no organization; use the key of an administrator who has at least read-only access to one")
	}
	if id != "" && !slices.ContainsFunc(c.organizations, func(o meraki.Organization) bool { return o.ID == id }) {
		var choices []string
		for _, o := range c.organizations {
			choices = append(choices, fmt.Sprintf("%s (%s)", o.ID, o.Name))
		}
		return "", fmt.Errorf("the key does not see organization %s; set MERAKI_EXPORTER_MERAKI__ORG_ID to one of: %s", id, strings.Join(choices, ", "))
	}
	if c.inventory, c.filterErr = c.Inventory(ctx, c.client); c.inventory == nil {
		return "", c.filterErr
	}
	inv := c.inventory
	return fmt.Sprintf("%s (%s): %d networks, %d devices", c.Config.Meraki.OrgID, inv.Org.Name, len(inv.AllNetworks), len(inv.AllDevices)), nil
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
	r := sizing.Estimate(sizing.Input{Config: c.Config, Groups: groups.All(), Inventory: c.inventory, Prices: sizing.ListPrices})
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
