package groups

import (
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

// This file holds the part of mx_vpn that says how good a tunnel is.

type mxTunnelLabels struct {
	mxPeerLabels
	Sender   string `label:"sender_uplink"`
	Receiver string `label:"receiver_uplink"`
}

var (
	mxPeerLatency = group.Gauge[mxPeerLabels](mxVPN, "meraki_mx_vpn_stats_avg_latency_seconds",
		"Mean latency to the VPN peer over 15 minutes and all uplink pairs, in seconds."+stretchedMean)
	mxTunnelLoss = group.Gauge[mxTunnelLabels](mxVPN, "meraki_mx_vpn_stats_avg_loss_percent",
		"Mean packet loss to the VPN peer over 15 minutes, 0-100, by uplink pair."+stretchedMean)
	mxTunnelJitter = group.Gauge[mxTunnelLabels](mxVPN, "meraki_mx_vpn_stats_avg_jitter_seconds",
		"Mean jitter to the VPN peer over 15 minutes, in seconds, by uplink pair; that Meraki gives milliseconds is unconfirmed."+stretchedMean)
	mxTunnelMOS = group.Gauge[mxTunnelLabels](mxVPN, "meraki_mx_vpn_stats_avg_mos",
		"Mean opinion score of a call to the VPN peer over 15 minutes, from 1 (bad) to 5, by uplink pair."+stretchedMean)
)

type mxUplinkPair struct{ SenderUplink, ReceiverUplink string }

func (p mxUplinkPair) labels(peer mxPeerLabels) mxTunnelLabels {
	return mxTunnelLabels{peer, p.SenderUplink, p.ReceiverUplink}
}

type mxPeerQuality struct {
	NetworkID               string
	LatencySummaries        []struct{ AvgLatencyMs wire.Num }
	LossPercentageSummaries []struct {
		mxUplinkPair
		AvgLossPercentage wire.Num
	}
	JitterSummaries []struct {
		mxUplinkPair
		AvgJitter wire.Num
	}
	MosSummaries []struct {
		mxUplinkPair
		AvgMos wire.Num
	}
}

type mxVPNQualityRow struct {
	networkIDRef
	MerakiVpnPeers []mxPeerQuality
}

var mxTypicalTunnels = group.About(mxTypicalPeers * mxTypicalUplinks)

var _ = group.PollShared(group.Job{
	Group: mxVPN, Part: "latency", Scope: mxPeeredNetworks,
	Request: mxVPNRequest("getOrganizationApplianceVpnStats", "stats", summedWindow(15*time.Minute, 31*day)),
	Rows:    listedNetworks(inventory.Appliance),
	Fills: group.Fills{
		mxPeerLatency.Family:  group.About(mxTypicalPeers),
		mxTunnelLoss.Family:   mxTypicalTunnels,
		mxTunnelJitter.Family: mxTypicalTunnels,
		mxTunnelMOS.Family:    mxTypicalTunnels,
	},
}, mxVPNQualityRow.owner, func(in group.In, rows []mxVPNQualityRow, out *group.Out) {
	for _, p := range rows[0].MerakiVpnPeers {
		if p.NetworkID != "" {
			p.emit(mxPeerLabels{network(in.Network), p.NetworkID}, out)
		}
	}
})

func (p mxPeerQuality) emit(peer mxPeerLabels, out *group.Out) {
	var ms wire.Mean
	for _, s := range p.LatencySummaries {
		ms.Add(s.AvgLatencyMs)
	}
	mxPeerLatency.Add(out, peer, ms.Num().Over(1000))
	for _, s := range p.LossPercentageSummaries {
		mxTunnelLoss.Add(out, s.labels(peer), s.AvgLossPercentage)
	}
	for _, s := range p.JitterSummaries {
		mxTunnelJitter.Add(out, s.labels(peer), s.AvgJitter.Over(1000))
	}
	for _, s := range p.MosSummaries {
		// The scale starts at 1, so a 0 is no measurement.
		mxTunnelMOS.Add(out, s.labels(peer), s.AvgMos.If(s.AvgMos.True()))
	}
}
