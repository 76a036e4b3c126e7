package groups

import (
	"time"

	"meraki-collector/internal/group"
)

// The mode comes with the response of mr_ethernet_status, and costs no call of its own.
var mrPowerMode = register(group.Group{
	Name: "mr_power_mode", Priority: group.Performance, Floor: 15 * time.Minute, Collector: group.Device,
})

var mrCurrentPowerMode = group.Gauge[mrModeLabels](mrPowerMode, "meraki_mr_power_mode",
	"Always 1; carries the access point's current power mode, such as full power or low power.")

// longPowerMode spells a mode as Meraki's power mode history does.
func longPowerMode(mode string) string {
	if mode == "full" || mode == "low" {
		return mode + " power"
	}
	return mode
}
