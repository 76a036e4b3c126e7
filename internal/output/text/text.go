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

// Write writes the live series as Prometheus text, without job and instance,
// as a scrape would find them.
func Write(w io.Writer, snapshot *ledger.Snapshot, catalogue output.Catalogue) error {
	// The format wants each family in one piece, and chunks are cut the other way.
	// The pieces wait compressed, in a twentieth of the room.
	pieces := map[string][][]byte{}
	var text, scratch []byte
	var labels []string
	rows := map[string][]int{}
	for samples, err := range snapshot.Live() {
		if err != nil {
			return err
		}
		labels = labels[:0]
		for i, s := range samples {
			if i > 0 && s.Labels == samples[i-1].Labels {
				labels = append(labels, labels[i-1])
			} else {
				labels = append(labels, s.Labels.String())
			}
			rows[s.Name] = append(rows[s.Name], i)
		}
		for name, indexes := range rows {
			text = text[:0]
			for _, i := range indexes {
				text = series.AppendLine(text, name, labels[i], samples[i].Value)
			}
			scratch = s2.EncodeSnappy(scratch[:cap(scratch)], text)
			pieces[name] = append(pieces[name], slices.Clone(scratch))
		}
		clear(rows)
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
	for _, name := range slices.Sorted(maps.Keys(pieces)) {
		_, err := io.WriteString(w, headers[name])
		for _, piece := range pieces[name] {
			if err == nil {
				scratch, err = s2.Decode(scratch[:cap(scratch)], piece)
			}
			if err == nil {
				_, err = w.Write(scratch)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
