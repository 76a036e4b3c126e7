package config

import (
	"fmt"
	"io"
)

const redacted = "[redacted]"

// Secret is text that prints, logs and marshals as a redaction.
type Secret string

// Reveal returns the real text.
func (s Secret) Reveal() string { return string(s) }

// String is empty for an empty secret, so that output still shows whether one is set.
func (s Secret) String() string {
	if s == "" {
		return ""
	}
	return redacted
}

// Format covers the verbs that would bypass String, such as %#v and %d.
func (s Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, s.String()) }

// MarshalText covers JSON and both slog handlers.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }
