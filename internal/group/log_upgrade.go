package group

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json"
)

// The first release stored the change log's cursor as Read and a Seen of bare
// digests, those of the rows from firstOverlap before Read. This file opens it.
const firstOverlap = 15 * time.Minute

// UnmarshalJSON takes a bare digest as a slot of one row.
func (t *seenRows) UnmarshalJSON(raw []byte) error {
	if raw[0] == '{' {
		type fields seenRows // without this method
		return json.Unmarshal(raw, (*fields)(t))
	}
	var digest uint64
	err := json.Unmarshal(raw, &digest)
	*t = seenRows{Rows: 1, Digests: []uint32{uint32(digest)}}
	return err
}

// upgraded fills in what such a cursor lacks, and returns any other as it is.
func (c LogCursor) upgraded() LogCursor {
	if c.Read.IsZero() || !c.From.IsZero() {
		return c
	}
	c.From = c.Read.Add(-firstOverlap)
	c.Seen = slices.Clone(c.Seen)
	for i := range c.Seen {
		c.Seen[i].Minute = minuteOf(c.Read) + 1 // the latest that the row can be from
	}
	return c
}
