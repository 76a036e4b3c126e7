package ledger

import (
	"slices"
	"time"
)

// chunkLife is a stored chunk's TTL. Compact rewrites a live one well before it.
const chunkLife = 3 * 24 * time.Hour

// A ChunkLog is the committed chunks, oldest first, and the source of their timestamps.
type ChunkLog struct {
	chunks        []*Chunk
	lastTimestamp int64
}

// NextTimestamp returns a sample timestamp, in Unix milliseconds: now, unless that would not be later than the one before.
func (l *ChunkLog) NextTimestamp(now time.Time) int64 {
	l.lastTimestamp = max(now.UnixMilli(), l.lastTimestamp+1)
	return l.lastTimestamp
}

// LastTimestamp returns the latest timestamp handed out.
func (l *ChunkLog) LastTimestamp() int64 { return l.lastTimestamp }

// Len returns how many chunks there are.
func (l *ChunkLog) Len() int { return len(l.chunks) }

// add appends a commit's chunks, and drops those that are neither live nor needed.
func (l *ChunkLog) add(chunks []*Chunk, needed func(*Chunk) bool) {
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
