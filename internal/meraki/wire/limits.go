package wire

import (
	"fmt"
	"io"
)

// Decoded rows can take a hundred times the room of their JSON, so the length of an
// answer is no bound on memory. These limits are checked as the rows are decoded.
const (
	// MaxRows bounds one page. The largest that we ask for has 100,000.
	MaxRows = 100_000
	// MaxRowBytes bounds the JSON of one row.
	MaxRowBytes = 8 << 20
	// MaxMemory bounds the estimated memory of an answer's rows, over all its pages.
	MaxMemory = 64 << 20
	// largeMemory is the point from which an answer must ask before it grows.
	largeMemory = 2 << 20
)

// A LimitError means that an answer is too large to hold. It names the limit.
type LimitError string

func (e LimitError) Error() string { return "the answer is over the limit of " + string(e) }

// The limits that an answer can be past.
var (
	ErrTooManyRows   = LimitError(fmt.Sprintf("%d rows", MaxRows))
	ErrRowTooLong    = LimitError(fmt.Sprintf("%d MiB for one row", MaxRowBytes>>20))
	ErrTooMuchMemory = LimitError(fmt.Sprintf("%d MiB of memory for its rows", MaxMemory>>20))
)

// A meter reads a body, and counts the memory that the answer takes.
type meter struct {
	body io.Reader
	// decodedTo says how much of the body the decoder is done with.
	decodedTo func() int64
	// beforeLarge, if set, is called once, before the answer grows past largeMemory.
	beforeLarge func() error

	read        int64
	rowBegan    int64 // where in the body
	longestRead int   // that the decoder has had room for
	memory      int
}

// beginRow notes that what has been decoded so far is no part of the next row.
func (m *meter) beginRow() { m.rowBegan = m.decodedTo() }

// Read is called only while the decoder lacks the end of a value, so all that was read since the row began is part of it.
func (m *meter) Read(p []byte) (int, error) {
	if m.read-m.rowBegan > MaxRowBytes {
		return 0, ErrRowTooLong
	}
	buffered := int(m.read - m.decodedTo())
	if err := m.allow(buffered); err != nil {
		return 0, err
	}
	m.longestRead = max(m.longestRead, len(p))
	n, err := m.body.Read(p)
	m.read += int64(n)
	return n, err
}

// take counts bytes that the rows are about to keep, and returns an error if they may not.
func (m *meter) take(bytes int) error {
	m.memory += bytes
	return m.allow(0)
}

// allow returns an error unless the answer may hold this many more bytes for a while.
func (m *meter) allow(bytes int) error {
	total := m.memory + bytes
	if total > MaxMemory {
		return ErrTooMuchMemory
	}
	if total <= largeMemory || m.beforeLarge == nil {
		return nil
	}
	wait := m.beforeLarge
	m.beforeLarge = nil
	return wait()
}
