package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// ErrNoBody means that the answer held no document at all, as a 204 does.
var ErrNoBody = errors.New("the answer is empty")

// MaxRows bounds one page. The largest that we ask for has 100,000.
const MaxRows = 100_000

// ErrTooManyRows means that a page is past MaxRows.
var ErrTooManyRows = fmt.Errorf("the answer is over the limit of %d rows", MaxRows)

// Errors is Meraki's error object, which sometimes arrives with status 200.
type Errors struct {
	Errors []string
}

func (e *Errors) Error() string { return strings.Join(e.Errors, "; ") }

var (
	tolerant = json.JoinOptions(
		json.MatchCaseInsensitiveNames(true),
		jsontext.AllowDuplicateNames(true),
		jsontext.AllowInvalidUTF8(true),
	)
	lenient = json.JoinOptions(
		tolerant,
		// A field of the wrong type stays at its zero value, and decoding goes on.
		jsonv1.ReportErrorsWithLegacySemantics(true),
		json.WithUnmarshalers(json.UnmarshalFromFunc(decodeText)),
	)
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

// Rows decodes a body into rows, holding only one row's JSON at a time. The
// body may be a list, an {"items": [...]} envelope, a list of envelopes or a
// single object. With unwrap false, an envelope is itself the row.
func Rows[Row any](body io.Reader, unwrap bool) ([]Row, error) {
	return (&rowReader[Row]{unwrap: unwrap}).read(body)
}

// List is Rows for a listing. An object that is no envelope, such as a
// maintenance notice, is then an error: it must not read as an empty list.
func List[Row any](body io.Reader) ([]Row, error) {
	r := rowReader[Row]{unwrap: true}
	rows, err := r.read(body)
	if err == nil && !r.listed {
		return nil, errors.New("the answer is an object, not a list")
	}
	return rows, err
}

func (r *rowReader[Row]) read(body io.Reader) ([]Row, error) {
	dec := jsontext.NewDecoder(body, lenient)
	var err error
	switch kind := dec.PeekKind(); kind {
	case '[':
		err = r.list(dec)
	case '{':
		err = r.object(dec)
	default:
		if _, err = dec.ReadValue(); errors.Is(err, io.EOF) || err == nil && kind == 'n' {
			return nil, ErrNoBody
		} else if err == nil {
			err = fmt.Errorf("the answer is a JSON %v, not a list or an object", kind)
		}
	}
	return r.rows, err
}

type rowReader[Row any] struct {
	rows   []Row
	unwrap bool
	odd    bool // a row had a field of an unexpected type
	listed bool // a list or an envelope was found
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
			r.add(raw)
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
		if r.unwrap && name == `"items"` {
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
		if name == `"errors"` && !inList { // a row's errors are its own, such as a port's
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
		r.add(members)
	}
	return nil
}

func (r *rowReader[Row]) add(raw []byte) {
	var zero Row
	r.rows = append(r.rows, zero)
	row := &r.rows[len(r.rows)-1]
	// Leniency takes a third longer, so it starts with the first row that needs it.
	if r.odd = r.odd || json.Unmarshal(raw, row, tolerant) != nil; r.odd {
		*row = zero
		decode(raw, row)
	}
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
