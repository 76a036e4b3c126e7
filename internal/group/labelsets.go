package group

import (
	"fmt"
	"slices"
	"unsafe"

	"meraki-collector/internal/ledger/series"
)

// MaxLabelBytes is the longest label value. Mimir and Grafana Cloud refuse or
// cut longer ones, and Meraki's own names are far shorter.
const MaxLabelBytes = 2048

// labelSets holds the distinct label sets of one target, and which families have used each.
type labelSets struct {
	all       []labelSet
	positions map[series.Labels]int // in all
	maxSets   int                   // that positions has held

	// Neighbouring samples mostly share their labels, which then need no packing.
	recent [4]recentLabels
	oldest int // in recent

	packed []byte
	slab   series.Slab
}

type labelSet struct {
	labels   series.Labels
	families []*Family
}

type recentLabels struct {
	labelStruct any // a pointer, whose memory the next struct of its type takes over
	position    int
	valid       bool
}

func (s *labelSets) reset() {
	// Clearing a map costs as much as it once held, which is too much for thousands of small targets.
	if s.positions == nil || s.maxSets > 64+16*len(s.all) {
		s.positions = map[series.Labels]int{}
		s.maxSets = 0
	}
	s.maxSets = max(s.maxSets, len(s.all))
	clear(s.positions)
	s.all = s.all[:0]
	for i := range s.recent {
		s.recent[i].valid = false
	}
}

// labelSetOf returns the target's label set for a family's label struct. It is valid until the next call.
func labelSetOf[L comparable](out *Out, f *Family, labels L) *labelSet {
	s := &out.labelSets
	for i := range s.recent {
		recent := &s.recent[i]
		if same, ok := recent.labelStruct.(*L); ok && recent.valid && *same == labels {
			return &s.all[recent.position]
		}
	}
	replaced := &s.recent[s.oldest]
	s.oldest = (s.oldest + 1) % len(s.recent)
	kept, ok := replaced.labelStruct.(*L)
	if !ok {
		kept = new(L)
	}
	*kept = labels
	if err := s.pack(f, stringsOf(kept, len(f.Labels)), out.orgID); err != nil {
		out.Err = err
	}
	*replaced = recentLabels{labelStruct: kept, position: s.positionOfPacked(), valid: true}
	return &s.all[replaced.position]
}

// stringsOf returns the fields of a label struct. Gauge has checked that it is nothing but
// this many strings; reading them by reflection took a tenth of the time of emitting.
func stringsOf[L any](labelStruct *L, count int) []string {
	return unsafe.Slice((*string)(unsafe.Pointer(labelStruct)), count)
}

// pack writes the values of a label struct to s.packed.
func (s *labelSets) pack(f *Family, values []string, orgID string) (err error) {
	packed := s.packed[:0]
	for i := range f.fields {
		label := &f.fields[i]
		value := orgID
		if label.position != orgIDPosition {
			value = values[label.position]
		}
		if len(value) > MaxLabelBytes {
			err = fmt.Errorf("label %s of %s is %d bytes long; the limit is %d", label.name, f.Name, len(value), MaxLabelBytes)
		}
		packed = series.AppendLabel(packed, label.name, value)
	}
	s.packed = packed
	return err
}

// positionOfPacked returns where s.packed is among the target's label sets, and adds it if it is new.
func (s *labelSets) positionOfPacked() int {
	position, known := s.positions[series.Labels(s.packed)]
	if known {
		return position
	}
	position = len(s.all)
	s.all = slices.Grow(s.all, 1)[:position+1] // keeps an earlier target's list of families, for its memory
	set := &s.all[position]
	set.labels = s.slab.Labels(s.packed)
	set.families = set.families[:0]
	s.positions[set.labels] = position
	return position
}
