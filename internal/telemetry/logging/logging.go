// Package logging builds the logger and makes untrusted text safe to print.
package logging

import (
	"io"
	"log/slog"
	"strconv"
	"strings"

	"meraki-collector/internal/config"
)

// New returns a logger that writes JSON or logfmt lines to w.
func New(w io.Writer, c config.Logging) *slog.Logger {
	options := &slog.HandlerOptions{Level: c.Level}
	if c.Format == "logfmt" {
		return slog.New(slog.NewTextHandler(w, options))
	}
	return slog.New(slog.NewJSONHandler(w, options))
}

// IsPrintable reports whether a terminal only shows a character, and does not act on it.
func IsPrintable(r rune) bool {
	// The two joiners are invisible, but Persian spelling and emoji need them.
	return strconv.IsGraphic(r) || r == '\u200c' || r == '\u200d'
}

// Printable escapes whatever could move a terminal's cursor or reorder its text: control characters,
// bidirectional marks and other invisible ones. Invalid bytes become U+FFFD.
func Printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if IsPrintable(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}
