package ledger

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"meraki-collector/internal/ledger/event"
	"meraki-collector/internal/ledger/state"
)

var eventTime = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// commitEvents commits some events of about a kilobyte, prunes the store, and opens it again cold.
func commitEvents(t *testing.T, l *Ledger, count int, now time.Time) *Ledger {
	t.Helper()
	for i := range count {
		l.Events.Add([]event.Event{{Time: now.Add(-time.Duration(i) * time.Second), ID: fmt.Sprint(i), Message: strings.Repeat("x", 1000)}})
	}
	if _, err := l.Commit(t.Context(), "token", now); err != nil {
		t.Fatal(err)
	}
	if err := l.Prune(t.Context()); err != nil {
		t.Fatal(err)
	}
	return openEvents(t, l.store)
}

func openEvents(t *testing.T, store state.Store) *Ledger {
	t.Helper()
	l, err := Open(t.Context(), store, nil)
	if err != nil {
		t.Fatal(err)
	}
	l.Events.SendTo([]string{"a", "b"})
	return l
}

func TestEventsWaitForEveryDestination(t *testing.T) {
	l := commitEvents(t, openEvents(t, state.NewMemory()), 500, eventTime)
	batches := l.Events.Awaiting("a")
	oldest, err := batches[0].Events()
	if err != nil || len(batches) != 3 || oldest[0].ID != "499" {
		t.Fatalf("%d batches, from %s: %v", len(batches), oldest[0].ID, err)
	}
	l.Events.Acknowledge("a", batches)
	l = commitEvents(t, l, 0, eventTime)
	if len(l.Events.Awaiting("a")) != 0 || l.Events.Waiting() != 500 {
		t.Errorf("%d events wait for b", l.Events.Waiting())
	}
	l.Events.SendTo([]string{"a"})
	if l.Events.Waiting() != 0 {
		t.Errorf("%d events wait for a destination that is gone", l.Events.Waiting())
	}
}

func TestOldAndLostEventsAreCounted(t *testing.T) {
	l := commitEvents(t, openEvents(t, state.NewMemory()), 3, eventTime)
	l = commitEvents(t, l, 5, eventTime.Add(time.Hour))
	early := l.Events.Expire(eventTime.Add(MaxEventAge))
	late := l.Events.Expire(eventTime.Add(MaxEventAge + time.Minute))
	if early != 0 || late != 3 {
		t.Errorf("%d expired in time, and %d after", early, late)
	}
	l = commitEvents(t, l, 0, eventTime.Add(time.Hour))
	if err := l.store.Prune(t.Context(), func(string) bool { return false }); err != nil {
		t.Fatal(err)
	}
	l = openEvents(t, l.store)
	if l.Events.Lost != 5 || l.Events.Waiting() != 0 {
		t.Errorf("%d are lost, and %d wait", l.Events.Lost, l.Events.Waiting())
	}
}

func TestTheOldestEventsMakeRoom(t *testing.T) {
	o := &EventOutbox{batches: []*EventBatch{{Count: 10}, {Count: 20}, {Count: MaxWaitingEvents - 25}}}
	if expired := o.Expire(time.UnixMilli(0)); expired != 10 || len(o.batches) != 2 {
		t.Errorf("%d expired, and %d batches are left", expired, len(o.batches))
	}
}
