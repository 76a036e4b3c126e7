package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
)

var mvOnboarding = register(group.Group{
	Name: "mv_onboarding", Priority: group.Configuration, Floor: 15 * time.Minute, Collector: group.Device,
})

type mvOnboardingLabels struct {
	serialLabels
	Status string `label:"status"`
}

var mvOnboardingStatus = group.Gauge[mvOnboardingLabels](mvOnboarding, "meraki_mv_onboarding_status",
	"Always 1; carries the camera's onboarding status, as Meraki words it.")

type mvOnboardingRow struct {
	serialRef
	Status string
}

var _ = group.PollShared(group.Job{
	Group: mvOnboarding, Scope: group.Devices(inventory.Camera),
	Request: group.Request{
		Operation: "getOrganizationCameraOnboardingStatuses",
		Path:      "/organizations/{organizationId}/camera/onboarding/statuses",
	},
	Series: group.About(1),
}, mvOnboardingRow.owner, func(in group.In, rows []mvOnboardingRow, out *group.Out) {
	mvOnboardingStatus.Add(out, mvOnboardingLabels{serial(in.Device), rows[0].Status}, oneIfSet(rows[0].Status))
})
