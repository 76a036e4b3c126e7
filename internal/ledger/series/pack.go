package series

import (
	"slices"

	"meraki-collector/internal/ledger/packed"
)

// A Packer keeps its working memory from call to call. The zero Packer is ready.
type Packer struct {
	output, column packed.Writer

	families      []packedFamily
	familyIndexes map[string]int32
	familyOf      []int32   // by sample
	values        []float64 // by family, and then in the order of the samples

	labels     labelColumns
	setIndexes map[Labels]int32
	references packed.Writer // each sample's family and label set
}

type packedFamily struct {
	name     string
	samples  int
	follower int32 // the family of the sample after its last one
	next     int   // where in Packer.values its next value goes
}

// Pack is Packer.Pack, for a few samples.
func Pack(samples []Sample) []byte { return new(Packer).Pack(samples) }

// Pack lays samples out in columns, ready for compression. Each label set is
// stored once, as a row across one column for each label name; each sample is a
// family and a label set; and values are stored by family.
// The samples may come in several runs, which are joined.
// The result is overwritten by the next call.
func (p *Packer) Pack(runs ...[]Sample) []byte {
	if p.setIndexes == nil {
		p.familyIndexes = map[string]int32{}
		p.setIndexes = map[Labels]int32{}
	}
	defer p.reset()
	p.addReferences(runs)
	p.sortValues(runs)

	w := p.output[:0]
	p.labels.writeTo(&w)
	w.Count(len(p.families))
	for _, f := range p.families {
		p.column = appendValues(p.column[:0], p.values[f.next-f.samples:f.next])
		w.Text(f.name)
		w.Bytes(p.column)
	}
	w.Count(len(p.familyOf))
	p.output = append(w, p.references...)
	return p.output
}

// addReferences numbers the families and label sets, and notes each sample's.
func (p *Packer) addReferences(runs [][]Sample) {
	var family, lastSet int32
	var lastLabels Labels
	for _, samples := range runs {
		for _, s := range samples {
			set := lastSet
			if len(p.familyOf) == 0 || s.Labels != lastLabels {
				set = p.setIndex(s.Labels)
			}
			family = p.familyIndex(s.Name, family)
			p.families[family].samples++
			p.familyOf = append(p.familyOf, family)
			p.references.Count(int(family))
			p.references.Int(int64(set - lastSet))
			lastSet = set
			lastLabels = s.Labels
		}
	}
}

// familyIndex numbers a family. They recur in a cycle, so the previous sample's nearly always tells which it is.
func (p *Packer) familyIndex(name string, previous int32) int32 {
	if len(p.families) > 0 {
		expected := p.families[previous].follower
		if p.families[expected].name == name {
			return expected
		}
	}
	index, known := p.familyIndexes[name]
	if !known {
		index = int32(len(p.families))
		p.familyIndexes[name] = index
		p.families = append(p.families, packedFamily{name: name})
	}
	p.families[previous].follower = index
	return index
}

func (p *Packer) setIndex(labels Labels) int32 {
	index, known := p.setIndexes[labels]
	if !known {
		index = int32(len(p.setIndexes))
		p.setIndexes[labels] = index
		p.labels.add(labels)
	}
	return index
}

// sortValues gathers each family's values, and leaves its next at their end.
func (p *Packer) sortValues(runs [][]Sample) {
	total := 0
	for i := range p.families {
		p.families[i].next = total
		total += p.families[i].samples
	}
	p.values = slices.Grow(p.values[:0], total)[:total]
	nth := 0
	for _, samples := range runs {
		for _, s := range samples {
			f := &p.families[p.familyOf[nth]]
			p.values[f.next] = s.Value
			f.next++
			nth++
		}
	}
}

func (p *Packer) reset() {
	clear(p.familyIndexes)
	clear(p.setIndexes)
	p.families = p.families[:0]
	p.familyOf = p.familyOf[:0]
	p.references = p.references[:0]
	p.labels.reset()
}
