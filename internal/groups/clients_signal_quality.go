package groups

import (
	"cmp"
	"net/url"
	"slices"
	"time"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
)

var clientsSignalQuality = register(group.Group{
	Name: "clients_signal_quality", Priority: group.Configuration, Floor: 10 * time.Minute, Collector: group.Clients,
	When: func(c *config.Config) bool { return c.Clients.Enabled && c.Clients.SignalQuality },
})

var (
	clientRSSI = group.Gauge[clientLabels](clientsSignalQuality, "meraki_wireless_client_rssi",
		"The client's mean signal strength over 5 minutes, in dBm."+stretchedMean)
	clientSNR = group.Gauge[clientLabels](clientsSignalQuality, "meraki_wireless_client_snr",
		"The client's mean signal-to-noise ratio over 5 minutes, in dB."+stretchedMean)
)

// clientsToMeasure picks the wireless clients whose signal is polled. If they
// are too many, those online come first.
func clientsToMeasure(settings config.Clients, rows []clientRow) []string {
	if !settings.SignalQuality {
		return nil
	}
	var online, gone []string
	for _, row := range rows {
		switch {
		case !row.wireless():
		case row.Status == "Online":
			online = append(online, row.ID)
		default:
			gone = append(gone, row.ID)
		}
	}
	ids := slices.Concat(online, gone)
	return ids[:min(len(ids), cmp.Or(settings.SignalQualityMaxClients, len(ids)))]
}

func estimatedMeasuredClients(in group.In) float64 {
	wireless := clientsPerAP * float64(in.Network.Count(inventory.Wireless)) * estimatedKeptShare(in)
	return min(wireless, cmp.Or(float64(in.Config.Clients.SignalQualityMaxClients), wireless))
}

var _ = group.Poll(group.Job{
	Group: clientsSignalQuality, ReadsNotes: []group.NoteKind{clientRosterNote.NoteKind},
	Scope: group.Networks(inventory.Wireless).EstimatedItems(estimatedMeasuredClients, func(in group.In) []string {
		roster, _ := clientRosterNote.Fresh(in, in.Key)
		return roster.Wireless
	}),
	Request: group.Request{
		Operation: "getNetworkWirelessSignalQualityHistory",
		Path:      "/networks/{networkId}/wireless/signalQualityHistory",
		Window:    wirelessHistoryWindow(5 * time.Minute),
		Params:    func(in group.In) url.Values { return url.Values{"clientId": {in.Item}} },
	},
	Series: group.About(2),
}, func(in group.In, buckets []signalBucket, out *group.Out) {
	labels := clientLabels{network(in.Network), in.Item}
	readings := group.NewReadings(in, buckets, out)
	clientRSSI.Add(out, labels, readings.Mean(signalBucket.rssi))
	clientSNR.Add(out, labels, readings.Mean(signalBucket.snr))
})
