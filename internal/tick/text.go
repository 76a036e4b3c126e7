package tick

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/klauspost/compress/s2"

	"meraki-collector/internal/series"
	"meraki-collector/internal/telemetry"
)

// WriteText writes the live series as Prometheus text, without job and instance,
// as a scrape would find them.
func (c *Collector) WriteText(w io.Writer) error {
	if c.ledger == nil {
		return errors.New("there are no series: no tick has been committed")
	}
	// The format wants each family in one piece, and chunks are cut the other way.
	// The pieces wait compressed, in a twentieth of the room.
	pieces := map[string][][]byte{}
	var text, scratch []byte
	var labels []string
	rows := map[string][]int{}
	for samples, err := range c.ledger.Live() {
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

	headers := map[string]string{}
	describe := func(name, kind, help string) {
		headers[name] = fmt.Sprintf("# HELP %s %s\n# TYPE %s %s\n", name, strings.ReplaceAll(help, `\`, `\\`), name, kind)
	}
	for f := range c.selection.Families {
		describe(f.Name, "gauge", f.Help)
	}
	for _, f := range telemetry.New(c.Config).Families {
		describe(f.Name, f.Type, f.Help)
	}
	for _, name := range slices.Sorted(maps.Keys(pieces)) {
		family := name
		if headers[name] == "" {
			family = telemetry.FamilyOf(name)
		}
		_, err := io.WriteString(w, headers[family])
		delete(headers, family)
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
