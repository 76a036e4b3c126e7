package main

import (
	"fmt"
	"io"
	"os"
)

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
