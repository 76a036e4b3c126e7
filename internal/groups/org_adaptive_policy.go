package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

var orgAdaptivePolicy = register(group.Group{
	Name: "org_adaptive_policy", Priority: group.Configuration, Floor: 15 * time.Minute, Collector: group.Organization,
})

var (
	orgPolicyGroups = group.Gauge[orgLabels](orgAdaptivePolicy, "meraki_org_adaptive_policy_groups",
		"Adaptive policy groups.")
	orgPolicyACLs = group.Gauge[orgLabels](orgAdaptivePolicy, "meraki_org_adaptive_policy_acls",
		"Custom adaptive policy ACLs.")
	orgPolicies = group.Gauge[orgLabels](orgAdaptivePolicy, "meraki_org_adaptive_policy_policies",
		"Adaptive policies between groups.")
)

type orgAdaptivePolicyRow struct {
	Counts struct{ Groups, CustomACLs, Policies wire.Num }
}

var _ = group.Poll(group.Job{
	Group: orgAdaptivePolicy, Scope: group.Org(), ReadOnChange: group.Always,
	Request: group.Request{
		Operation:   "getOrganizationAdaptivePolicyOverview",
		Path:        "/organizations/{organizationId}/adaptivePolicy/overview",
		AbsentOn400: true,
	},
	Series: group.About(3),
}, func(_ group.In, rows []orgAdaptivePolicyRow, out *group.Out) {
	counts := wire.Only(rows).Counts
	orgPolicyGroups.Add(out, org, counts.Groups)
	orgPolicyACLs.Add(out, org, counts.CustomACLs)
	orgPolicies.Add(out, org, counts.Policies)
})
