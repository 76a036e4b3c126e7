package ledger

import (
	"time"

	"meraki-collector/internal/budget"
	"meraki-collector/internal/ledger/series"
	"meraki-collector/internal/schedule"
)

// TickState is what one tick tells the next, besides records and series. It is stored in the manifest.
type TickState struct {
	Ticks    []time.Time // the latest scheduled times that were run
	Delays   []float64   `json:",omitempty"` // how many seconds after their scheduled times the latest ticks came
	Finished time.Time   // when the last tick ended
	// Interrupted is the log's last timestamp when a tick was last found to have stopped
	// half way. A receiver may have the chunks up to it although no cursor says so.
	Interrupted int64 `json:",omitzero"`

	Destinations map[string]DestinationState `json:",omitempty"`
	EventHealth  EventHealth                 `json:",omitzero"`

	TokenBucket  budget.State  `json:"Budget"`
	EgressShare  budget.Limits `json:"Share,omitzero"` // the share of a common source address
	Plan         schedule.Plan
	PlanInputs   PlanInputs            `json:"Solved"`
	SeriesBudget schedule.SeriesBudget `json:"Fit,omitzero"` // what is left out to keep within it
	Lockout      Lockout               `json:"Refusal,omitzero"`
	SlowJobs     map[string]int        `json:"Slow,omitempty"` // seconds that a slow job's request last took

	// FirstSweep is the backlog of first polls that the plan makes room for.
	FirstSweep schedule.FirstSweep `json:",omitzero"`
	// UnpolledSince says, by job, since when some target has been waiting for its first poll.
	UnpolledSince   map[string]time.Time `json:",omitempty"`
	UnloggedChanges []UnloggedChange     `json:"Surprises,omitempty"`

	Collectors       map[string]CollectorRuns `json:",omitempty"`
	HistogramBuckets []float64                `json:"Buckets"` // of the duration histogram in Counters
	Counters         []series.Sample          `json:"-"`
}

// PlanInputs says what the plan was solved for.
type PlanInputs struct {
	At             time.Time
	SettingsDigest uint32 `json:"Settings"`
}

// A Lockout is the back-off from an organization that rejects the key, or does not let it in.
type Lockout struct {
	Ticks  int // in a row
	Until  time.Time
	Reason string
}

// An UnloggedChange is a change that the daily recheck found, and that the change log may yet announce.
type UnloggedChange struct {
	Group   string
	Network string `json:",omitempty"` // empty for the organization's own settings
	Found   time.Time
}

// CollectorRuns is a collector's recent history.
type CollectorRuns struct {
	Succeeded int64 // Unix seconds
	Failures  int   `json:",omitzero"` // ticks in a row
}
