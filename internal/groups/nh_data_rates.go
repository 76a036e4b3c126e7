package groups

import (
	"net/url"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/wire"
)

var nhDataRates = register(group.Group{
	Name: "nh_data_rates", Priority: group.Performance, Floor: 5 * time.Minute, Collector: group.NetworkHealth,
})

var (
	nhDownloadRate = group.Gauge[networkLabels](nhDataRates, "meraki_network_wireless_download_bytes_per_second",
		"Mean link rate towards wireless clients over 5 minutes, in bytes a second; not their traffic.")
	nhUploadRate = group.Gauge[networkLabels](nhDataRates, "meraki_network_wireless_upload_bytes_per_second",
		"Mean link rate from wireless clients over 5 minutes, in bytes a second; not their traffic.")
)

type nhDataRateRow struct {
	EndTs                    wire.Time
	DownloadKbps, UploadKbps wire.Num
}

var _ = group.Poll(group.Job{
	Group: nhDataRates, Scope: wirelessSites,
	Request: group.Request{
		Operation:   "getNetworkWirelessDataRateHistory",
		Path:        "/networks/{networkId}/wireless/dataRateHistory",
		Query:       url.Values{"timespan": {"300"}, "resolution": {"300"}},
		AbsentOn400: true,
	},
	Series: group.About(2),
}, func(in group.In, rows []nhDataRateRow, out *group.Out) {
	// The specification says kilobytes a second. But its own example, 158,837, would
	// then be a mean above the top rate of a two-stream Wi-Fi 6 client.
	row := wire.Newest(rows, func(r nhDataRateRow) wire.Time { return r.EndTs })
	nhDownloadRate.Add(out, network(in.Network), row.DownloadKbps.Times(kilobit))
	nhUploadRate.Add(out, network(in.Network), row.UploadKbps.Times(kilobit))
})
