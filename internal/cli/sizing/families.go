package sizing

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/schedule"
)

// A Family is one metric family's part of a Report.
type Family struct {
	Name   string `json:"name"`
	Group  string `json:"group"`
	Series int    `json:"series"`
}

// A seriesByFamily is a predicted number of series for each family.
type seriesByFamily schedule.SeriesEstimate

func (s seriesByFamily) total() float64 {
	total := 0.0
	for _, count := range s {
		total += count
	}
	return total
}

// seriesByJob predicts the series of each selected job, as if none were deferred.
func seriesByJob(
	selection *schedule.Selection, inv *inventory.Inventory, leftOut []schedule.LeftOut,
) map[*schedule.SelectedJob]seriesByFamily {
	byJob := map[*schedule.SelectedJob]seriesByFamily{}
	for job, counts := range selection.EstimateSeries(inv, group.AllPorts) {
		byJob[job] = seriesByFamily(counts)
		byJob[job].removeSurplusDevices(leftOut)
	}
	return byJob
}

// removeSurplusDevices takes off what is left out of meraki_device_up, the one family that the series budget keeps in part.
func (s seriesByFamily) removeSurplusDevices(leftOut []schedule.LeftOut) {
	for family := range s {
		if family.Name == group.DeviceUp && len(leftOut) > 0 && leftOut[0].Family == family.Name {
			s[family] -= float64(leftOut[0].Series)
		}
	}
}

// addScaled adds other counts, scaled so that they come to a total.
func (s seriesByFamily) addScaled(other seriesByFamily, total float64) {
	unscaled := other.total()
	for family, count := range other {
		if count > 0 {
			s[family] += count * total / unscaled
		}
	}
}

// largestFirst lists the families that have series.
func (s seriesByFamily) largestFirst() []Family {
	var families []Family
	for family, count := range s {
		if series := int(math.Round(count)); series > 0 {
			families = append(families, Family{Name: family.Name, Group: family.Group.Name, Series: series})
		}
	}
	slices.SortFunc(families, func(a, b Family) int {
		return cmp.Or(cmp.Compare(b.Series, a.Series), strings.Compare(a.Name, b.Name))
	})
	return families
}
