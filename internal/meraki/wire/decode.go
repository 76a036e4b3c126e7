package wire

import (
	"bytes"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A decoder fills Go values from JSON tokens. It differs from a general one in three ways. A value of the
// wrong type costs only its own field, which stays unknown. Memory is counted before it is taken, since
// decoded rows can be a hundred times their JSON. And it counts the values that it passes, used or not.
type decoder struct {
	tokens *jsontext.Decoder
	meter  *meter

	keepPrivate bool

	scalars int // strings, numbers, booleans and nulls so far, at any depth

	// lastLength is that of the last list of each type. The next is usually as long.
	lastLength map[*layout]int
}

// value decodes the next JSON value.
func (d *decoder) value(l *layout, into reflect.Value) error {
	switch l.kind {
	case textKind:
		return d.text(into)
	case numKind:
		return d.num(into)
	case privateKind, fingerprintKind:
		return d.private(l.kind, into)
	case structKind:
		return d.object(l, into)
	case sliceKind:
		return d.list(l, into)
	case mapKind:
		return d.dictionary(l, into)
	default:
		return d.unmarshal(into)
	}
}

// whole returns the next value as it came. The bytes are valid until the next read.
func (d *decoder) whole() (jsontext.Value, error) {
	raw, err := d.tokens.ReadValue()
	if err != nil {
		return nil, err
	}
	d.scalars += scalarsIn(raw)
	return raw, nil
}

func (d *decoder) skip() error {
	_, err := d.whole()
	return err
}

// enter reads the bracket that opens the next value. If the value is of another kind, it is skipped.
func (d *decoder) enter(bracket jsontext.Kind) (entered bool, err error) {
	if d.tokens.PeekKind() != bracket {
		return false, d.skip()
	}
	_, err = d.tokens.ReadToken()
	return err == nil, err
}

func (d *decoder) text(into reflect.Value) error {
	raw, err := d.whole()
	if err != nil {
		return err
	}
	into.SetString(textOf(raw))
	return d.meter.take(into.Len())
}

// textOf keeps a number's digits as they came, since ids of 18 digits do not survive a float.
// A null, a list and an object have no text.
func textOf(raw jsontext.Value) string {
	switch raw.Kind() {
	case '"':
		var room [64]byte
		text, _ := jsontext.AppendUnquote(room[:0], raw) // the error is for invalid UTF-8, which it has replaced
		return string(text)
	case '0', 't', 'f':
		return string(raw)
	default:
		return ""
	}
}

// private keeps a list or an object as its JSON, since the value of a setting can be one.
func (d *decoder) private(kind layoutKind, into reflect.Value) error {
	raw, err := d.whole()
	if err != nil {
		return err
	}
	var text string
	switch {
	case !d.keepPrivate:
	case raw.Kind() == '{', raw.Kind() == '[':
		text = Clip(strings.ToValidUTF8(string(raw), "\uFFFD"))
	default:
		text = Clip(textOf(raw))
	}
	if kind == fingerprintKind {
		fingerprint, _ := reflect.TypeAssert[*Fingerprint](into.Addr())
		*fingerprint = Fingerprint{Sum: sumOf(raw), Text: Private(text)}
	} else {
		into.SetString(text)
	}
	return d.meter.take(len(text))
}

// num is a quicker unmarshal for the commonest type.
func (d *decoder) num(into reflect.Value) error {
	raw, err := d.whole()
	if err != nil {
		return err
	}
	n, _ := reflect.TypeAssert[*Num](into.Addr())
	return n.UnmarshalJSON(raw)
}

// unmarshal is for a type that decodes itself. A value that it cannot read stays unknown.
func (d *decoder) unmarshal(into reflect.Value) error {
	raw, err := d.whole()
	if err != nil {
		return err
	}
	// An object may be kept as a map of its members.
	if raw.Kind() == '{' {
		const memberBytes = 64
		if err := d.meter.take(len(raw) + memberBytes*bytes.Count(raw, []byte(":"))); err != nil {
			return err
		}
	}
	target, _ := reflect.TypeAssert[json.Unmarshaler](into.Addr())
	if err := target.UnmarshalJSON(raw); err != nil {
		into.SetZero()
	}
	return nil
}

func (d *decoder) object(l *layout, into reflect.Value) error {
	entered, err := d.enter('{')
	if !entered {
		return err
	}
	for d.tokens.PeekKind() != '}' {
		name, err := d.name()
		if err != nil {
			return err
		}
		if err := d.member(l.fieldNamed(name), into); err != nil {
			return err
		}
	}
	_, err = d.tokens.ReadToken()
	return err
}

// name reads the name of an object's next member. The bytes are valid until the next read.
func (d *decoder) name() ([]byte, error) {
	quoted, err := d.tokens.ReadValue()
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(quoted, '\\') >= 0 {
		return []byte(textOf(quoted)), nil
	}
	return quoted[1 : len(quoted)-1], nil
}

// member decodes the next value into a field of a struct, or skips it if the field is nil.
func (d *decoder) member(f *field, of reflect.Value) error {
	if f == nil {
		return d.skip()
	}
	return d.value(f.layout, of.FieldByIndex(f.index))
}

// list leaves the slice nil unless there is a list, as its length is then unknown.
func (d *decoder) list(l *layout, into reflect.Value) error {
	entered, err := d.enter('[')
	if !entered {
		return err
	}
	into.SetZero()
	length := 0
	for d.tokens.PeekKind() != ']' {
		if length == into.Cap() {
			more := max(1, length, d.lastLength[l]-length)
			// The old array is still there while the new one is filled.
			if err := d.meter.take((length + more) * int(into.Type().Elem().Size())); err != nil {
				return err
			}
			into.Grow(more)
		}
		into.SetLen(length + 1)
		if err := d.value(l.element, into.Index(length)); err != nil {
			return err
		}
		length++
	}
	if length == 0 {
		into.Set(reflect.MakeSlice(into.Type(), 0, 0))
	}
	d.lastLength[l] = length
	_, err = d.tokens.ReadToken()
	return err
}

func (d *decoder) dictionary(l *layout, into reflect.Value) error {
	entered, err := d.enter('{')
	if !entered {
		return err
	}
	into.Set(reflect.MakeMap(into.Type()))
	key := reflect.New(into.Type().Key()).Elem()
	element := reflect.New(into.Type().Elem()).Elem()
	entryBytes := int(key.Type().Size() + element.Type().Size())
	for {
		name, err := d.tokens.ReadToken()
		if err != nil || name.Kind() == '}' {
			return err
		}
		key.SetString(name.String())
		// A map's table has eight entries at least, and is at times half empty and being copied.
		entries := 3
		if into.Len() == 0 {
			entries = 8
		}
		if err := d.meter.take(key.Len() + entries*entryBytes); err != nil {
			return err
		}
		element.SetZero()
		if err := d.value(l.element, element); err != nil {
			return err
		}
		into.SetMapIndex(key, element)
	}
}

// scalarsIn counts the strings, numbers, booleans and nulls in a well-formed JSON value, but not its members' names.
func scalarsIn(raw jsontext.Value) int {
	if raw[0] != '{' && raw[0] != '[' {
		return 1
	}
	var commas, containers, empty int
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
	values := 1 + commas + containers - empty
	return values - containers
}
