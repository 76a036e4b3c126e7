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
	var scratch []byte
	lines := map[string]*[]byte{}
	for samples, err := range c.ledger.Live() {
		if err != nil {
			return err
		}
		var set series.Labels
		var labels string
		for _, s := range samples {
			if s.Labels != set {
				set, labels = s.Labels, s.Labels.String()
			}
			text := lines[s.Name]
			if text == nil {
				text = new([]byte)
				lines[s.Name] = text
			}
			*text = series.AppendLine(*text, s.Name, labels, s.Value)
		}
		for name, text := range lines {
			if len(*text) == 0 {
				delete(lines, name)
				continue
			}
			scratch = s2.Encode(scratch[:cap(scratch)], *text)
			pieces[name], *text = append(pieces[name], slices.Clone(scratch)), (*text)[:0]
		}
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
