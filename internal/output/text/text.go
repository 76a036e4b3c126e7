// Package text writes a snapshot in Prometheus's text format.
package text

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"meraki-collector/internal/ledger"
	"meraki-collector/internal/output"
)

var helpEscaper = strings.NewReplacer(`\`, `\\`, "\n", `\n`)

// Write writes the live series as Prometheus text, without job and instance,
// as a scrape would find them. It leaves out the series of the given names.
func Write(w io.Writer, snapshot *ledger.Snapshot, catalogue output.Catalogue, leftOut ...string) error {
	s := sorter{byName: map[string][][]byte{}}
	for _, c := range snapshot.Chunks {
		if !c.Live() {
			continue
		}
		if err := s.add(c); err != nil {
			return err
		}
	}

	metadata := catalogue.Metadata()
	described := map[string]bool{} // a histogram has one header for its three names
	for _, name := range slices.Sorted(maps.Keys(s.byName)) {
		if slices.Contains(leftOut, name) {
			continue
		}
		if f, known := metadata[name]; known && !described[f.Name] {
			described[f.Name] = true
			if _, err := fmt.Fprintf(w, "# HELP %s %s\n# TYPE %s %s\n", f.Name, helpEscaper.Replace(f.Help), f.Name, f.Type); err != nil {
				return err
			}
		}
		if err := s.write(w, name); err != nil {
			return err
		}
	}
	return nil
}
