package preflight

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"meraki-collector/internal/app"
	"meraki-collector/internal/cli/sizing"
	"meraki-collector/internal/meraki"
)

// FleetStep is the step that adds up the members.
const FleetStep = "fleet"

// A Member is one of the key's organizations, checked under the settings.
type Member struct {
	OrgID   string         `json:"org_id"`
	Name    string         `json:"name"`
	Outcome Outcome        `json:"outcome"`
	Detail  string         `json:"detail"`
	Err     error          `json:"-"`
	Plan    *sizing.Report `json:"-"` // nil if it was skipped or could not be read
}

// Survey checks and sizes every organization that the key sees. Of pricing, it uses the prices and the receiver.
func Survey(ctx context.Context, a *app.App, pricing sizing.Input) ([]Member, error) {
	c := &checker{App: a, pricing: pricing}
	if _, err := c.keyForAll(ctx); err != nil {
		return nil, err
	}
	err := c.checkMembers(ctx)
	return c.members, err
}

// Total adds up the members that have a plan.
func Total(members []Member) sizing.Fleet {
	var reports []sizing.Report
	for _, m := range members {
		if m.Plan != nil {
			reports = append(reports, *m.Plan)
		}
	}
	return sizing.Total(reports)
}

// CheckShared refuses settings that several organizations cannot share.
func CheckShared(a *app.App) error {
	if a.Config.RemoteWrite.Instance != "" {
		return SettingError{errors.New("MERAKI_EXPORTER_REMOTE_WRITE__INSTANCE would give every organization's `up` the same labels: unset it to use --all")}
	}
	return nil
}

func (c *checker) fleet(ctx context.Context) (string, error) {
	if err := CheckShared(c.App); err != nil {
		return "", err
	}
	if err := c.checkMembers(ctx); err != nil {
		return "", err
	}
	total := Total(c.members)
	detail := fmt.Sprintf("%d of %d organizations, with %d devices, come to about %d series and $%.2f a month",
		total.Organizations, len(c.members), total.Devices, total.Series, total.Cost.Total)
	for _, address := range c.Config.ReceiverURLs() {
		for _, limit := range total.Limits {
			if limit.Exceeded && limit.Receiver == sizing.ReceiverAt(address) {
				return "", warning{fmt.Errorf("%s; together they are over the default limits of %s (%d series, %d samples a second)",
					detail, limit.Receiver, limit.Series, limit.SamplesPerSecond)}
			}
		}
	}
	return detail, nil
}

func (c *checker) checkMembers(ctx context.Context) error {
	if len(c.organizations) == 0 {
		return errNoOrganization
	}
	slices.SortFunc(c.organizations, func(a, b meraki.Organization) int {
		return cmp.Or(cmp.Compare(len(a.ID), len(b.ID)), strings.Compare(a.ID, b.ID))
	})
	members := make([]Member, len(c.organizations))
	var checks errgroup.Group
	checks.SetLimit(8) // at 10 requests a second each, that is within an address's 100
	for i, o := range c.organizations {
		checks.Go(func() error {
			members[i] = c.checkMember(ctx, o)
			return ctx.Err()
		})
	}
	if err := checks.Wait(); err != nil {
		return err
	}
	c.members = members
	if !slices.ContainsFunc(members, func(m Member) bool { return m.Outcome != Skipped }) {
		return errors.New("every organization that the key sees has its API access off")
	}
	return nil
}

func (c *checker) checkMember(ctx context.Context, o meraki.Organization) Member {
	m := Member{OrgID: o.ID, Name: o.Name, Outcome: OK}
	if o.API.Enabled.Known() && !o.API.Enabled.True() {
		m.Outcome = Skipped
		m.Detail = "its API access is off"
		return m
	}
	one := &checker{App: c.ForOrganization(o.ID), client: c.client, pricing: c.pricing}
	results := runSteps(ctx, one.organizationSteps())
	m.Plan = one.report
	var warnings []string
	for _, r := range results {
		switch r.Outcome {
		case Failed:
			m.Outcome = Failed
			m.Detail = r.Detail
			m.Err = r.Err
			return m
		case Warning:
			m.Outcome = Warning
			warnings = append(warnings, r.Detail)
		}
	}
	m.Detail = cmp.Or(strings.Join(warnings, "; "), results[len(results)-1].Detail)
	return m
}
