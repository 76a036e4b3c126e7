// Package text writes a snapshot in Prometheus's text format.
package text

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/klauspost/compress/s2"

	"meraki-collector/internal/ledger"
	"meraki-collector/internal/output"
	"meraki-collector/internal/series"
)

// pieces holds each family's lines. The format wants a family in one run, and chunks are
// cut the other way; so the lines wait compressed, in a twentieth of the room.
type pieces struct {
	byFamily map[string][][]byte

	// The rest is reused from chunk to chunk.
	rows                     map[string][]int // the positions of each family's samples
	labels                   []series.Range   // where in rendered each sample's are
	rendered, lines, scratch []byte
}

func (p *pieces) add(samples []series.Sample) {
	p.labels = p.labels[:0]
	p.rendered = p.rendered[:0]
	var labels series.Range
	for i, s := range samples {
		if i == 0 || s.Labels != samples[i-1].Labels {
			labels.Start = len(p.rendered)
			p.rendered = s.Labels.AppendText(p.rendered)
			labels.End = len(p.rendered)
		}
		p.labels = append(p.labels, labels)
		p.rows[s.Name] = append(p.rows[s.Name], i)
	}
	for name, positions := range p.rows {
		if len(positions) == 0 {
			delete(p.rows, name)
			continue
		}
		p.lines = p.lines[:0]
		for _, i := range positions {
			p.lines = series.AppendLine(p.lines, name, p.rendered[p.labels[i].Start:p.labels[i].End], samples[i].Value)
		}
		p.scratch = s2.EncodeSnappy(p.scratch[:cap(p.scratch)], p.lines)
		p.byFamily[name] = append(p.byFamily[name], slices.Clone(p.scratch))
		p.rows[name] = positions[:0]
	}
}

// Write writes the live series as Prometheus text, without job and instance,
// as a scrape would find them.
func Write(w io.Writer, snapshot *ledger.Snapshot, catalogue output.Catalogue) error {
	p := pieces{byFamily: map[string][][]byte{}, rows: map[string][]int{}}
	for samples, err := range snapshot.Live() {
		if err != nil {
			return err
		}
		p.add(samples)
	}

	// A histogram's header goes before the first of its three names.
	headers := map[string]string{}
	for _, f := range catalogue {
		first := f.Name
		if f.Type == "histogram" {
			first += "_bucket"
		}
		headers[first] = fmt.Sprintf("# HELP %s %s\n# TYPE %s %s\n", f.Name, strings.ReplaceAll(f.Help, `\`, `\\`), f.Name, f.Type)
	}
	for _, name := range slices.Sorted(maps.Keys(p.byFamily)) {
		_, err := io.WriteString(w, headers[name])
		for _, piece := range p.byFamily[name] {
			if err == nil {
				p.lines, err = s2.Decode(p.lines[:cap(p.lines)], piece)
			}
			if err == nil {
				_, err = w.Write(p.lines)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
