package logging

import (
	"log/slog"
	"strings"
	"testing"

	"meraki-collector/internal/config"
)

func TestNew(t *testing.T) {
	for format, want := range map[string]string{"json": `"msg":"shown","name":"a\nb"}`, "logfmt": `msg=shown name="a\nb"`} {
		var out strings.Builder
		log := New(&out, config.Logging{Level: slog.LevelWarn, Format: format})
		log.Info("hidden")
		log.Warn("shown", "name", "a\nb")
		if got := out.String(); !strings.HasSuffix(got, want+"\n") || strings.Count(got, "\n") != 1 {
			t.Errorf("%s: got %q", format, got)
		}
	}
}

func TestPrintable(t *testing.T) {
	const harmless = "Café \"東京\"\u3000it's a\\b 👩\u200d💻"
	for in, want := range map[string]string{
		harmless:               harmless,
		"a\x1b[2J\r\n\x7f":     `a\x1b[2J\r\n\x7f`,
		"\u009b\u202e\u2066":   `\u009b\u202e\u2066`,
		"\u061c\u200f\u2028\t": `\u061c\u200f\u2028\t`,
		"\x9b":                 "\ufffd",
	} {
		if got := Printable(in); got != want {
			t.Errorf("Printable(%q) = %q, want %q", in, got, want)
		}
	}
}
