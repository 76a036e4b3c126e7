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
	disabled := m.cfg.Cardinality.DisabledMetrics
	var counted []series.Sample
	for _, family := range families {
		if slices.Contains(disabled, family.GetName()) {
			continue
		}
		if family.GetType() == dto.MetricType_GAUGE {
			gauges = appendSamples(gauges, family)
		} else {
			counted = appendSamples(counted, family)
		}
	}
	totals := slices.DeleteFunc(*running, func(s series.Sample) bool { return slices.Contains(disabled, FamilyOf(s.Name)) })
	*running = m.addGains(totals, counted)
	return gauges, err
}

// addGains adds to the totals what each counter has gained since it was last gathered.
func (m *Metrics) addGains(totals, counted []series.Sample) []series.Sample {
	positions := make(map[series.ID]int, len(totals))
	for i, s := range totals {
		positions[s.ID()] = i
	}
	for _, s := range counted {
		gain := max(0, s.Value-m.gathered[s.ID()]) // a clock that steps back gives negative durations
		m.gathered[s.ID()] = s.Value
		if i, known := positions[s.ID()]; known {
			totals[i].Value += gain
		} else {
			totals = append(totals, series.Sample{Name: s.Name, Labels: s.Labels, Value: gain})
		}
	}
	if len(totals) > len(positions) {
		slices.SortStableFunc(totals, func(a, b series.Sample) int {
			return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(string(a.Labels), string(b.Labels)))
		})
	}
	return totals
}

// appendSamples appends a family's series as a scrape would show them.
func appendSamples(samples []series.Sample, family *dto.MetricFamily) []series.Sample {
	for _, metric := range family.Metric {
		add := func(suffix, le string, value float64) {
			samples = append(samples, series.Sample{Name: family.GetName() + suffix, Labels: labelsOf(metric, le), Value: value})
		}
		switch family.GetType() {
		case dto.MetricType_COUNTER:
			add("", "", metric.Counter.GetValue())
		case dto.MetricType_HISTOGRAM:
			h := metric.Histogram
			for _, b := range h.Bucket {
				add("_bucket", bound(b.GetUpperBound()), float64(b.GetCumulativeCount()))
			}
			add("_bucket", "+Inf", float64(h.GetSampleCount()))
			add("_count", "", float64(h.GetSampleCount()))
			add("_sum", "", h.GetSampleSum())
		default:
			add("", "", metric.Gauge.GetValue())
		}
	}
	return samples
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
