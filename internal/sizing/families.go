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

// A census is series by family.
type census map[*group.Family]float64

func (c census) total() float64 {
	total := 0.0
	for _, count := range c {
		total += count
	}
	return total
}

// censusOf predicts the series of each selected job, as if none were deferred.
func censusOf(s *schedule.Selection, inv *inventory.Inventory) map[*schedule.Job]census {
	view := &group.View{Config: s.Config, Inventory: inv}
	limits := s.Config.Cardinality
	byJob := map[*schedule.Job]census{}
	for _, j := range s.Jobs {
		counts := schedule.EstimateSeries(j, view, func(f *group.Family) group.Reach { return s.Families[f] })
		for f, count := range counts {
			if limits.Action == "drop" {
				counts[f] = min(count, float64(limits.MaxSeriesPerFamily))
			}
		}
		byJob[j] = counts
	}
	return byJob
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
