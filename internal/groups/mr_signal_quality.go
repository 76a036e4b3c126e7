package groups

import (
	"net/url"
	"slices"
	"time"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/wire"
)

var mrSignalQuality = register(group.Group{
	Name: "mr_signal_quality", Priority: group.Configuration, Floor: time.Hour, Collector: group.Device,
	When: func(c *config.Config) bool { return c.Collectors.APSignalQuality },
})

var (
	mrSignalRSSI = group.Gauge[deviceLabels](mrSignalQuality, "meraki_mr_signal_rssi_dbm",
		"Mean signal strength of the access point's clients over the latest hour with readings, in dBm.")
	mrSignalSNR = group.Gauge[deviceLabels](mrSignalQuality, "meraki_mr_signal_snr_db",
		"Mean signal-to-noise ratio of the access point's clients over the latest hour with readings, in dB.")
)

type mrSignalRow struct {
	EndTs     wire.Time
	RSSI, SNR wire.Num
}

func mrSignalWanted(in group.In) bool {
	tags := in.Config.Collectors.APSignalQualityTags
	return len(tags) == 0 || slices.ContainsFunc(in.Device.Tags, func(tag string) bool { return slices.Contains(tags, tag) })
}

var _ = group.Poll(group.Job{
	Group: mrSignalQuality, Scope: wirelessAPs.Where(mrSignalWanted).Reachable(),
	Request: group.Request{
		Operation: "getNetworkWirelessSignalQualityHistory",
		Path:      "/networks/{networkId}/wireless/signalQualityHistory",
		// Two buckets, since the newest is often still empty.
		Query:  url.Values{"timespan": {"7200"}, "resolution": {"3600"}, "autoResolution": {"false"}},
		Params: func(in group.In) url.Values { return url.Values{"deviceSerial": {in.Device.Serial}} },
	},
	Series: group.About(2),
}, func(in group.In, rows []mrSignalRow, out *group.Out) {
	complete := slices.DeleteFunc(slices.Clone(rows), func(r mrSignalRow) bool { return !r.RSSI.Known() || !r.SNR.Known() })
	row := wire.Newest(complete, func(r mrSignalRow) wire.Time { return r.EndTs })
	mrSignalRSSI.Add(out, device(in.Device), row.RSSI)
	mrSignalSNR.Add(out, device(in.Device), row.SNR)
})
