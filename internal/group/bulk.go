package group

import (
	"meraki-collector/internal/series"
	"meraki-collector/internal/wire"
)

// AddAll emits values[i] for metrics[i], all with the same labels. It looks the
// labels up, and checks for a repeat, once for the lot; so the metrics must
// always be emitted together, in the same order.
func AddAll[L comparable](out *Out, labels L, metrics []Metric[L], values []wire.Num) {
	first := metrics[0].Family
	set, ok := out.labelSets[labels]
	if !ok {
		set = out.intern(first, labels)
	}
	key := seriesKey{first, set}
	_, repeated := out.seen[key]
	out.seen[key] = struct{}{}
	for i, m := range metrics {
		switch {
		case !values[i].Known() || !out.wanted[m.Family]:
		case repeated:
			out.Repeats++
		default:
			out.Samples = append(out.Samples, series.Sample{Name: m.Name, Labels: out.packed[set], Value: values[i].Float()})
		}
	}
}
