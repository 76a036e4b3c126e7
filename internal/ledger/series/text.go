package series

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// textFormat leaves a comma after the last label, which appendLine replaces.
var textFormat = labelFormat{afterName: `="`, afterValue: `",`, escape: labelEscaper.Replace}

// inTextFormat returns the labels in textFormat.
func (l Labels) inTextFormat() (text []byte) {
	for name, value := range l.All() {
		text = append(text, name+textFormat.afterName+textFormat.escape(value)+textFormat.afterValue...)
	}
	return text
}

// String renders the set as Prometheus text, braces included, or "" if it is empty.
func (l Labels) String() string { return string(appendBraced(nil, l.inTextFormat())) }

// String renders the sample as a line of Prometheus text, without the newline.
func (s Sample) String() string {
	return strings.TrimSuffix(string(appendLine(nil, s.Name, s.Labels.inTextFormat(), s.Value)), "\n")
}

func appendBraced(text, labels []byte) []byte {
	if len(labels) == 0 {
		return text
	}
	text = append(append(text, '{'), labels...)
	text[len(text)-1] = '}'
	return text
}

func appendLine(text []byte, name string, labels []byte, value float64) []byte {
	text = append(appendBraced(append(text, name...), labels), ' ')
	if whole := int64(value); float64(whole) == value {
		text = strconv.AppendInt(text, whole, 10)
	} else {
		text = strconv.AppendFloat(text, value, 'g', -1, 64)
	}
	return append(text, '\n')
}

// Lines renders packed samples as Prometheus text, in a third of the time that unpacking
// them first would take. It keeps its memory from one Load to the next. The zero Lines is ready.
type Lines struct {
	families []string
	found    []reference
	byFamily []reference
	labels   []byte
	ends     []int32 // in labels, by row of the label table, after a first 0
	block    []byte
}

// Load replaces the samples with those in some ascending ranges of packed data.
func (l *Lines) Load(data []byte, ranges []Range) error {
	p := openPacked(data)
	found, needed, err := p.read(l.found[:0], ranges)
	if err != nil {
		return err
	}
	l.families = p.families
	l.found = found
	const usualSetBytes = 160
	l.labels = slices.Grow(l.labels[:0], usualSetBytes*len(needed))
	l.ends = append(l.ends[:0], 0)
	p.labels.format(needed, textFormat, func(set []byte) {
		l.labels = append(l.labels, set...)
		l.ends = append(l.ends, int32(len(l.labels)))
	})
	l.sortByFamily()
	return p.references.Err()
}

func (l *Lines) sortByFamily() {
	next := make([]int, len(l.families)+1)
	for _, r := range l.found {
		next[r.family+1]++
	}
	for family := range l.families {
		next[family+1] += next[family]
	}
	l.byFamily = append(l.byFamily[:0], l.found...)
	for _, r := range l.found {
		l.byFamily[next[r.family]] = r
		next[r.family]++
	}
}

// Blocks yields the lines in blocks of about a size, each with the one series name that it has. The bytes are reused.
func (l *Lines) Blocks(blockBytes int) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		block := l.block[:0]
		defer func() { l.block = block }()
		for i, r := range l.byFamily {
			name := l.families[r.family]
			block = appendLine(block, name, l.labels[l.ends[r.set]:l.ends[r.set+1]], r.value)
			lastOfFamily := i == len(l.byFamily)-1 || l.byFamily[i+1].family != r.family
			if !lastOfFamily && len(block) < blockBytes {
				continue
			}
			if !yield(name, block) {
				return
			}
			block = block[:0]
		}
	}
}
