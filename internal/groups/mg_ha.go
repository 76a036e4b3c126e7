package groups

import (
	"time"

	"meraki-collector/internal/group"
)

// The job of mx_uplink_status feeds this group.
var mgHA = register(group.Group{
	Name: "mg_ha", Priority: group.Performance, Floor: 15 * time.Minute, Collector: group.Device,
})

type mgRoleLabels struct {
	serialLabels
	Role string `label:"role"`
}

var (
	mgHAEnabled = group.Gauge[serialLabels](mgHA, "meraki_mg_ha_enabled",
		"1 if high availability is enabled on the gateway, else 0.")
	mgHARole = group.Gauge[mgRoleLabels](mgHA, "meraki_mg_ha_role",
		"Always 1; carries the gateway's role, primary or spare.")
)

func emitGatewayHA(in group.In, row uplinkStatusRow, out *group.Out) {
	ha := row.HighAvailability
	mgHAEnabled.Add(out, serial(in.Device), ha.Enabled)
	if ha.Role == "primary" || ha.Role == "spare" {
		mgHARole.Info(out, mgRoleLabels{serial(in.Device), ha.Role})
	}
}
