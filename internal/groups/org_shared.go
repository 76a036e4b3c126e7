package groups

import (
	"strings"
	"unicode"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

type orgStatusCodeLabels struct {
	Code string `label:"status_code"`
}

// orgSlug makes a label value of display text: lower-case words joined by "_".
// The separators part words; any other punctuation is dropped.
func orgSlug(text, separators string) string {
	spaced := strings.Map(func(r rune) rune {
		switch {
		case unicode.IsLetter(r) || unicode.IsNumber(r):
			return unicode.ToLower(r)
		case r == ' ' || r == '_' || strings.ContainsRune(separators, r):
			return ' '
		}
		return -1
	}, text)
	return orUnknown(orgClip(strings.Join(strings.Fields(spaced), "_")))
}

// orgClip cuts text that anyone on a network can choose to the longest label
// value, so that one client cannot cost its neighbours their series.
func orgClip(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if len(text) <= group.MaxLabelBytes {
		return text
	}
	return strings.ToValidUTF8(text[:group.MaxLabelBytes], "")
}

// orgZeroVanished adds a 0 for each key that the last poll counted and this one
// did not, so that a panel showing the last value sees the count fall. It
// returns the keys to pass in next time.
func orgZeroVanished[L comparable](counts map[L]int, last []L) []L {
	counted := group.SortedKeys(counts)
	for _, labels := range last {
		counts[labels] += 0
	}
	return counted
}

// earliestTimes keeps the earliest known time under each key.
type earliestTimes[K comparable] map[K]wire.Time

func (e earliestTimes[K]) add(key K, t wire.Time) {
	earliest, found := e[key]
	if !t.IsZero() && (!found || t.Before(earliest.Time)) {
		e[key] = t
	}
}

// emit gives each time in Unix seconds.
func (e earliestTimes[K]) emit(family group.Metric[K], out *group.Out) {
	for _, labels := range group.SortedKeys(e) {
		family.Add(out, labels, e[labels].Seconds())
	}
}
