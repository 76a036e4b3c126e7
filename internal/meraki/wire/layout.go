package wire

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
)

// A layout is what the decoder needs to know of a Go type. It is worked out once for each row type.
type layout struct {
	kind    layoutKind
	fields  []field // of a struct
	element *layout // of a slice or a map
}

type layoutKind int

const (
	textKind layoutKind = iota
	structKind
	sliceKind
	mapKind
	numKind
	privateKind
	fingerprintKind
	unmarshalerKind // such as Time
)

// A field is an exported field of a struct, or of one that it embeds.
type field struct {
	name   string
	index  []int
	layout *layout
}

var layouts sync.Map // by type

// layoutOf panics on a type that could not tell "unknown" from 0 or false, since that is a mistake in a group.
func layoutOf(t reflect.Type) *layout {
	if known, ok := layouts.Load(t); ok {
		return known.(*layout)
	}
	var l *layout
	switch {
	case t == reflect.TypeFor[Num]():
		l = &layout{kind: numKind}
	case t == reflect.TypeFor[Private]():
		l = &layout{kind: privateKind}
	case t == reflect.TypeFor[Fingerprint]():
		l = &layout{kind: fingerprintKind}
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		l = &layout{kind: unmarshalerKind}
	case t.Kind() == reflect.String:
		l = &layout{kind: textKind}
	case t.Kind() == reflect.Struct:
		l = &layout{kind: structKind, fields: fieldsOf(t)}
	case t.Kind() == reflect.Slice:
		l = &layout{kind: sliceKind, element: layoutOf(t.Elem())}
	case t.Kind() == reflect.Map && t.Key() == reflect.TypeFor[string]():
		l = &layout{kind: mapKind, element: layoutOf(t.Elem())}
	default:
		panic(fmt.Sprintf("a row cannot hold a %s; use a string, wire.Num, wire.Time, or a struct, slice or map of them", t))
	}
	layouts.Store(t, l)
	return l
}

func fieldsOf(t reflect.Type) []field {
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		tagged, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if f.Anonymous || !f.IsExported() || tagged == "-" {
			continue
		}
		fields = append(fields, field{name: cmp.Or(tagged, f.Name), index: f.Index, layout: layoutOf(f.Type)})
	}
	return fields
}

// fieldNamed finds a struct's field, whatever the case of its letters. It returns nil if there is none.
func (l *layout) fieldNamed(name []byte) *field {
	for i := range l.fields {
		f := &l.fields[i]
		if len(f.name) == len(name) && sameLetters(f.name, name) {
			return f
		}
	}
	return nil
}

// sameLetters is a quicker EqualFold for ASCII names of one length.
func sameLetters(a string, b []byte) bool {
	const lowerCaseBit = 'a' - 'A'
	for i := range b {
		if a[i]|lowerCaseBit != b[i]|lowerCaseBit {
			return false
		}
	}
	return true
}
