package telemetry

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	dto "github.com/prometheus/client_model/go"

	"meraki-collector/internal/ledger/series"
)

// Gather returns the gauges, and adds to the running totals what counters and
// histograms have gained since it was last called.
func (m *Metrics) Gather(running *[]series.Sample) (gauges []series.Sample, err error) {
	families, err := m.registry.Gather()
	totals := *running
	at := make(map[series.ID]int, len(totals))
	for i, s := range totals {
		at[s.ID()] = i
	}
	add := func(name string, labels series.Labels, v float64) {
		id := series.ID{Name: name, Labels: labels}
		v, m.gathered[id] = max(0, v-m.gathered[id]), v // a clock that steps back gives negative durations
		if i, ok := at[id]; ok {
			totals[i].Value += v
		} else {
			totals = append(totals, series.Sample{Name: name, Labels: labels, Value: v})
		}
	}
	for _, family := range families {
		name := family.GetName()
		if slices.Contains(m.cfg.Cardinality.DisabledMetrics, name) {
			continue
		}
		for _, metric := range family.Metric {
			labels := labelsOf(metric, "")
			switch family.GetType() {
			case dto.MetricType_COUNTER:
				add(name, labels, metric.Counter.GetValue())
			case dto.MetricType_HISTOGRAM:
				h := metric.Histogram
				for _, b := range h.Bucket {
					add(name+"_bucket", labelsOf(metric, bound(b.GetUpperBound())), float64(b.GetCumulativeCount()))
				}
				add(name+"_bucket", labelsOf(metric, "+Inf"), float64(h.GetSampleCount()))
				add(name+"_count", labels, float64(h.GetSampleCount()))
				add(name+"_sum", labels, h.GetSampleSum())
			default:
				gauges = append(gauges, series.Sample{Name: name, Labels: labels, Value: metric.Gauge.GetValue()})
			}
		}
	}
	totals = slices.DeleteFunc(totals, func(s series.Sample) bool {
		return slices.Contains(m.cfg.Cardinality.DisabledMetrics, FamilyOf(s.Name))
	})
	if len(totals) != len(at) {
		slices.SortStableFunc(totals, func(a, b series.Sample) int {
			return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(string(a.Labels), string(b.Labels)))
		})
	}
	*running = totals
	return gauges, err
}

// FamilyOf returns the family of a series name: the same, but for the collector's own histograms.
func FamilyOf(name string) string {
	if !strings.HasPrefix(name, prefix) {
		return name
	}
	for _, suffix := range []string{"_bucket", "_count", "_sum"} {
		if family, ok := strings.CutSuffix(name, "_seconds"+suffix); ok {
			return family + "_seconds"
		}
	}
	return name
}

// WithoutDurations drops the totals of the one histogram whose buckets are a
// setting. Counts under other bounds cannot be carried on.
func WithoutDurations(totals []series.Sample) []series.Sample {
	return slices.DeleteFunc(totals, func(s series.Sample) bool { return strings.HasPrefix(s.Name, collectorSeconds) })
}

// bound spells a bucket's bound as Prometheus 3 stores a scraped one: "1.0", not "1".
func bound(v float64) string {
	text := strconv.FormatFloat(v, 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

func labelsOf(metric *dto.Metric, le string) series.Labels {
	labels := []series.Label{{Name: "le", Value: le}}
	for _, pair := range metric.Label {
		labels = append(labels, series.Label{Name: pair.GetName(), Value: pair.GetValue()})
	}
	return series.NewLabels(labels...)
}
