package inventory

import (
	"strconv"
	"strings"
)

// DeviceWithMAC returns the selected device with a MAC address, or nil. The address
// may have colons or none, and be in either case.
func (inv *Inventory) DeviceWithMAC(mac string) *Device { return inv.byMAC[macNumber(mac)] }

// macNumber returns 0 for text that is no MAC address.
func macNumber(mac string) uint64 {
	const digitsInMAC = 12
	digits := strings.ReplaceAll(mac, ":", "")
	if len(digits) != digitsInMAC {
		return 0
	}
	number, _ := strconv.ParseUint(digits, 16, 64) // 0 if they are not hexadecimal
	return number
}
