package series

import (
	"slices"
	"strings"
	"sync"

	"meraki-collector/internal/packed"
)

// A Range is the samples from Start up to End, by position.
type Range struct{ Start, End int }

// Unpack undoes Pack, keeping the order of the samples. It overwrites reuse.
func Unpack(data []byte, reuse []Sample) ([]Sample, error) {
	return unpack(data, reuse, func(count int) []Range { return []Range{{0, count}} })
}

// UnpackRanges is Unpack for some of the samples, which costs far less than all.
// The ranges must ascend.
func UnpackRanges(data []byte, reuse []Sample, ranges []Range) ([]Sample, error) {
	return unpack(data, reuse, func(int) []Range { return ranges })
}

func unpack(data []byte, reuse []Sample, choose func(count int) []Range) ([]Sample, error) {
	r := packed.NewReader(data)
	table := readLabelTable(r)
	families := make([]string, r.Count())
	values := make([]valueReader, len(families))
	for i := range families {
		families[i], values[i] = r.Text(), newValueReader(r.Section())
	}
	count := r.Count()
	ranges, wanted := choose(count), 0
	for _, part := range ranges {
		if part.End > count {
			return nil, packed.ErrDamaged
		}
		wanted += part.End - part.Start
	}
	s := unpackScratches.Get().(*unpackScratch)
	defer unpackScratches.Put(s)
	samples, sets := slices.Grow(reuse[:0], wanted), slices.Grow(s.sets[:0], wanted)
	at, set, lastNeeded := 0, uint64(0), -1
	needed := make([]bool, table.rows)
	for _, part := range ranges {
		for ; at < part.End; at++ {
			family := r.Uint()
			set += uint64(r.Int())
			if family >= uint64(len(families)) || set >= uint64(table.rows) {
				return nil, packed.ErrDamaged
			}
			if value := values[family].next(); at >= part.Start {
				samples, sets = append(samples, Sample{Name: families[family], Value: value}), append(sets, int32(set))
				needed[set], lastNeeded = true, max(lastNeeded, int(set))
			}
		}
	}
	s.sets, s.labels = sets, table.build(s.labels[:0], needed[:lastNeeded+1])
	for i, set := range sets {
		samples[i].Labels = s.labels[set]
	}
	clear(s.labels)
	return samples, r.Err()
}

type unpackScratch struct {
	sets   []int32 // each sample's row in the label table
	labels []Labels
}

var unpackScratches = sync.Pool{New: func() any { return new(unpackScratch) }}

type labelTable struct {
	rows    int
	columns map[string]*packed.ColumnReader
	schemas *packed.ColumnReader
}

func readLabelTable(r *packed.Reader) labelTable {
	t := labelTable{columns: map[string]*packed.ColumnReader{}}
	for range r.Count() {
		name := r.Text()
		t.columns[name] = r.Column()
	}
	t.rows = r.Count()
	t.schemas = r.Column()
	return t
}

// build appends a label set for each row, which is empty for those not needed.
func (t labelTable) build(sets []Labels, needed []bool) []Labels {
	type column struct {
		lead   string // the name and its separator
		values *packed.ColumnReader
	}
	var (
		bySchema = map[string][]column{}
		schema   string
		columns  []column
		set      []byte
		slab     Slab
	)
	for i := range needed {
		if next := t.schemas.Next(); next != schema {
			var known bool
			schema = next
			if columns, known = bySchema[schema]; !known {
				for name := range strings.SplitSeq(schema, separator) {
					if values := t.columns[name]; values != nil {
						columns = append(columns, column{name + separator, values})
					}
				}
				bySchema[schema] = columns
			}
		}
		set = set[:0]
		for _, c := range columns {
			if value := c.values.Next(); needed[i] && value != "" {
				set = append(append(append(set, c.lead...), value...), separator...)
			}
		}
		sets = append(sets, slab.Labels(set))
	}
	return sets
}
