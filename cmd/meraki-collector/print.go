package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"meraki-collector/internal/cli/status"
	"meraki-collector/internal/output/text"
	"meraki-collector/internal/telemetry/logging"
	"meraki-collector/internal/tick"
)

// grouped formats as fmt.Sprintf does, with commas between thousands.
func grouped(format string, args ...any) string {
	return message.NewPrinter(language.English).Sprintf(format, args...)
}

func seconds(n int) string { return status.Span(time.Duration(n) * time.Second) }

func printJSON(w io.Writer, value any) error {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = fmt.Fprintf(w, "%s\n", text)
	}
	return err
}

// printSeries writes the live series as Prometheus text.
func printSeries(w io.Writer, c *tick.Collector) error {
	snapshot, catalogue, err := c.LiveSeries()
	if err != nil {
		return err
	}
	return text.Write(w, snapshot, catalogue)
}

// A colour is the parameter of an ANSI escape sequence.
type colour string

const (
	plain  colour = ""
	bold   colour = "1"
	faint  colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
)

// paint writes text, in colour if w shows colours.
func paint(w io.Writer, c colour, text string) {
	t, capable := capableTerminal(w)
	if c == plain || !capable || os.Getenv("NO_COLOR") != "" {
		fmt.Fprint(w, text)
		return
	}
	t.control("\x1b[" + string(c) + "m")
	fmt.Fprint(t, text)
	t.control("\x1b[0m")
}

func paintLine(w io.Writer, c colour, text string) {
	paint(w, c, text)
	fmt.Fprintln(w)
}

// A table aligns columns to either side, which text/tabwriter cannot mix.
type table struct {
	sides   string // l or r for each column
	rows    [][]string
	colours []colour
}

// add appends a row. Its cells may hold text from Meraki or the receiver.
func (t *table) add(c colour, cells ...string) {
	for i, cell := range cells {
		cells[i] = logging.Printable(cell)
	}
	t.rows = append(t.rows, cells)
	t.colours = append(t.colours, c)
}

func (t *table) print(w io.Writer) {
	widths := make([]int, len(t.sides))
	for _, row := range t.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for r, row := range t.rows {
		line := ""
		for i, cell := range row {
			if t.sides[i] == 'l' {
				line += fmt.Sprintf("%-*s  ", widths[i], cell)
			} else {
				line += fmt.Sprintf("%*s  ", widths[i], cell)
			}
		}
		paintLine(w, t.colours[r], strings.TrimRight(line, " "))
	}
}

// omitted counts the groups that a table leaves out.
type omitted struct{ off, idle int }

func (o omitted) print(w io.Writer) {
	if o.off+o.idle > 0 {
		paintLine(w, faint, fmt.Sprintf("Not shown: %d switched off, %d with nothing to poll; --json lists every group.", o.off, o.idle))
	}
}
