package wire

import (
	"hash/fnv"
	"strconv"

	"github.com/go-json-experiment/json"
)

// A Fingerprint stands in for a field that tells rows apart but must not be kept,
// such as a client's address. Rows are stored while a paged read is unfinished.
type Fingerprint struct{ Sum uint32 }

// UnmarshalJSON digests any value but an object, which is a Fingerprint that was stored.
func (f *Fingerprint) UnmarshalJSON(raw []byte) error {
	if raw[0] == '{' {
		type stored Fingerprint // without this method
		return json.Unmarshal(raw, (*stored)(f))
	}
	h := fnv.New32a()
	h.Write(raw)
	f.Sum = h.Sum32()
	return nil
}

func (f Fingerprint) String() string { return strconv.FormatUint(uint64(f.Sum), 16) }
