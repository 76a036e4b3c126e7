package logging

import "strings"

// Excerpt makes a server's words fit in an error: one short printable line,
// without any secret that the server may have echoed.
func Excerpt(text string, secrets ...string) string {
	const limit = 200
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[redacted]")
		}
	}
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return Printable(text)
}
