package series

import (
	"slices"

	"meraki-collector/internal/packed"
)

// Pack lays samples out in columns, ready for compression. Each label set is
// stored once, as a row across one column for each label name; each sample is a
// family and a label set; and values are stored by family.
// The samples may come in several runs, which are joined.
// The result is overwritten by the next call.
func (p *Packer) Pack(runs ...[]Sample) []byte {
	if p.setIndexes == nil {
		p.familyIndexes = map[string]int{}
		p.setIndexes = map[Labels]int32{}
	}
	count := 0
	for _, samples := range runs {
		for _, s := range samples {
			p.add(s)
		}
		count += len(samples)
	}

	w := p.output[:0]
	packLabels(&w, p.sets)
	w.Count(len(p.families))
	for i, name := range p.families {
		w.Text(name)
		w.Bytes(packValues(p.values[i]))
	}
	w.Count(count)
	w = append(w, p.references...)
	p.reset()
	p.output = w
	return w
}

// Pack is Packer.Pack, for a few samples.
func Pack(samples []Sample) []byte { return new(Packer).Pack(samples) }

// A Packer keeps its working memory from call to call. The zero Packer is ready.
type Packer struct {
	output packed.Writer

	families      []string
	familyIndexes map[string]int
	values        [][]float64 // by family
	sets          []Labels
	setIndexes    map[Labels]int32
	references    packed.Writer
	lastSet       int32
}

func (p *Packer) add(s Sample) {
	family, ok := p.familyIndexes[s.Name]
	if !ok {
		family = len(p.families)
		p.familyIndexes[s.Name], p.families = family, append(p.families, s.Name)
		p.values = slices.Grow(p.values, 1)[:family+1]
		p.values[family] = p.values[family][:0]
	}
	p.values[family] = append(p.values[family], s.Value)

	set := p.lastSet
	if len(p.sets) == 0 || p.sets[set] != s.Labels {
		if set, ok = p.setIndexes[s.Labels]; !ok {
			set = int32(len(p.sets))
			p.setIndexes[s.Labels], p.sets = set, append(p.sets, s.Labels)
		}
	}
	p.references.Count(family)
	p.references.Int(int64(set - p.lastSet))
	p.lastSet = set
}

func (p *Packer) reset() {
	clear(p.familyIndexes)
	clear(p.setIndexes)
	clear(p.sets)
	p.families, p.values, p.sets, p.references, p.lastSet = p.families[:0], p.values[:0], p.sets[:0], p.references[:0], 0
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
