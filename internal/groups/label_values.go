package groups

import (
	"cmp"
	"strings"
	"unicode"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

func orUnknown(text string) string { return cmp.Or(text, "unknown") }

// oneIfSet is the value of a series that exists to carry some text in a label.
// It is unknown for empty text, so that there is no series.
func oneIfSet(text string) wire.Num { return wire.Known(1).If(text != "") }

// cleanLabelValue makes text valid UTF-8 and cuts it to the longest label value. Use it for text that anyone
// on a network can choose: a value that is too long fails its whole target, and so other clients' series too.
func cleanLabelValue(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if len(text) <= group.MaxLabelBytes {
		return text
	}
	return strings.ToValidUTF8(text[:group.MaxLabelBytes], "")
}

// cleanClientName is cleanLabelValue for a name that a client chose. It also replaces punctuation with "-".
func cleanClientName(text string) string {
	return cleanLabelValue(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || r == '_' || r == ' ' {
			return r
		}
		return '-'
	}, text))
}

// slugOf turns display text into a label value of lower-case words joined by "_".
// The separators divide words, as spaces do. Any other punctuation is dropped.
func slugOf(text, separators string) string {
	spaced := strings.Map(func(r rune) rune {
		switch {
		case unicode.IsLetter(r) || unicode.IsNumber(r):
			return unicode.ToLower(r)
		case r == ' ' || r == '_' || strings.ContainsRune(separators, r):
			return ' '
		}
		return -1
	}, text)
	return orUnknown(cleanLabelValue(strings.Join(strings.Fields(spaced), "_")))
}
