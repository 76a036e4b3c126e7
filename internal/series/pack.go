package series

import (
	"strings"

	"meraki-collector/internal/packed"
)

// Pack lays samples out in columns, ready for compression. Each label set is
// stored once, as a row across one column for each label name; each sample is a
// family and a label set; and values are stored by family.
func Pack(samples []Sample) []byte {
	var (
		families      []string
		familyIndexes = map[string]int{}
		values        [][]float64
		sets          []Labels
		setIndexes    = map[Labels]int{}
		references    packed.Writer
		lastSet       int
	)
	for _, s := range samples {
		family, ok := familyIndexes[s.Name]
		if !ok {
			family = len(families)
			familyIndexes[s.Name], families, values = family, append(families, s.Name), append(values, nil)
		}
		values[family] = append(values[family], s.Value)

		set := lastSet
		if len(sets) == 0 || sets[set] != s.Labels {
			if set, ok = setIndexes[s.Labels]; !ok {
				set = len(sets)
				setIndexes[s.Labels], sets = set, append(sets, s.Labels)
			}
		}
		references.Count(family)
		references.Int(int64(set - lastSet))
		lastSet = set
	}

	var w packed.Writer
	packLabels(&w, sets)
	w.Count(len(families))
	for i, name := range families {
		w.Text(name)
		w.Bytes(packValues(values[i]))
	}
	w.Count(len(samples))
	return append(w, references...)
}

// Unpack undoes Pack, keeping the order of the samples. It overwrites reuse.
func Unpack(data []byte, reuse []Sample) ([]Sample, error) {
	r := packed.NewReader(data)
	sets := unpackLabels(r)
	families := make([]string, r.Count())
	values := make([]valueReader, len(families))
	for i := range families {
		families[i], values[i] = r.Text(), newValueReader(r.Section())
	}
	count := r.Count()
	samples := reuse[:0]
	if cap(samples) < count {
		samples = make([]Sample, 0, count)
	}
	set := uint64(0)
	for range count {
		family := r.Uint()
		set += uint64(r.Int())
		if family >= uint64(len(families)) || set >= uint64(len(sets)) {
			return nil, packed.ErrDamaged
		}
		samples = append(samples, Sample{families[family], sets[set], values[family].next()})
	}
	return samples, r.Err()
}

func packLabels(w *packed.Writer, sets []Labels) {
	var (
		names   []string
		columns = map[string]*packed.ColumnWriter{}
		schemas packed.ColumnWriter // the names that each set has
		schema  []byte
		last    string
	)
	for _, set := range sets {
		schema = schema[:0]
		for name, value := range set.All() {
			column := columns[name]
			if column == nil {
				column = &packed.ColumnWriter{}
				columns[name], names = column, append(names, name)
			}
			column.Add(value)
			schema = append(append(schema, name...), separator...)
		}
		if last != string(schema) {
			last = string(schema)
		}
		schemas.Add(last)
	}
	w.Count(len(names))
	for _, name := range names {
		w.Text(name)
		w.Column(columns[name])
	}
	w.Count(len(sets))
	w.Column(&schemas)
}

func unpackLabels(r *packed.Reader) []Labels {
	type column struct {
		name   string
		values *packed.ColumnReader
	}
	byName := map[string]*packed.ColumnReader{}
	for range r.Count() {
		name := r.Text()
		byName[name] = r.Column()
	}
	sets := make([]Labels, r.Count())
	schemas := r.Column()
	bySchema := map[string][]column{}
	var set []byte
	for i := range sets {
		schema := schemas.Next()
		columns, ok := bySchema[schema]
		if !ok {
			for name := range strings.SplitSeq(schema, separator) {
				if values := byName[name]; values != nil {
					columns = append(columns, column{name, values})
				}
			}
			bySchema[schema] = columns
		}
		set = set[:0]
		for _, c := range columns {
			set = appendLabel(set, c.name, c.values.Next())
		}
		if r.Err() != nil {
			return nil
		}
		sets[i] = Labels(set)
	}
	return sets
}
