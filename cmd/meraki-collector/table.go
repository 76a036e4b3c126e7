package main

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"meraki-collector/internal/telemetry/logging"
)

// A table aligns each column to the left or to the right, which text/tabwriter cannot mix.
type table struct {
	align string // l or r for each column
	rows  []row
}

type row struct {
	colour colour
	cells  []string
}

// add appends a row. Its cells may hold text from Meraki or the receiver, so they are escaped.
func (t *table) add(rowColour colour, cells ...string) {
	for i, cell := range cells {
		cells[i] = logging.Printable(cell)
	}
	t.rows = append(t.rows, row{colour: rowColour, cells: cells})
}

// addFact appends a row of two cells: a label, and text that withCommas formats.
func (t *table) addFact(label, format string, args ...any) {
	t.add(plain, label, withCommas(format, args...))
}

func (t *table) print(w io.Writer) {
	widths := make([]int, len(t.align))
	for _, row := range t.rows {
		for i, cell := range row.cells {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range t.rows {
		line := ""
		for i, cell := range row.cells {
			if t.align[i] == 'l' {
				line += fmt.Sprintf("%-*s  ", widths[i], cell)
			} else {
				line += fmt.Sprintf("%*s  ", widths[i], cell)
			}
		}
		paintLine(w, row.colour, strings.TrimRight(line, " "))
	}
}

// hiddenGroups counts the groups that a table leaves out because they poll nothing.
type hiddenGroups struct{ off, idle int }

// add counts a group. whyOff is "" if the group is switched on.
func (h *hiddenGroups) add(whyOff string) {
	if whyOff != "" {
		h.off++
	} else {
		h.idle++
	}
}

func (h *hiddenGroups) print(w io.Writer) {
	if h.off+h.idle > 0 {
		paintLine(w, faint, fmt.Sprintf("Not shown: %d switched off, %d with nothing to poll; --json lists every group.", h.off, h.idle))
	}
}
