package wire

import (
	"fmt"
	"io"
	"reflect"
	"sync"
)

// Decoded rows can take a hundred times the room of their JSON, so the length of an
// answer is no bound on memory. These limits are checked before a row is decoded.
const (
	// MaxRows bounds one page. The largest that we ask for has 100,000.
	MaxRows = 100_000
	// MaxRowBytes bounds the JSON of one row, which is held whole.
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

// A meter reads a body, and estimates the memory that the answer takes.
type meter struct {
	body io.Reader
	// decodedTo says how much of the body the decoder is done with.
	decodedTo func() int64
	// beforeLarge, if set, is called once, before the answer grows past largeMemory.
	beforeLarge func() error

	read        int64
	longestRead int // that the decoder has had room for
	memory      int
}

// Read is called only while the decoder lacks the end of a value, so all that it still holds is one row.
func (m *meter) Read(p []byte) (int, error) {
	held := int(m.read - m.decodedTo())
	if held > MaxRowBytes {
		return 0, ErrRowTooLong
	}
	if err := m.allow(held); err != nil {
		return 0, err
	}
	m.longestRead = max(m.longestRead, len(p))
	n, err := m.body.Read(p)
	m.read += int64(n)
	return n, err
}

// allow returns an error unless the answer may take this many more bytes.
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

// A footprint is what the parts of a row type take in memory, in bytes.
type footprint struct {
	row     int
	element int // the widest of any list in it
	member  int // the widest of any map in it
}

var footprints sync.Map // by row type

func footprintOf(row reflect.Type) footprint {
	if known, ok := footprints.Load(row); ok {
		return known.(footprint)
	}
	f := footprint{row: int(row.Size())}
	f.include(row, map[reflect.Type]bool{})
	footprints.Store(row, f)
	return f
}

func (f *footprint) include(t reflect.Type, visited map[reflect.Type]bool) {
	if visited[t] {
		return
	}
	visited[t] = true
	switch t.Kind() {
	case reflect.Slice:
		f.element = max(f.element, int(t.Elem().Size()))
		f.include(t.Elem(), visited)
	case reflect.Map:
		f.member = max(f.member, int(t.Key().Size()+t.Elem().Size()))
		f.include(t.Elem(), visited)
	case reflect.Pointer:
		f.include(t.Elem(), visited)
	case reflect.Struct:
		for field := range t.Fields() {
			f.include(field.Type, visited)
		}
	}
}

// of returns the most that a row can take. Lists and maps count twice, for the copy made as they grow.
func (f footprint) of(raw []byte, c census) int {
	return len(raw) + 2*(f.row+c.elements*f.element+c.members*f.member)
}

// A census counts the parts of a JSON value.
type census struct {
	elements int // of all its lists
	members  int // of all its objects
	scalars  int // strings, numbers, booleans and nulls, at any depth
}

// censusOf counts without decoding. The JSON must be well formed.
func censusOf(raw []byte) census {
	var commas, members, containers, empty int
	opened := false // the last token opened a container
	for i := 0; i < len(raw); i++ {
		switch raw[i] {
		case ' ', '\t', '\r', '\n':
			continue
		case '{', '[':
			containers++
			opened = true
			continue
		case '}', ']':
			if opened {
				empty++
			}
		case ',':
			commas++
		case ':':
			members++
		case '"':
			for i++; raw[i] != '"'; i++ {
				if raw[i] == '\\' {
					i++
				}
			}
		}
		opened = false
	}
	// A container that is not empty holds one value more than it has commas.
	nested := commas + containers - empty
	return census{elements: nested - members, members: members, scalars: nested + 1 - containers}
}
