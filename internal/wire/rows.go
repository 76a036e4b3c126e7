package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	quick "github.com/segmentio/encoding/json"
)

// ErrNoBody means that the answer held no document at all, as a 204 does.
var ErrNoBody = errors.New("the answer is empty")

// Errors is Meraki's error object, which sometimes arrives with status 200.
type Errors struct {
	Errors []string
}

// maxErrorsBytes is the longest list of errors that is decoded. Only its start is ever shown.
const maxErrorsBytes = 4096

func (e *Errors) Error() string { return strings.Join(e.Errors, "; ") }

var lenient = json.JoinOptions(
	json.MatchCaseInsensitiveNames(true),
	jsonv1.MatchCaseSensitiveDelimiter(true), // as in the quick decoder
	jsontext.AllowDuplicateNames(true),
	jsontext.AllowInvalidUTF8(true),
	// A field of the wrong type stays at its zero value, and decoding goes on.
	jsonv1.ReportErrorsWithLegacySemantics(true),
	json.WithUnmarshalers(json.UnmarshalFromFunc(decodeText)),
)

// decodeText keeps a number's digits as they came: ids of 18 digits do not survive a float.
func decodeText(dec *jsontext.Decoder, text *string) error {
	switch dec.PeekKind() {
	case '0', 't', 'f':
		raw, err := dec.ReadValue()
		*text = string(raw)
		return err
	default:
		return errors.ErrUnsupported
	}
}

// A Form is what an answer's document may look like.
type Form int

// The forms.
const (
	// AnyForm is a list, an {"items": [...]} envelope, a list of envelopes or a single object.
	AnyForm Form = iota
	// ListForm is any of those but a single object: a maintenance notice must not read as an empty list.
	ListForm
	// EnvelopeForm takes an envelope to be itself the row.
	EnvelopeForm
)

// An Answer is the rows of one body.
type Answer[Row any] struct {
	Rows   []Row
	Values []int32 // how many scalar values the JSON of each row held
	Memory int     // an upper estimate, in bytes
}

// decoders saves growing a buffer for each answer. One that has held a very long row is not kept.
var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

const keptBufferBytes = 256 << 10

// Read decodes a body into rows, holding only one row's JSON at a time. If
// beforeLarge is not nil, it is called once before the answer grows past a couple
// of megabytes, so that the caller can keep large answers from piling up.
func Read[Row any](body io.Reader, form Form, beforeLarge func() error) (Answer[Row], error) {
	r := rowReader[Row]{unwrap: form != EnvelopeForm, footprint: footprintOf(reflect.TypeFor[Row]())}
	dec := decoders.Get().(*jsontext.Decoder)
	dec.Reset(&r.meter, lenient)
	r.meter = meter{body: body, decodedTo: dec.InputOffset, beforeLarge: beforeLarge}
	err := r.document(dec)
	if r.meter.longestRead <= keptBufferBytes {
		dec.Reset(http.NoBody) // lets go of the rows
		decoders.Put(dec)
	}
	if err == nil && form == ListForm && !r.listed {
		err = errors.New("the answer is an object, not a list")
	}
	return Answer[Row]{Rows: r.rows, Values: r.values, Memory: r.meter.memory}, err
}

// Rows is Read for a small answer of any form.
func Rows[Row any](body io.Reader) ([]Row, error) {
	answer, err := Read[Row](body, AnyForm, nil)
	return answer.Rows, err
}

type rowReader[Row any] struct {
	rows      []Row
	values    []int32
	meter     meter
	footprint footprint

	unwrap bool
	odd    bool // a row had a field of an unexpected type
	listed bool // a list or an envelope was found
}

func (r *rowReader[Row]) document(dec *jsontext.Decoder) error {
	kind := dec.PeekKind()
	switch kind {
	case '[':
		return r.list(dec)
	case '{':
		return r.object(dec)
	}
	_, err := dec.ReadValue()
	switch {
	case errors.Is(err, io.EOF), err == nil && kind == 'n':
		return ErrNoBody
	case err != nil:
		return err
	}
	return fmt.Errorf("the answer is a JSON %v, not a list or an object", kind)
}

func (r *rowReader[Row]) list(dec *jsontext.Decoder) error {
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	for r.listed = true; dec.PeekKind() != ']'; {
		raw, err := dec.ReadValue()
		switch {
		case err != nil:
			return err
		case len(r.rows) >= MaxRows:
			return ErrTooManyRows
		case raw.Kind() != '{': // a null among the rows is no row
		case r.unwrap && dec.StackDepth() == 1 && bytes.Contains(raw, []byte(`"items"`)):
			if err := r.object(jsontext.NewDecoder(bytes.NewBuffer(raw.Clone()), lenient)); err != nil {
				return err
			}
		default:
			if err := r.add(raw); err != nil {
				return err
			}
		}
	}
	_, err := dec.ReadToken()
	return err
}

// object streams an envelope's items. If there turn out to be none, the other
// members, which it has set aside, are the row.
func (r *rowReader[Row]) object(dec *jsontext.Decoder) error {
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	members, enveloped, inList := []byte{'{'}, false, r.listed
	for dec.PeekKind() != '}' {
		raw, err := dec.ReadValue()
		if err != nil {
			return err
		}
		name := string(raw)
		// A network's event log is the one list whose envelope has a name of its own for it.
		if r.unwrap && (name == `"items"` || name == `"events"`) {
			enveloped, r.listed = true, true
			if dec.PeekKind() == '[' {
				if err := r.list(dec); err != nil {
					return err
				}
				continue
			}
		}
		if raw, err = dec.ReadValue(); err != nil {
			return err
		}
		if len(members)+len(raw) > MaxRowBytes {
			return ErrRowTooLong
		}
		if err := r.meter.allow(len(members) + len(raw)); err != nil {
			return err
		}
		// A row's errors are its own, such as a port's.
		if name == `"errors"` && !inList {
			if len(raw) > maxErrorsBytes {
				return &Errors{Errors: []string{string(raw[:maxErrorsBytes])}}
			}
			var reported Errors
			if raw.Kind() == '"' && len(raw) > len(`""`) {
				raw = slices.Concat([]byte("["), raw, []byte("]"))
			}
			if decode(raw, &reported.Errors); len(reported.Errors) > 0 {
				return &reported
			}
		}
		members = append(append(append(append(members, name...), ':'), raw...), ',')
	}
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	if !enveloped && len(members) > 1 {
		members[len(members)-1] = '}'
		return r.add(members)
	}
	return nil
}

func (r *rowReader[Row]) add(raw []byte) error {
	parts := censusOf(raw)
	memory := r.footprint.of(raw, parts)
	if err := r.meter.allow(memory); err != nil {
		return err
	}
	r.meter.memory += memory
	r.values = append(r.values, int32(parts.scalars))

	var zero Row
	r.rows = append(r.rows, zero)
	row := &r.rows[len(r.rows)-1]
	// Leniency takes three times as long, so it starts with the first row that needs it.
	if !r.odd {
		r.odd = quick.Unmarshal(raw, row) != nil
	}
	if r.odd {
		*row = zero
		decode(raw, row)
	}
	return nil
}

// decode reads JSON that is known to be well formed, so any error is about a
// field of an unexpected type, which is rightly left unknown.
func decode(raw []byte, into any) { _ = json.Unmarshal(raw, into, lenient) }

// Only returns the one row of an answer that is a single object, or the zero
// row, whose fields are all unknown, if the object was empty.
func Only[Row any](rows []Row) Row {
	if len(rows) == 0 {
		var zero Row
		return zero
	}
	return rows[0]
}
