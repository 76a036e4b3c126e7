// Package wire decodes Meraki's JSON as it really arrives: nulls anywhere,
// numbers as strings and strings as numbers, with or without an envelope.
package wire

import (
	"bytes"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// A Num is a number or a flag that may be unknown, which is its zero value.
// Arithmetic on an unknown Num gives an unknown Num, and that gives no sample.
type Num struct {
	value float64
	known bool
}

// Known returns v as a Num. NaN and the infinities are unknown.
func Known[T int | int64 | float64](v T) Num {
	f := float64(v)
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return Num{}
	}
	return Num{f, true}
}

// Flag returns 1 for true and 0 for false.
func Flag(b bool) Num {
	if b {
		return Known(1)
	}
	return Known(0)
}

// Is reports as a flag whether text equals want. Missing text is unknown.
func Is(text, want string) Num { return Flag(text == want).If(text != "") }

// Len counts a list. One that was null or missing has an unknown length.
func Len[T any](list []T) Num { return Known(len(list)).If(list != nil) }

// Known reports whether there is a value.
func (n Num) Known() bool { return n.known }

// Float returns the value, or 0 if it is unknown.
func (n Num) Float() float64 { return n.value }

// True reports whether n is known and not 0.
func (n Num) True() bool { return n.value != 0 }

// If returns n when the condition holds, and unknown otherwise.
func (n Num) If(condition bool) Num {
	if condition {
		return n
	}
	return Num{}
}

// Or returns n, or other when n is unknown.
func (n Num) Or(other Num) Num {
	if n.known {
		return n
	}
	return other
}

// Times multiplies.
func (n Num) Times(factor float64) Num { return Known(n.value * factor).If(n.known) }

// Over divides. Division by 0 is unknown.
func (n Num) Over(divisor float64) Num { return Known(n.value / divisor).If(n.known) }

// Plus adds; the sum is unknown if either part is.
func (n Num) Plus(other Num) Num { return Known(n.value + other.value).If(n.known && other.known) }

// PlusKnown adds the parts that are known; the sum is unknown if neither is.
func (n Num) PlusKnown(other Num) Num {
	return Known(n.value + other.value).If(n.known || other.known)
}

// Max returns the greater of the parts that are known.
func (n Num) Max(other Num) Num {
	if !n.known || other.known && other.value > n.value {
		return other
	}
	return n
}

// A Mean averages the known values added to it.
type Mean struct{ sum, weight float64 }

// Add includes n if it is known.
func (m *Mean) Add(n Num) { m.AddWeighted(n, 1) }

// AddWeighted includes n, if it is known, as if it were added weight times.
func (m *Mean) AddWeighted(n Num, weight float64) {
	if n.known {
		m.sum += n.value * weight
		m.weight += weight
	}
}

// Num returns the mean, unknown if nothing was added.
func (m Mean) Num() Num { return Known(m.sum).Over(m.weight) }

// UnmarshalJSON accepts a number, a boolean, or either in a string ("12", "40%").
// Anything else is unknown rather than an error, which would cost the row.
func (n *Num) UnmarshalJSON(raw []byte) error {
	*n = Num{}
	if whole, ok := wholeNumber(raw); ok {
		*n = Known(whole)
		return nil
	}
	if raw[0] == '"' {
		raw = bytes.Trim(raw, `"% `)
	}
	switch string(raw) {
	case "null":
	case "true", "True":
		*n = Flag(true)
	case "false", "False":
		*n = Flag(false)
	default:
		if f, err := strconv.ParseFloat(string(raw), 64); err == nil {
			*n = Known(f)
		}
	}
	return nil
}

// wholeNumber reads the commonest value, a few digits, in a fraction of the time that ParseFloat takes.
func wholeNumber(raw []byte) (whole int64, ok bool) {
	const exactDigits = 15
	for _, digit := range raw {
		if digit < '0' || digit > '9' {
			return 0, false
		}
		whole = 10*whole + int64(digit-'0')
	}
	return whole, len(raw) <= exactDigits
}

// MarshalJSONTo lets a Num be kept in a note.
func (n Num) MarshalJSONTo(enc *jsontext.Encoder) error {
	if !n.known {
		return enc.WriteToken(jsontext.Null)
	}
	return enc.WriteToken(jsontext.Float(n.value))
}
