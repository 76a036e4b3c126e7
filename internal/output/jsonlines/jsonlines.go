// Package jsonlines writes events as JSON, one to a line.
package jsonlines

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"meraki-collector/internal/ledger/event"
	"meraki-collector/internal/output"
)

// Sink is the output.EventSink of standard output, or of a file.
type Sink struct{ Writer io.Writer }

// SendEvents implements output.EventSink. It writes a line at a time, so that a log line from
// another goroutine cannot land inside one, and so that Lambda makes a record of each.
func (s Sink) SendEvents(_ context.Context, events []event.Event) output.Reply {
	var line bytes.Buffer
	encoder := jsontext.NewEncoder(&line, jsontext.EscapeForJS(true))
	for _, e := range events {
		line.Reset()
		if err := e.WriteLine(encoder); err != nil {
			return output.Reply{Outcome: output.Rejected, Err: fmt.Errorf("encoding an event: %w", err)}
		}
		if _, err := s.Writer.Write(line.Bytes()); err != nil {
			return output.Reply{Outcome: output.Misconfigured, Err: fmt.Errorf("writing events: %w", err)}
		}
	}
	return output.Reply{}
}
