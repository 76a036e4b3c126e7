package ledger

import (
	"slices"
	"time"
)

// chunkLife is a stored chunk's TTL. Compact rewrites a live one well before it.
const chunkLife = 3 * 24 * time.Hour

// A Log is the committed chunks, oldest first, and the source of their timestamps.
type Log struct {
	chunks    []*Chunk
	lastStamp int64
}

// Stamp returns a sample timestamp, in Unix milliseconds: now, unless that would not be later than the one before.
func (l *Log) Stamp(now time.Time) int64 {
	l.lastStamp = max(now.UnixMilli(), l.lastStamp+1)
	return l.lastStamp
}

// LastStamp returns the latest timestamp handed out.
func (l *Log) LastStamp() int64 { return l.lastStamp }

// Len returns how many chunks there are.
func (l *Log) Len() int { return len(l.chunks) }

// add appends a commit's chunks, and drops those that are neither live nor needed.
func (l *Log) add(chunks []*Chunk, needed func(*Chunk) bool) {
	l.chunks = slices.DeleteFunc(append(l.chunks, chunks...), func(c *Chunk) bool { return !c.Live() && !needed(c) })
}

// itemsOf cuts chunks into items that fit the store.
func itemsOf(chunks []*Chunk) map[string][]byte {
	items := map[string][]byte{}
	for _, c := range chunks {
		parts := slices.Collect(slices.Chunk(c.data, maxPartBytes))
		for i, key := range c.itemKeys() {
			items[key] = parts[i]
		}
	}
	return items
}
