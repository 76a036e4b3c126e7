package output_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"meraki-collector/internal/fixture"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/ledger/event"
	"meraki-collector/internal/ledger/state"
	"meraki-collector/internal/output"
)

// A scriptedSink gives its replies in turn, and then accepts.
type scriptedSink struct {
	replies []output.Reply
	asked   []string
}

func (s *scriptedSink) SendEvents(_ context.Context, events []event.Event) (reply output.Reply) {
	var ids string
	for _, e := range events {
		ids += e.ID
	}
	s.asked = append(s.asked, ids)
	if len(s.replies) > 0 {
		reply = s.replies[0]
		s.replies = s.replies[1:]
	}
	if reply.Outcome != output.Accepted {
		reply.Err = errors.New("no")
	}
	return reply
}

func TestEventsAreKeptUntilTakenOrRefused(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	l, err := ledger.Open(t.Context(), state.NewMemory(), nil)
	if err != nil {
		t.Fatal(err)
	}
	l.Events.SendTo([]string{"logs"})
	for _, ids := range []string{"ab", "cd", "ef"} {
		l.Events.Add([]event.Event{{ID: ids[:1]}, {ID: ids[1:]}})
		if _, err := l.Commit(t.Context(), "token", now); err != nil {
			t.Fatal(err)
		}
	}
	down := output.Reply{Outcome: output.Unavailable}
	for name, c := range map[string]struct {
		replies []output.Reply
		want    string
	}{
		"a stale connection":  {[]output.Reply{down}, "asked ab ab cd ef: 3 settled, 6 sent, 0 refused"},
		"one batch fails":     {[]output.Reply{down, down}, "asked ab ab cd ef: 2 settled, 4 sent, 0 refused, waiting"},
		"down":                {[]output.Reply{down, down, down, down}, "asked ab ab cd cd: 0 settled, 0 sent, 0 refused, waiting"},
		"no answer in time":   {[]output.Reply{{Outcome: output.Unavailable, Took: 15 * time.Second}}, "asked ab: 0 settled, 0 sent, 0 refused, waiting"},
		"a wrong key":         {[]output.Reply{{Outcome: output.Misconfigured}}, "asked ab: 0 settled, 0 sent, 0 refused, waiting"},
		"a rate limit":        {[]output.Reply{{}, {Outcome: output.Throttled, RetryAfter: time.Minute}}, "asked ab cd: 1 settled, 2 sent, 0 refused, waiting until 00:01:00"},
		"partly refused":      {[]output.Reply{{Outcome: output.Rejected, Stored: 1}}, "asked ab cd ef: 3 settled, 5 sent, 1 refused"},
		"one event too large": {[]output.Reply{{Outcome: output.TooLarge}, {Outcome: output.TooLarge}}, "asked ab a b cd ef: 3 settled, 5 sent, 1 refused"},
	} {
		sink := &scriptedSink{replies: c.replies}
		result := output.EventDestination{Sink: sink}.Deliver(t.Context(), l.Events.Awaiting("logs"), fixture.NewClock(now), now.Add(time.Minute))
		got := fmt.Sprintf("asked %s: %d settled, %d sent, %d refused", strings.Join(sink.asked, " "), len(result.Done), result.Sent, result.Refused)
		if result.Err != nil {
			got += ", waiting"
		}
		if !result.RetryAt.IsZero() {
			got += " until " + result.RetryAt.Format(time.TimeOnly)
		}
		if got != c.want {
			t.Errorf("%s: %s; want %s", name, got, c.want)
		}
	}
}
