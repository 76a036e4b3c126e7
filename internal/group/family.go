package group

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"meraki-collector/internal/ledger/series"
	"meraki-collector/internal/meraki/wire"
)

// A Family describes a metric.
type Family struct {
	Name, Help string
	Labels     []string // besides org_id, which every family has
	Group      *Group

	Omissions []Omission // what the lean set leaves out of it

	fields    []labelField // sorted by name
	portField []int        // where port_id is in the label struct; nil if it has none
	everyPort bool
}

type labelField struct {
	name     string
	position int // among the strings of the label struct; orgIDPosition for org_id
}

const orgIDPosition = -1

// A Metric is a family whose labels are the fields of L.
type Metric[L comparable] struct{ *Family }

// Gauge declares a family of g. L is a struct of strings tagged `label:"name"`,
// which may embed other such structs.
func Gauge[L comparable](g *Group, name, help string) Metric[L] {
	f := &Family{Name: name, Help: help, Group: g, fields: []labelField{{"org_id", orgIDPosition}}}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[L]()) {
		if field.Anonymous && field.Type.Kind() == reflect.Struct {
			continue
		}
		label := field.Tag.Get("label")
		if label == "" || field.Type.Kind() != reflect.String || slices.Contains(f.Labels, label) {
			panic(fmt.Sprintf("%s: field %s is not a string with a label tag of its own", name, field.Name))
		}
		position := len(f.Labels)
		f.Labels = append(f.Labels, label)
		f.fields = append(f.fields, labelField{label, position})
		if label == "port_id" {
			f.portField = field.Index
		}
	}
	if reflect.TypeFor[L]().Size() != uintptr(len(f.Labels))*reflect.TypeFor[string]().Size() {
		panic(name + ": its label struct holds something besides labels")
	}
	slices.SortFunc(f.fields, func(a, b labelField) int { return strings.Compare(a.name, b.name) })
	g.Families = append(g.Families, f)
	return Metric[L]{f}
}

// Add emits a sample, unless the value is unknown. If the series is already
// there, the first value stands.
func (m Metric[L]) Add(out *Out, labels L, value wire.Num) {
	if !value.Known() || !m.wanted(out, labels) {
		return
	}
	set, fresh := m.addSeries(out, labels)
	if fresh {
		out.Samples = append(out.Samples, series.Sample{Name: m.Name, Labels: set, Value: value.Float()})
	}
}

// wanted reports whether the family is wanted and, if the series is about a port, whether that is.
func (m Metric[L]) wanted(out *Out, labels L) bool {
	ports := out.wanted[m.Family]
	if !ports.Narrowed() {
		return ports == AllPorts
	}
	return out.Ports.Within(ports, reflect.ValueOf(labels).FieldByIndex(m.portField).String())
}

// AddAll emits values[i] for metrics[i], all with the same labels. It looks the
// labels up, and checks for a repeat, once for the lot; so the metrics must
// always be emitted together, in the same order.
func AddAll[L comparable](out *Out, labels L, metrics []Metric[L], values []wire.Num) {
	var set series.Labels
	for i, m := range metrics {
		if !values[i].Known() || !m.wanted(out, labels) {
			continue
		}
		if set == "" {
			var fresh bool
			set, fresh = metrics[0].addSeries(out, labels)
			if !fresh {
				return
			}
		}
		out.Samples = append(out.Samples, series.Sample{Name: m.Name, Labels: set, Value: values[i].Float()})
	}
}

// addSeries packs the labels, and reports whether the series is new to the target.
func (m Metric[L]) addSeries(out *Out, labels L) (series.Labels, bool) {
	if len(out.Samples) >= out.MaxSeries {
		out.Err = ErrTooManySeries
		return "", false
	}
	set := labelSetOf(out, m.Family, labels)
	if slices.Contains(set.families, m.Family) {
		out.Duplicates++
		return set.labels, false
	}
	set.families = append(set.families, m.Family)
	return set.labels, true
}

// Info emits a 1: a series that exists for its labels.
func (m Metric[L]) Info(out *Out, labels L) { m.Add(out, labels, wire.Known(1)) }

// AddCounts emits a series for each count.
func (m Metric[L]) AddCounts(out *Out, counts map[L]int) {
	m.AddScaledCounts(out, counts, func(n wire.Num) wire.Num { return n })
}

// AddScaledCounts is AddCounts, scaled as by Period.PerSpan. The order is fixed, so that it compresses and compares well.
func (m Metric[L]) AddScaledCounts(out *Out, counts map[L]int, scale func(wire.Num) wire.Num) {
	first := len(out.Samples)
	for labels, n := range counts {
		m.Add(out, labels, scale(wire.Known(n)))
	}
	slices.SortFunc(out.Samples[first:], func(a, b series.Sample) int {
		return strings.Compare(string(a.Labels), string(b.Labels))
	})
}
