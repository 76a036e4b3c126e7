package wire

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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

var tolerant = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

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
	Memory int     // an estimate, in bytes
}

// tokenizers saves growing a buffer for each answer. One that has held a very long value is not kept.
var tokenizers = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

const keptBufferBytes = 256 << 10

// Read decodes a body into rows, which must be structs, without holding the body. If
// beforeLarge is not nil, it is called once before the answer grows past a couple
// of megabytes, so that the caller can keep large answers from piling up.
func Read[Row any](body io.Reader, form Form, beforeLarge func() error) (Answer[Row], error) {
	tokens := tokenizers.Get().(*jsontext.Decoder)
	m := &meter{body: body, decodedTo: tokens.InputOffset, beforeLarge: beforeLarge}
	tokens.Reset(m, tolerant)
	r := rowReader[Row]{
		decoder: decoder{tokens: tokens, meter: m, lastLength: map[*layout]int{}},
		layout:  layoutOf(reflect.TypeFor[Row]()),
		unwrap:  form != EnvelopeForm,
	}
	err := r.document()
	if m.longestRead <= keptBufferBytes {
		tokens.Reset(http.NoBody) // lets go of the body
		tokenizers.Put(tokens)
	}
	if err == nil && form == ListForm && !r.listed {
		err = errors.New("the answer is an object, not a list")
	}
	return Answer[Row]{Rows: r.rows, Values: r.values, Memory: m.memory}, err
}

// Rows is Read for a small answer of any form.
func Rows[Row any](body io.Reader) ([]Row, error) {
	answer, err := Read[Row](body, AnyForm, nil)
	return answer.Rows, err
}

// A rowReader finds the rows in a document.
type rowReader[Row any] struct {
	decoder
	layout *layout
	unwrap bool // an object with "items" is an envelope

	rows   []Row
	values []int32
	listed bool // a list or an envelope was found
}

// A place is where in the document an object is.
type place int

const (
	atTop      place = iota // it is the document: a row, an envelope or an error
	inTopList               // a row or an envelope
	inEnvelope              // a row
)

func (r *rowReader[Row]) document() error {
	kind := r.tokens.PeekKind()
	switch kind {
	case '[':
		return r.rowList(inTopList)
	case '{':
		return r.rowOrEnvelope(atTop, new(Row))
	}
	err := r.skip()
	switch {
	case errors.Is(err, io.EOF), err == nil && kind == 'n':
		return ErrNoBody
	case err != nil:
		return err
	}
	return fmt.Errorf("the answer is a JSON %v, not a list or an object", kind)
}

func (r *rowReader[Row]) rowList(at place) error {
	r.listed = true
	entered, err := r.enter('[')
	if !entered {
		return err
	}
	scratch := new(Row)
	for r.tokens.PeekKind() != ']' {
		r.meter.beginRow()
		if err := r.rowOrEnvelope(at, scratch); err != nil {
			return err
		}
	}
	_, err = r.tokens.ReadToken()
	return err
}

// rowOrEnvelope decodes an object's members into scratch, and keeps that as a row unless
// one of them turns out to be an envelope's items. A null among the rows is no row.
func (r *rowReader[Row]) rowOrEnvelope(at place, scratch *Row) error {
	entered, err := r.enter('{')
	if !entered {
		return err
	}
	row := reflect.ValueOf(scratch).Elem()
	row.SetZero()
	scalarsBefore := r.scalars
	enveloped := false
	members := 0
	for ; ; members++ {
		token, err := r.tokens.ReadToken()
		if err != nil {
			return err
		}
		if token.Kind() == '}' {
			break
		}
		switch name := token.String(); {
		case name == "items" && r.unwrap && at != inEnvelope:
			enveloped = true
			err = r.rowList(inEnvelope)
		case name == "errors" && at == atTop: // in a list they are the row's own, such as a port's
			err = r.reportedErrors()
		default:
			err = r.member(r.layout.fieldNamed(name), row)
		}
		if err != nil {
			return err
		}
	}
	if enveloped || at == atTop && members == 0 {
		return nil
	}
	return r.keep(scratch, r.scalars-scalarsBefore)
}

func (r *rowReader[Row]) keep(row *Row, scalars int) error {
	if len(r.rows) >= MaxRows {
		return ErrTooManyRows
	}
	r.rows = append(r.rows, *row)
	r.values = append(r.values, int32(scalars))
	// A row counts twice, for the copy made as the list grows.
	return r.meter.take(2 * int(reflect.TypeFor[Row]().Size()))
}

// reportedErrors reads the value of "errors", and returns it as an *Errors unless it is empty.
func (r *rowReader[Row]) reportedErrors() error {
	raw, err := r.whole()
	if err != nil {
		return err
	}
	if len(raw) > maxErrorsBytes {
		return &Errors{Errors: []string{string(raw[:maxErrorsBytes])}}
	}
	var messages []jsontext.Value
	if raw.Kind() == '"' && len(raw) > len(`""`) {
		messages = append(messages, raw)
	} else if json.Unmarshal(raw, &messages, tolerant) != nil || len(messages) == 0 {
		return nil
	}
	reported := &Errors{}
	for _, message := range messages {
		reported.Errors = append(reported.Errors, textOf(message))
	}
	return reported
}

// Only returns the one row of an answer that is a single object, or the zero
// row, whose fields are all unknown, if the object was empty.
func Only[Row any](rows []Row) Row {
	if len(rows) == 0 {
		var zero Row
		return zero
	}
	return rows[0]
}
