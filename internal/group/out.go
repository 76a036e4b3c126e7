package group

import (
	"fmt"
	"reflect"

	"meraki-collector/internal/series"
)

// MaxLabelBytes is the longest label value. Mimir and Grafana Cloud refuse or
// cut longer ones, and Meraki's own names are far shorter.
const MaxLabelBytes = 2048

// Out collects what one target yields.
type Out struct {
	Samples []series.Sample
	Note    *StoredNote
	Repeats int   // series emitted twice, whose later values were left out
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
