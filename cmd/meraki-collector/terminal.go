package main

import (
	"fmt"
	"io"
	"os"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/term"

	"meraki-collector/internal/telemetry/logging"
)

// A terminal shows text without acting on it, since names and errors come from Meraki
// and the receiver. The command's own escape sequences bypass Write, through control.
type terminal struct{ device io.Writer }

// guardTerminal wraps w in a terminal if it is one. A file or a pipe is returned as it is, since its output must stay exact.
func guardTerminal(w io.Writer) io.Writer {
	file, ok := w.(*os.File)
	if ok && term.IsTerminal(int(file.Fd())) {
		return terminal{device: file}
	}
	return w
}

// Write escapes as JSON does, so that JSON output and log lines still parse. Invalid bytes become U+FFFD.
func (t terminal) Write(text []byte) (int, error) {
	shown := make([]byte, 0, len(text))
	for _, r := range string(text) {
		if r == '\n' || r == '\t' || logging.IsPrintable(r) {
			shown = utf8.AppendRune(shown, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			shown = fmt.Appendf(shown, `\u%04x`, unit)
		}
	}
	if _, err := t.device.Write(shown); err != nil {
		return 0, err
	}
	return len(text), nil
}

// control sends one of the command's own escape sequences.
func (t terminal) control(sequence string) { fmt.Fprint(t.device, sequence) }

// capableTerminal returns w as a terminal, if it is one that knows escape sequences.
func capableTerminal(w io.Writer) (terminal, bool) {
	t, ok := w.(terminal)
	return t, ok && os.Getenv("TERM") != "dumb"
}
