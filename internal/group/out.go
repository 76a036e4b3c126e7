package group

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"meraki-collector/internal/series"
)

// MaxLabelBytes is the longest label value. Mimir and Grafana Cloud refuse or
// cut longer ones, and Meraki's own names are far shorter.
const MaxLabelBytes = 2048

// ErrNoRoom means that a target has more series than Out.Room.
var ErrNoRoom = errors.New("the answer gives too many series")

// Out collects what one target yields.
type Out struct {
	Samples []series.Sample
	Note    *StoredNote
	Repeats int   // series emitted twice, whose later values were left out
	Err     error // the target's answer is unusable

	// Unreadable counts the new rows of a log that could not be understood.
	Unreadable int
	// Through is the end of the newest bucket that NewReadings used.
	Through time.Time

	// Room is how many series the target may have. Past it, Err is set and no more are kept.
	Room int
	// Lean says that what follows from other series is left out.
	Lean bool
	// Ports is what is known of the target's ports, for the families that are narrowed to some.
	Ports *Ports

	orgID  string
	wanted map[*Family]Reach
	recent [4]packedLabels // neighbouring samples mostly share their labels
	seen   map[seriesKey]struct{}
}

type packedLabels struct {
	labelStruct any
	set         series.Labels
}

type seriesKey struct {
	family *Family
	set    series.Labels
}

// NewOut returns an Out that keeps samples of the wanted families only.
func NewOut(orgID string, wanted map[*Family]Reach) *Out {
	return &Out{Room: math.MaxInt, orgID: orgID, wanted: wanted, seen: map[seriesKey]struct{}{}}
}

// Reset readies o for the next target. It reuses the memory of Samples.
func (o *Out) Reset() {
	o.Samples, o.Note, o.Repeats, o.Err = o.Samples[:0], nil, 0, nil
	o.Ports = nil
	o.Unreadable = 0
	o.Through = time.Time{}
	clear(o.recent[:])
	if len(o.seen) > 1024 { // too large to clear for each of thousands of small targets
		o.seen = map[seriesKey]struct{}{}
	}
	clear(o.seen)
}

// WantsPort reports whether any of the families is wanted for a port. It saves working out values that Add would leave out.
func (o *Out) WantsPort(id string, families ...*Family) bool {
	return slices.ContainsFunc(families, func(f *Family) bool { return o.Ports.Within(o.wanted[f], id) })
}

func (o *Out) pack(f *Family, labelStruct any) series.Labels {
	fields := reflect.ValueOf(labelStruct)
	packed := make([]byte, 0, 256)
	for _, label := range f.fields {
		name, value := label.name, o.orgID
		if label.index != nil {
			value = fields.FieldByIndex(label.index).String()
		}
		if len(value) > MaxLabelBytes {
			o.Err = fmt.Errorf("label %s of %s is %d bytes long; the limit is %d", name, f.Name, len(value), MaxLabelBytes)
		}
		packed = series.AppendLabel(packed, name, value)
	}
	copy(o.recent[1:], o.recent[:])
	o.recent[0] = packedLabels{labelStruct, series.Labels(packed)}
	return o.recent[0].set
}
