package samconfig

import (
	"cmp"
	"errors"
	"fmt"
)

// An Organization is one that the file has a stack for, or says why it has none.
type Organization struct {
	ID         string
	Name       string
	MemoryMB   int
	WhyLeftOut string // "" if it gets a stack
}

// Options are what the file needs besides the settings.
type Options struct {
	Region    string     // "" leaves it to SAM
	All       bool       // the file is for every organization that the key sees
	StackName string     // "" names each stack after its organization
	Extra     Parameters // of those in StackOnly
}

// sharedTable is the stack of infra/fleet.yaml, which `make deploy-fleet` knows by its environment's name.
var sharedTable = Stack{Environment: "fleet", Name: "meraki-collector-fleet", Comment: "The table that egress groups share"}

// File returns the samconfig.toml that deploys the settings for some organizations.
func (t Translation) File(organizations []Organization, options Options) (File, error) {
	if t.Parameters["RemoteWriteUrl"] == "" && t.Parameters["OtlpEndpoint"] == "" {
		return File{}, errors.New("the template needs a receiver: set MERAKI_EXPORTER_REMOTE_WRITE__URL or MERAKI_EXPORTER_OTLP__ENDPOINT")
	}
	file := File{Region: options.Region}
	if t.NeedsSharedTable() {
		file.Stacks = append(file.Stacks, sharedTable)
	}
	for _, org := range organizations {
		title := fmt.Sprintf("%s (%s)", org.ID, org.Name)
		if org.WhyLeftOut != "" {
			file.LeftOut = append(file.LeftOut, "Left out: "+title+": "+org.WhyLeftOut)
			continue
		}
		parameters, err := t.For(org.ID, org.MemoryMB, options.Extra)
		if err != nil {
			return File{}, err
		}
		file.Stacks = append(file.Stacks, Stack{
			Environment: options.environment(org.ID),
			Name:        cmp.Or(options.StackName, "meraki-collector-"+org.ID),
			Comment:     title,
			Parameters:  parameters,
		})
	}
	return file, nil
}

// NeedsSharedTable reports whether the settings name an egress group, whose members keep their state in one table.
func (t Translation) NeedsSharedTable() bool { return t.Parameters["EgressGroup"] != "" }

// environment is "default" in a file for one organization, so that a plain `sam deploy` finds it.
func (o Options) environment(orgID string) string {
	if o.All {
		return "org-" + orgID
	}
	return "default"
}
