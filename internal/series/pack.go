package series

import "meraki-collector/internal/packed"

// Pack lays samples out in columns, ready for compression. Each label set is
// stored once, as a row across one column for each label name; each sample is a
// family and a label set; and values are stored by family.
func Pack(samples []Sample) []byte {
	var (
		families      []string
		familyIndexes = map[string]int{}
		values        [][]float64
		sets          []Labels
		setIndexes    = make(map[Labels]int, len(samples)/8)
		references    = make(packed.Writer, 0, 2*len(samples))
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

func packLabels(w *packed.Writer, sets []Labels) {
	type slot struct {
		name   string
		column *packed.ColumnWriter
	}
	var (
		slots   []slot // by position in the set before, which nearly always has the same names
		names   []string
		columns = map[string]*packed.ColumnWriter{}
		schemas packed.ColumnWriter // the names that each set has
		schema  []byte
		last    string
	)
	for _, set := range sets {
		schema = schema[:0]
		i := 0
		for name, value := range set.All() {
			if i == len(slots) || slots[i].name != name {
				if columns[name] == nil {
					columns[name], names = &packed.ColumnWriter{}, append(names, name)
				}
				slots = append(slots[:i], slot{name, columns[name]})
			}
			slots[i].column.Add(value)
			i++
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
