package groups

import (
	"slices"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

var mrSSIDStatus = register(group.Group{
	Name: "mr_ssid_status", Priority: group.Health, Floor: 5 * time.Minute, Collector: group.Device,
})

type mrRadioLabels struct {
	deviceLabels
	Band  string `label:"band"`
	Index string `label:"radio_index"`
}

var (
	mrRadioBroadcasting = group.Gauge[mrRadioLabels](mrSSIDStatus, "meraki_mr_radio_broadcasting",
		"1 if the radio is broadcasting any SSID, else 0.")
	mrRadioChannel = group.Gauge[mrRadioLabels](mrSSIDStatus, "meraki_mr_radio_channel",
		"Channel that the radio is on.")
	mrRadioWidth = group.Gauge[mrRadioLabels](mrSSIDStatus, "meraki_mr_radio_channel_width_mhz",
		"Width of the radio's channel, in MHz.")
	mrRadioPower = group.Gauge[mrRadioLabels](mrSSIDStatus, "meraki_mr_radio_power_dbm",
		"Transmit power of the radio, in dBm.")
)

type mrSSIDStatusRow struct {
	serialRef
	BasicServiceSets []struct{ Radio mrRadio }
}

type mrRadio struct {
	Band, Index                                  string
	IsBroadcasting, Channel, ChannelWidth, Power wire.Num
}

// radios merges the service sets, which repeat a radio for each SSID on it.
func (r mrSSIDStatusRow) radios() []mrRadio {
	var radios []mrRadio
	for _, set := range r.BasicServiceSets {
		next := set.Radio
		i := slices.IndexFunc(radios, func(seen mrRadio) bool { return seen.Band == next.Band && seen.Index == next.Index })
		if i < 0 {
			radios = append(radios, next)
			continue
		}
		radio := &radios[i]
		radio.IsBroadcasting = radio.IsBroadcasting.Max(next.IsBroadcasting)
		radio.Channel = next.Channel.Or(radio.Channel)
		radio.ChannelWidth = next.ChannelWidth.Or(radio.ChannelWidth)
		radio.Power = next.Power.Or(radio.Power)
	}
	return radios
}

// Access points that are down are left out, because the listing shows them as they last were, still broadcasting.
var _ = group.PollShared(group.Job{
	Group: mrSSIDStatus, Scope: accessPoints.Reachable(),
	Request: group.Request{
		Operation: "getOrganizationWirelessSsidsStatusesByDevice",
		Path:      "/organizations/{organizationId}/wireless/ssids/statuses/byDevice",
		PerPage:   500,
	},
	Rows: group.Listed(inventory.Wireless), Series: func(in group.In) float64 { return 4 * estimatedBands(in.Device) },
}, mrSSIDStatusRow.owner, func(in group.In, rows []mrSSIDStatusRow, out *group.Out) {
	for _, radio := range rows[0].radios() {
		labels := mrRadioLabels{device(in.Device), radio.Band, radio.Index}
		mrRadioBroadcasting.Add(out, labels, radio.IsBroadcasting)
		mrRadioChannel.Add(out, labels, radio.Channel)
		mrRadioWidth.Add(out, labels, radio.ChannelWidth)
		mrRadioPower.Add(out, labels, radio.Power)
	}
})
