package schedule

import "meraki-collector/internal/group"

// EstimateSeries predicts a job's series of each family that it is to fill, from the inventory alone.
func EstimateSeries(j *Job, v *group.View, reach func(*group.Family) group.Reach) map[*group.Family]float64 {
	if len(j.Wanted) == 0 {
		return nil
	}
	unnoted := &group.View{Config: v.Config, Inventory: v.Inventory}
	targets, each := j.Scope.Assume(unnoted)
	counts := make(map[*group.Family]float64, len(j.Wanted))
	for f, estimate := range j.Wanted {
		in := group.In{View: unnoted, Reach: reach(f)}
		count := 0.0
		for _, in.Target = range targets {
			count += estimate(in)
		}
		counts[f] = each * count
	}
	return counts
}
