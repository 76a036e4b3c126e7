package groups

import (
	"regexp"
	"slices"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

var mxPerformance = register(group.Group{
	Name: "mx_performance", Priority: group.Performance, Floor: 30 * time.Minute, Collector: group.Device,
})

var mxScore = group.Gauge[deviceLabels](mxPerformance, "meraki_mx_performance_score",
	"Utilization of the appliance over 30 minutes, 0-100."+stretchedMean)

type mxPerformanceRow struct{ PerfScore wire.Num }

// mxUnscoredModel matches teleworker gateways and virtual appliances. Any other
// model is asked, and one that has no score says so.
var mxUnscoredModel = regexp.MustCompile(`(?i)^(Z\d|vMX)`)

// hasPerformanceScore is false for a model that has no score, and for a warm spare.
func hasPerformanceScore(in group.In) bool {
	if mxUnscoredModel.MatchString(in.Device.Model) {
		return false
	}
	if in.Notes == nil {
		// Sizing has no notes, and assumes that a network's second appliance is its spare.
		isAppliance := func(d *inventory.Device) bool { return d.Product == inventory.Appliance }
		first := slices.IndexFunc(in.Network.Devices, isAppliance)
		return in.Network.Devices[first] == in.Device
	}
	uplinks, _ := mxUplinksNote.Get(in, in.Key)
	return !uplinks.Spare
}

var _ = group.Poll(group.Job{
	Group:      mxPerformance,
	Scope:      group.Devices(inventory.Appliance).Reachable().Where(hasPerformanceScore),
	ReadsNotes: []group.NoteKind{mxUplinksNote.NoteKind},
	Request: group.Request{
		Operation:   "getDeviceAppliancePerformance",
		Path:        "/devices/{serial}/appliance/performance",
		Window:      summedWindow(30*time.Minute, 14*day), // the shortest allowed
		AbsentOn400: true,
	},
	Series: group.About(1),
}, func(in group.In, rows []mxPerformanceRow, out *group.Out) {
	mxScore.Add(out, device(in.Device), wire.Only(rows).PerfScore)
})
