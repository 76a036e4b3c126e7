// Package packed reads and writes the columns that stored state is made of.
// Columns keep like values together, which is what lets them compress.
package packed

import (
	"encoding/binary"
	"errors"
)

// ErrDamaged means that the data ended early or pointed outside itself.
var ErrDamaged = errors.New("packed data is damaged")

// A Writer appends varints and length-prefixed strings.
type Writer []byte

func (w *Writer) Uint(v uint64) {
	if v < 0x80 { // nearly always
		*w = append(*w, byte(v))
		return
	}
	*w = binary.AppendUvarint(*w, v)
}

func (w *Writer) Int(v int64)    { w.Uint(uint64(v<<1 ^ v>>63)) }
func (w *Writer) Count(n int)    { w.Uint(uint64(n)) }
func (w *Writer) Text(s string)  { w.Count(len(s)); *w = append(*w, s...) }
func (w *Writer) Bytes(b []byte) { w.Count(len(b)); *w = append(*w, b...) }

// A Reader undoes a Writer. After the first fault it returns zeros, and Err
// reports the fault, for this Reader and every Section of it.
type Reader struct {
	data    []byte
	at      int
	damaged *bool
}

// NewReader reads data.
func NewReader(data []byte) *Reader { return &Reader{data: data, damaged: new(bool)} }

// Fail records that the caller found the data inconsistent.
func (r *Reader) Fail() {
	r.at = len(r.data)
	*r.damaged = true
}

// Err returns ErrDamaged if anything was wrong so far.
func (r *Reader) Err() error {
	if *r.damaged {
		return ErrDamaged
	}
	return nil
}

// More reports whether any data is left.
func (r *Reader) More() bool { return r.at < len(r.data) }

func (r *Reader) Uint() uint64 {
	if r.at < len(r.data) && r.data[r.at] < 0x80 { // nearly always
		r.at++
		return uint64(r.data[r.at-1])
	}
	v, n := binary.Uvarint(r.data[r.at:])
	if n <= 0 {
		r.Fail()
		return 0
	}
	r.at += n
	return v
}

func (r *Reader) Int() int64 {
	u := r.Uint()
	return int64(u>>1) ^ -int64(u&1)
}

// Count reads the number of things that follow. Each takes at least a byte, so
// a damaged count cannot ask for more memory than the data is long.
func (r *Reader) Count() int {
	n := r.Uint()
	if n > uint64(len(r.data)-r.at) {
		r.Fail()
		return 0
	}
	return int(n)
}

// Bytes returns part of the data, not a copy.
func (r *Reader) Bytes() []byte {
	n := r.Count()
	r.at += n
	return r.data[r.at-n : r.at : r.at]
}

func (r *Reader) Text() string { return string(r.Bytes()) }

// Section reads what was written with Bytes as a Reader of its own.
func (r *Reader) Section() *Reader { return &Reader{data: r.Bytes(), damaged: r.damaged} }
