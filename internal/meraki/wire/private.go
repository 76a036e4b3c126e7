package wire

import (
	"hash/fnv"
	"strconv"
	"strings"
)

// Private is text that is decoded only with Options.KeepPrivate, and is otherwise empty: a client's
// identity, or a setting that may be a secret. Rows are stored while a paged read is unfinished,
// so leaving it out of the output would not be enough.
type Private string

// A Fingerprint is private text that is also needed to tell rows apart.
type Fingerprint struct {
	Sum  uint32
	Text Private `json:",omitempty"`
}

func (f Fingerprint) String() string { return strconv.FormatUint(uint64(f.Sum), 16) }

// FingerprintOf returns the fingerprint that a field with this text would have.
func FingerprintOf(text string) Fingerprint {
	if text == "" {
		return Fingerprint{}
	}
	return Fingerprint{Sum: sumOf([]byte(strconv.Quote(text)))}
}

func sumOf(raw []byte) uint32 {
	h := fnv.New32a()
	h.Write(raw)
	return h.Sum32()
}

// MaxTextBytes is the longest text that an event carries in one field.
const MaxTextBytes = 4096

// Clip cuts text to MaxTextBytes, and marks the cut.
func Clip(text string) string {
	const mark = "…"
	if len(text) <= MaxTextBytes {
		return text
	}
	return strings.ToValidUTF8(text[:MaxTextBytes-len(mark)], "") + mark
}
