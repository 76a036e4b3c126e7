package simulation

import (
	"bytes"
	"encoding/base64"

	"github.com/klauspost/compress/zstd"
)

// secretMark is in every credential of the simulation.
const secretMark = "s3cr3t"

var secretForms = [][]byte{[]byte(secretMark), []byte(base64.StdEncoding.EncodeToString([]byte("writer:" + receiverPassword)))}

func (w *world) searchForSecrets(where string, text []byte) {
	for _, form := range secretForms {
		if i := bytes.Index(text, form); i >= 0 {
			w.violate(noSecrets, "%s holds %q", where, text[max(0, i-80):min(len(text), i+40)])
		}
	}
}

var decompressor, _ = zstd.NewReader(nil) // fails only on bad options

// searchState looks inside a stored item, since compression would hide a secret from a search but not from a reader.
func (w *world) searchState(item []byte) {
	var err error
	w.table.unpacked, err = decompressor.DecodeAll(item, w.table.unpacked[:0])
	if err != nil {
		w.violate(noSecrets, "an item of state could not be searched: %v", err)
	}
	w.searchForSecrets("state", w.table.unpacked)
}

// logSearch is where a process logs to.
type logSearch struct{ *world }

func (l logSearch) Write(line []byte) (int, error) {
	l.locked(func() { l.searchForSecrets("the log", line) })
	return len(line), nil
}
