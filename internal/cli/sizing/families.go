package sizing

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/schedule"
	"meraki-collector/internal/telemetry"
)

// A Family is one metric family's part of a Report.
type Family struct {
	Name   string `json:"name"`
	Group  string `json:"group"`
	Series int    `json:"series"`
}

// A census is series by family.
type census schedule.SeriesEstimate

func (c census) total() float64 {
	total := 0.0
	for _, count := range c {
		total += count
	}
	return total
}

// censusOf predicts the series of each selected job, as if none were deferred.
func censusOf(s *schedule.Selection, inv *inventory.Inventory, leftOut []schedule.LeftOut) map[*schedule.SelectedJob]census {
	byJob := map[*schedule.SelectedJob]census{}
	for j, counts := range s.EstimateSeries(inv, group.AllPorts) {
		byJob[j] = census(counts)
		byJob[j].removeSurplusDevices(leftOut)
	}
	return byJob
}

// fitToBudget returns the fit that a collector would make if every estimate were right.
func fitToBudget(s *schedule.Selection, inv *inventory.Inventory) (fit *schedule.SeriesBudget, leftOut []schedule.LeftOut) {
	fit = &schedule.SeriesBudget{}
	limits := s.Config.Cardinality
	if limits.MaxSeries == 0 {
		return fit, nil
	}
	var claims []schedule.PartSize
	for _, p := range telemetry.BudgetParts(s, inv) {
		claims = append(claims, schedule.PartSize{BudgetPart: p, Unanswered: p.Estimate})
	}
	for {
		verdict := fit.Revise(claims, limits, time.Time{}, false, true)
		if !verdict.Changed {
			return fit, verdict.LeftOut
		}
	}
}

// removeSurplusDevices allows for the one family that the series budget keeps in part.
func (c census) removeSurplusDevices(leftOut []schedule.LeftOut) {
	for f := range c {
		if f.Name == group.DeviceUp && len(leftOut) > 0 && leftOut[0].Family == f.Name {
			c[f] -= float64(leftOut[0].Series)
		}
	}
}

// add includes another census, scaled to a total.
func (c census) add(other census, total float64) {
	unscaled := other.total()
	for f, count := range other {
		if count > 0 {
			c[f] += count * total / unscaled
		}
	}
}

// largestFirst lists the families that have series.
func (c census) largestFirst() []Family {
	var families []Family
	for f, count := range c {
		if series := int(math.Round(count)); series > 0 {
			families = append(families, Family{Name: f.Name, Group: f.Group.Name, Series: series})
		}
	}
	slices.SortFunc(families, func(a, b Family) int {
		return cmp.Or(cmp.Compare(b.Series, a.Series), strings.Compare(a.Name, b.Name))
	})
	return families
}
