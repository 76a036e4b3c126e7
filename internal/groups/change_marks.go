package groups

import (
	"regexp"
	"slices"
	"strings"

	"meraki-collector/internal/group"
)

// A changeScope says whose configuration a row of the change log can have changed.
type changeScope int

const (
	touchesAnyNetwork changeScope = iota
	touchesOrgOnly
	touchesNetwork // or template
	touchesDevice
)

// markChanges marks what the rows can have changed, so that it is read again.
func markChanges(in group.In, rows []changeRow, changes *group.Changes) {
	if len(rows) == 0 {
		return
	}
	isNetwork := map[string]bool{}
	for _, n := range in.Inventory.AllNetworks {
		isNetwork[n.ID] = true
	}
	for _, row := range rows {
		scope, id := row.scope()
		switch scope {
		case touchesAnyNetwork:
			changes.AnyNetwork = in.Now
			changes.Org = in.Now
		case touchesOrgOnly:
			changes.Org = in.Now
		case touchesNetwork:
			if isNetwork[id] {
				changes.Networks[id] = in.Now
			} else { // an id that is no network's is taken to be a template's
				changes.Templates = in.Now
				changes.Org = in.Now
			}
		case touchesDevice:
			// A device that is in no known network is filtered out, unassigned or new.
			// That is safe to miss, since a network is read again when it gains a device.
			d := in.Inventory.Device(id)
			if d != nil && d.NetworkID != "" {
				changes.Networks[d.NetworkID] = in.Now
			} else {
				changes.Org = in.Now
			}
		}
	}
}

// apiChangeLabel matches the label of a change made through the API, which is its method and path.
var apiChangeLabel = regexp.MustCompile(`^[A-Z]+ (?:/api/v\d+)?/([^?\s]*)`)

// These are the only places where a change is known to leave every network's
// configuration alone. A page's name is prose, so one that is spelled otherwise
// has every network read again, but hides no change.
var (
	orgOnlyPages = []string{"administrators", "organization settings"}
	// Each path is under /organizations/{id}/, and stands for all that is below it.
	orgOnlyPaths = []string{
		"admins", "alerts/profiles", "assurance/alerts", "brandingPolicies", "camera/roles", "devices/packetCapture",
		"insight/monitoredMediaServers", "loginSecurity", "saml", "samlRoles", "sm", "snmp", "splash",
	}
)

// scope returns what a row can have changed, and the id of the network or device if it is one.
func (r changeRow) scope() (changeScope, string) {
	if r.NetworkID != "" {
		return touchesNetwork, r.NetworkID
	}
	label := apiChangeLabel.FindStringSubmatch(r.Label)
	if label != nil {
		return scopeOfPath(label[1])
	}
	if slices.Contains(orgOnlyPages, strings.ToLower(r.Page)) {
		return touchesOrgOnly, ""
	}
	return touchesAnyNetwork, ""
}

func scopeOfPath(path string) (changeScope, string) {
	collection, rest, _ := strings.Cut(path, "/")
	id, below, _ := strings.Cut(rest, "/")
	switch {
	case collection == "networks" && id != "":
		return touchesNetwork, id
	case collection == "devices" && id != "":
		return touchesDevice, id
	case collection == "administered" && id == "identities": // a user's API keys
		return touchesOrgOnly, ""
	case collection == "organizations":
		return scopeWithinOrg(below)
	}
	return touchesAnyNetwork, ""
}

func scopeWithinOrg(path string) (changeScope, string) {
	template, isTemplate := strings.CutPrefix(path, "configTemplates/")
	holdsPath := func(parent string) bool { return strings.HasPrefix(path+"/", parent+"/") }
	switch {
	case isTemplate:
		id, _, _ := strings.Cut(template, "/")
		return touchesNetwork, id
	case path == "networks", path == "configTemplates": // these create one, and touch no other
		return touchesOrgOnly, ""
	case path == "", slices.ContainsFunc(orgOnlyPaths, holdsPath):
		return touchesOrgOnly, ""
	}
	return touchesAnyNetwork, ""
}
