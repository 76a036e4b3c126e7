package groups

import (
	"regexp"
	"slices"
	"strings"

	"meraki-collector/internal/group"
)

// A changeReach is whose configuration a row of the change log can have changed.
type changeReach int

const (
	reachesAnyNetwork changeReach = iota
	reachesOrgOnly
	reachesNetwork // or template
	reachesDevice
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
		reach, id := row.reach()
		switch reach {
		case reachesAnyNetwork:
			changes.AnyNetwork = in.Now
			changes.Org = in.Now
		case reachesOrgOnly:
			changes.Org = in.Now
		case reachesNetwork:
			if isNetwork[id] {
				changes.Networks[id] = in.Now
			} else { // an id that is no network's is taken to be a template's
				changes.Templates = in.Now
				changes.Org = in.Now
			}
		case reachesDevice:
			// Any other device is filtered out, or new. A network is read again when it gains one.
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
// costs a sweep but hides no change.
var (
	orgOnlyPages = []string{"administrators", "organization settings"}
	// Each is under /organizations/{id}/, and stands for all that is below it.
	orgOnlyPaths = []string{
		"admins", "alerts/profiles", "assurance/alerts", "brandingPolicies", "camera/roles", "devices/packetCapture",
		"insight/monitoredMediaServers", "loginSecurity", "saml", "samlRoles", "sm", "snmp", "splash",
	}
)

// reach returns what a row can have changed, and the id of the network or device if it is one.
func (r changeRow) reach() (changeReach, string) {
	if r.NetworkID != "" {
		return reachesNetwork, r.NetworkID
	}
	label := apiChangeLabel.FindStringSubmatch(r.Label)
	if label != nil {
		return reachOfPath(label[1])
	}
	if slices.Contains(orgOnlyPages, strings.ToLower(r.Page)) {
		return reachesOrgOnly, ""
	}
	return reachesAnyNetwork, ""
}

func reachOfPath(path string) (changeReach, string) {
	collection, rest, _ := strings.Cut(path, "/")
	id, below, _ := strings.Cut(rest, "/")
	switch {
	case collection == "networks" && id != "":
		return reachesNetwork, id
	case collection == "devices" && id != "":
		return reachesDevice, id
	case collection == "administered" && id == "identities": // a user's API keys
		return reachesOrgOnly, ""
	case collection == "organizations":
		return reachWithinOrg(below)
	}
	return reachesAnyNetwork, ""
}

func reachWithinOrg(path string) (changeReach, string) {
	template, isTemplate := strings.CutPrefix(path, "configTemplates/")
	holdsPath := func(parent string) bool { return strings.HasPrefix(path+"/", parent+"/") }
	switch {
	case isTemplate:
		id, _, _ := strings.Cut(template, "/")
		return reachesNetwork, id
	case path == "networks", path == "configTemplates": // these create one, and touch no other
		return reachesOrgOnly, ""
	case path == "", slices.ContainsFunc(orgOnlyPaths, holdsPath):
		return reachesOrgOnly, ""
	}
	return reachesAnyNetwork, ""
}
