package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

var orgConfigTemplates = register(group.Group{
	Name: "org_config_templates", Priority: group.Configuration, Floor: 15 * time.Minute, Collector: group.Organization,
})

var (
	orgTemplates = group.Gauge[orgLabels](orgConfigTemplates, "meraki_org_config_templates",
		"Configuration templates.")
	orgBoundNetworks = group.Gauge[orgLabels](orgConfigTemplates, "meraki_org_networks_bound_to_template",
		"Selected networks that are bound to a configuration template.")
)

var _ = group.Poll(group.Job{
	Group: orgConfigTemplates, Part: "templates", Scope: group.Org(), ReadOnChange: group.Always,
	Request: group.Request{Operation: "getOrganizationConfigTemplates", Path: "/organizations/{organizationId}/configTemplates"},
	Fills:   group.Fills{orgTemplates.Family: group.About(1)},
}, func(_ group.In, rows []struct{}, out *group.Out) {
	orgTemplates.Add(out, org, wire.Known(len(rows)))
})

var _ = group.Derive(group.Job{
	Group: orgConfigTemplates, Part: "bound", Scope: group.Org(), ReadsNotes: []group.NoteKind{group.NetworksNote.NoteKind},
	Fills: group.Fills{orgBoundNetworks.Family: group.About(1)},
}, func(in group.In, out *group.Out) {
	bound := 0
	for _, n := range in.Inventory.Networks {
		if n.Bound {
			bound++
		}
	}
	orgBoundNetworks.Add(out, org, wire.Known(bound))
})
