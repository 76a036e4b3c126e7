package output

import (
	"slices"
	"time"

	"meraki-collector/internal/ledger"
	"meraki-collector/internal/ledger/series"
)

// A Destination is one place that series are sent to.
type Destination struct {
	Name string // that its cursor is stored under
	Sink Sink

	Labels       []series.Label // sorted; added to every series
	ResendPeriod ResendPeriod
	OutboxMaxAge time.Duration
	MostSamples  int // in one request
	MostInFlight int
	// Settings digests whatever may change the receiver's limits. What was learnt under others is forgotten.
	Settings uint32
}

// Resume returns the state to start a tick from, given what is stored.
func (d *Destination) Resume(stored ledger.Destination, known bool, s *ledger.Snapshot) ledger.Destination {
	state := stored.Clone()
	if !known {
		// A new destination gets the series as they are, and not the past of another's outbox.
		for _, c := range s.Chunks {
			state.Cursor.Delivered[c.Lane] = c.Stamp
		}
	}
	if state.Cursor.Labels == nil {
		state.Cursor.Labels = d.Labels
	}
	if state.Limits.Settings != d.Settings {
		state.Limits = ledger.Limits{Settings: d.Settings}
	}

	resent, sliced := map[int64]int64{}, map[int64]ledger.Slice{}
	for _, c := range s.Chunks {
		if slice, ok := state.Cursor.Sliced[c.Stamp]; ok {
			sliced[c.Stamp] = slice
		}
		if at, ok := state.Cursor.Resent[c.Stamp]; ok && c.Live() {
			resent[c.Stamp] = at
		} else if !known {
			resent[c.Stamp] = neverSent
		}
	}
	state.Cursor.Resent = resent
	state.Cursor.Sliced = sliced
	// An ending whose chunk is lost can never be made.
	state.Cursor.Relabel.Endings = slices.DeleteFunc(state.Cursor.Relabel.Endings, func(e ledger.Ending) bool {
		return !slices.ContainsFunc(s.Chunks, func(c *ledger.Chunk) bool { return c.Stamp == e.Chunk })
	})
	return state
}

// A Missed chunk is one whose stale markers the destination is still owed.
type Missed struct {
	Chunk   *ledger.Chunk
	Refused bool // otherwise it waited too long
}

// GiveUp moves the cursor past the chunks that have waited too long. It returns them
// with those that the receiver refused, and how many values are lost by the wait.
func (d *Destination) GiveUp(cursor *ledger.Cursor, s *ledger.Snapshot, now time.Time) (missed []Missed, lost int) {
	oldest := now.Add(-d.OutboxMaxAge).UnixMilli()
	for _, c := range s.Chunks {
		switch {
		case cursor.Undelivered(c) && c.Stamp < oldest:
			cursor.Delivered[c.Lane] = c.Stamp
			cursor.Resent[c.Stamp] = neverSent
			delete(cursor.Sliced, c.Stamp)
			lost += c.Size() - c.Markers()
			missed = append(missed, Missed{Chunk: c})
		case slices.Contains(cursor.Refused, c.Stamp):
			missed = append(missed, Missed{Chunk: c, Refused: true})
		}
	}
	cursor.Refused = nil
	return missed, lost
}
