package group

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"meraki-collector/internal/series"
	"meraki-collector/internal/wire"
)

// MaxLabelBytes is the longest label value. Mimir and Grafana Cloud refuse or
// cut longer ones, and Meraki's own names are far shorter.
const MaxLabelBytes = 2048

// A Family describes a metric.
type Family struct {
	Name, Help string
	Labels     []string // besides org_id, which every family has
	Group      *Group
	fields     [][]int // where each label is in the label struct
}

// PerPort reports whether the family has a series for each switch port.
func (f *Family) PerPort() bool { return slices.Contains(f.Labels, "port_id") }

// A Metric is a family whose labels are the fields of L.
type Metric[L comparable] struct{ *Family }

// Gauge declares a family of g. L is a struct of strings tagged `label:"name"`,
// which may embed other such structs.
func Gauge[L comparable](g *Group, name, help string) Metric[L] {
	f := &Family{Name: name, Help: help, Group: g}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[L]()) {
		if field.Anonymous {
			continue
		}
		label := field.Tag.Get("label")
		if label == "" || field.Type.Kind() != reflect.String || slices.Contains(f.Labels, label) {
			panic(fmt.Sprintf("%s: field %s is not a string with a label tag of its own", name, field.Name))
		}
		f.Labels, f.fields = append(f.Labels, label), append(f.fields, field.Index)
	}
	g.Families = append(g.Families, f)
	return Metric[L]{f}
}

// Add emits a sample, unless the value is unknown. If the series is already
// there, the first value stands.
func (m Metric[L]) Add(out *Out, labels L, value wire.Num) {
	if !value.Known() || !out.wanted[m.Family] {
		return
	}
	set, ok := out.labelSets[labels]
	if !ok {
		set = out.intern(m.Family, labels)
	}
	key := seriesKey{m.Family, set}
	if _, repeated := out.seen[key]; repeated {
		out.Repeats++
		return
	}
	out.seen[key] = struct{}{}
	out.Samples = append(out.Samples, series.Sample{Name: m.Name, Labels: out.packed[set], Value: value.Float()})
}

// Info emits a 1: a series that exists for its labels.
func (m Metric[L]) Info(out *Out, labels L) { m.Add(out, labels, wire.Known(1)) }

// AddCounts emits a tally. The order is fixed, so that it compresses and compares well.
func (m Metric[L]) AddCounts(out *Out, counts map[L]int) {
	first := len(out.Samples)
	for labels, n := range counts {
		m.Add(out, labels, wire.Known(n))
	}
	slices.SortFunc(out.Samples[first:], func(a, b series.Sample) int {
		return strings.Compare(string(a.Labels), string(b.Labels))
	})
}

// Out collects what one target yields.
type Out struct {
	Samples []series.Sample
	Note    *StoredNote
	Repeats int   // samples left out because their series was already there
	Err     error // the target's answer is unusable

	orgID     string
	wanted    map[*Family]bool
	labelSets map[any]int           // by label struct
	indexes   map[series.Labels]int // two structs can pack alike, once invalid UTF-8 is replaced
	packed    []series.Labels
	seen      map[seriesKey]struct{}
}

type seriesKey struct {
	family *Family
	set    int
}

// NewOut returns an Out that keeps samples of the wanted families only.
func NewOut(orgID string, wanted map[*Family]bool) *Out {
	return &Out{
		orgID: orgID, wanted: wanted,
		labelSets: map[any]int{}, indexes: map[series.Labels]int{}, seen: map[seriesKey]struct{}{},
	}
}

// Reset readies o for the next target. It reuses the memory of Samples.
func (o *Out) Reset() {
	o.Samples, o.packed, o.Note, o.Repeats, o.Err = o.Samples[:0], o.packed[:0], nil, 0, nil
	o.labelSets, o.indexes, o.seen = emptied(o.labelSets), emptied(o.indexes), emptied(o.seen)
}

// emptied avoids clearing a large map for each of thousands of small targets.
func emptied[K comparable, V any](m map[K]V) map[K]V {
	if len(m) > 64 {
		return make(map[K]V)
	}
	clear(m)
	return m
}

func (o *Out) intern(f *Family, labelStruct any) int {
	fields := reflect.ValueOf(labelStruct)
	labels := append(make([]series.Label, 0, 16), series.Label{Name: "org_id", Value: o.orgID})
	for i, name := range f.Labels {
		value := fields.FieldByIndex(f.fields[i]).String()
		if len(value) > MaxLabelBytes {
			o.Err = fmt.Errorf("label %s of %s is %d bytes long; the limit is %d", name, f.Name, len(value), MaxLabelBytes)
		}
		labels = append(labels, series.Label{Name: name, Value: value})
	}
	packed := series.NewLabels(labels...)
	set, ok := o.indexes[packed]
	if !ok {
		set = len(o.packed)
		o.packed, o.indexes[packed] = append(o.packed, packed), set
	}
	o.labelSets[labelStruct] = set
	return set
}
