package main

import (
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"meraki-collector/internal/cli/status"
)

// withCommas formats as fmt.Sprintf does, with commas between thousands.
func withCommas(format string, args ...any) string {
	return message.NewPrinter(language.English).Sprintf(format, args...)
}

func count(n int) string { return withCommas("%d", n) }

func duration(seconds int) string { return status.Span(time.Duration(seconds) * time.Second) }

func printJSON(w io.Writer, value any) error {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s\n", text)
	return err
}
