package groups

import "time"

const day = 24 * time.Hour

// The API's units of traffic, in bytes.
const (
	kilobit = 125

	// trafficKilobyte is the unit of port and client usage. A port that carried
	// 9,174,964 of them in an hour is reported at 20,878.2 kbit/s, which fits only 1,024.
	trafficKilobyte = 1024

	// Nothing shows whether the API's other kilobytes and megabytes are decimal or binary.
	unconfirmedKilobyte = 1e3
	unconfirmedMegabyte = 1e6
)
