// Package event holds the records of things that happened, as opposed to samples of how things are.
package event

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// An Event is something that happened once in an organization.
type Event struct {
	Time     time.Time // when it happened, by Meraki's account
	ID       string    // the same each time that it is delivered
	Name     string
	OrgID    string
	Severity Severity `json:",omitzero"`
	Message  string
	Fields   []Field // none has an empty value
}

// A Field is one fact about an event.
type Field struct{ Name, Value string }

// Severity says how much attention an event needs.
type Severity int

// The severities.
const (
	Info Severity = iota
	Warning
	Error
)

func (s Severity) String() string { return [...]string{"info", "warning", "error"}[s] }

// WriteLine writes the event as one flat JSON object.
func (e Event) WriteLine(to *jsontext.Encoder) error {
	members := append([]Field{
		{"time", e.Time.UTC().Format(time.RFC3339Nano)}, {"id", e.ID}, {"event", e.Name}, {"org_id", e.OrgID},
		{"message", e.Message}, {"level", e.Severity.String()},
	}, e.Fields...)
	tokens := []jsontext.Token{jsontext.BeginObject}
	for _, member := range members {
		tokens = append(tokens, jsontext.String(member.Name), jsontext.String(member.Value))
	}
	for _, token := range append(tokens, jsontext.EndObject) {
		if err := to.WriteToken(token); err != nil {
			return err
		}
	}
	return nil
}
