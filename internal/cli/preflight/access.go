package preflight

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"meraki-collector/internal/meraki"
	"meraki-collector/internal/meraki/wire"
)

// key starts as collection does. That lists the key's organizations only if none is set, and
// another organization's allow list can have the list refused while the chosen one answers.
func (c *checker) key(ctx context.Context) (string, error) {
	if err := c.connect(); err != nil {
		return "", err
	}
	if c.Config.Meraki.OrgID == "" {
		return c.keyVerdict(c.listOrganizations(ctx))
	}
	accessErr := c.readOrganization(ctx)
	if !meraki.AsError(accessErr).Denied() {
		return c.keyVerdict(accessErr)
	}
	// The list tells a wrong id from a wrong API root, and gives the right ids.
	err := c.listOrganizations(ctx)
	if meraki.AsError(err).Status == http.StatusForbidden {
		return "", meraki.Explain(accessErr, c.Config.Meraki.OrgID)
	}
	return c.keyVerdict(err)
}

func (c *checker) keyForAll(ctx context.Context) (string, error) {
	if err := c.connect(); err != nil {
		return "", err
	}
	err := c.listOrganizations(ctx)
	if meraki.AsError(err).Status == http.StatusForbidden {
		return "", fmt.Errorf("the key's organizations could not be listed (%w); the allow list of any one of them can cause that, "+
			"so run this from an allowed address, or take each by MERAKI_EXPORTER_MERAKI__ORG_ID without --all", err)
	}
	return c.keyVerdict(err)
}

func (c *checker) connect() (err error) {
	c.client, err = c.Meraki()
	if err != nil {
		return SettingError{err}
	}
	return nil
}

func (c *checker) listOrganizations(ctx context.Context) error {
	organizations, err := c.Session(c.client).Organizations(ctx)
	if err == nil {
		c.organizations = append([]meraki.Organization{}, organizations...)
	}
	return err
}

func (c *checker) readOrganization(ctx context.Context) error {
	decode := func(body io.Reader) error {
		_, err := wire.Rows[meraki.Organization](body)
		return err
	}
	_, err := c.Session(c.client).Get(ctx, meraki.Call{Operation: "getOrganization", URI: "/organizations/" + c.Config.Meraki.OrgID, Decode: decode})
	return err
}

func (c *checker) keyVerdict(err error) (string, error) {
	if err == nil {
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

var errNoOrganization = errors.New("the key sees no organization; use the key of an administrator who has at least read-only access to one")

func (c *checker) organization(ctx context.Context) (string, error) {
	if err := c.checkAgainstList(); err != nil {
		return "", err
	}
	c.inventory, c.filterErr = c.Inventory(ctx, c.client)
	if c.inventory == nil {
		return "", c.filterErr
	}
	inv := c.inventory
	return fmt.Sprintf("%s (%s): %d networks, %d devices", c.Config.Meraki.OrgID, inv.Org.Name, len(inv.AllNetworks), len(inv.AllDevices)), nil
}

func (c *checker) checkAgainstList() error {
	id := c.Config.Meraki.OrgID
	switch {
	case c.organizations == nil:
		return nil
	case len(c.organizations) == 0:
		return errNoOrganization
	case id == "" || slices.ContainsFunc(c.organizations, func(o meraki.Organization) bool { return o.ID == id }):
		return nil
	}
	var choices []string
	for _, o := range c.organizations {
		choices = append(choices, fmt.Sprintf("%s (%s)", o.ID, o.Name))
	}
	return fmt.Errorf("the key does not see organization %s; set MERAKI_EXPORTER_MERAKI__ORG_ID to one of: %s", id, strings.Join(choices, ", "))
}
