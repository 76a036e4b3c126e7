// Package tick is one invocation of the collector, the same in Lambda and on
// the command line:
//
//	take the lease (lease.go) → load state → poll what is due → commit → send → commit, release
//
// It keeps the lease and the deadlines, and says when to commit. Package poll does
// the polling, and package output the sending.
package tick

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"math"
	"slices"
	"strings"
	"time"

	"meraki-collector/internal/budget/egress"
	"meraki-collector/internal/clock"
	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/ledger/state"
	"meraki-collector/internal/meraki"
	"meraki-collector/internal/meraki/wire"
	"meraki-collector/internal/output"
	"meraki-collector/internal/poll"
	"meraki-collector/internal/schedule"
	"meraki-collector/internal/telemetry"
)

// A Collector runs one organization's ticks, one at a time. Set the exported
// fields before the first. The rest is a cache: a new Collector on the same
// store carries on where this one stopped.
type Collector struct {
	Config            *config.Config
	Groups            []*group.Group
	Store             state.Store
	API               *meraki.Client
	Destinations      []*output.Destination
	EventDestinations []output.EventDestination
	Egress            *egress.Group // nil unless a source address is shared
	Observer          Observer      // nil unless the collector is scraped
	Clock             clock.Clock
	Log               *slog.Logger
	// TickLog gets the one line of each tick, which alarms are made from. If nil, Log does.
	TickLog *slog.Logger

	selection *schedule.Selection
	ledger    *ledger.Ledger
	inventory poll.InventoryCache
}

// A Summary says what a tick did.
type Summary struct {
	Time    time.Time `json:"time"`
	Skipped string    `json:"skipped,omitempty"` // why it did not poll
	Seconds float64   `json:"seconds"`
	// LeaseHeld means that it was skipped because another tick, which may be dead, had the lease.
	LeaseHeld bool `json:"-"`

	Calls     int               `json:"calls"`
	Budget    int               `json:"budget"` // the calls that a minute allows
	Throttled int               `json:"throttled"`
	Backlog   int               `json:"backlog"` // requests left due
	Groups    []string          `json:"groups"`  // that were polled
	Failed    map[string]string `json:"failed,omitempty"`

	Problems telemetry.Problems `json:"problems,omitempty"`

	Series           int     `json:"series"`          // live
	Samples          int     `json:"samples"`         // sent, re-sends and stale markers included
	Events           int     `json:"events,omitzero"` // sent, counted for each destination
	SentBytes        int     `json:"sent_bytes"`
	OutboxAgeSeconds float64 `json:"outbox_age_seconds"`

	WriteUnits    int `json:"write_units"`
	ManifestBytes int `json:"manifest_bytes"`
}

// Tick runs the tick scheduled for a time; the zero time means now. It returns
// an error if state, collection or delivery failed as a whole. Cancelling ctx
// makes it commit what it has and return within seconds.
func (c *Collector) Tick(ctx context.Context, scheduled time.Time) (Summary, error) {
	return c.tick(ctx, scheduled, false)
}

// Once polls everything that is due, however long that takes, and lets nothing expire meanwhile.
func (c *Collector) Once(ctx context.Context) (Summary, error) {
	return c.tick(ctx, time.Time{}, true)
}

// Ledger returns the state as the last tick left it, or nil if that tick failed to commit.
func (c *Collector) Ledger() *ledger.Ledger { return c.ledger }

// Inventory returns the inventory of the last tick, or nil if it is not known.
func (c *Collector) Inventory() *inventory.Inventory { return c.inventory.Get() }

// How long a cancelled tick goes on sending, and storing.
const (
	sendGrace  = 2 * time.Second
	storeGrace = 4 * time.Second
)

func (c *Collector) tick(ctx context.Context, scheduled time.Time, once bool) (Summary, error) {
	if c.selection == nil {
		c.selection = schedule.Select(c.Config, c.Groups)
	}
	r := &run{Collector: c, token: strings.ToLower(rand.Text()[:10]), started: c.Clock.Now(), once: once}
	r.summary.Time = scheduled
	if scheduled.IsZero() {
		r.summary.Time = r.started
	}
	tookOver, err := r.acquire(ctx)
	if errors.Is(err, state.ErrLeaseHeld) {
		r.summary.Skipped = "another tick held the lease for as long as this one could wait"
		r.summary.LeaseHeld = true
		return r.logSummary(nil)
	} else if err != nil {
		return r.logSummary(err)
	}

	storing, cancel := r.withGrace(ctx, storeGrace, r.deadlines.end)
	defer cancel()
	if err := r.open(storing, tookOver); err != nil {
		c.ledger = nil
		if !tookOver { // otherwise the next tick must still know to fence the old holder out
			r.release(storing)
		}
		return r.logSummary(err)
	}
	if !scheduled.IsZero() {
		if slices.ContainsFunc(c.ledger.Ticks, scheduled.Equal) {
			r.summary.Skipped = "this scheduled time has already run"
			r.release(storing)
			return r.logSummary(nil)
		}
		const remembered = 8
		c.ledger.Ticks = appendKeeping(c.ledger.Ticks, scheduled, remembered)
		r.deadlines = r.deadlines.notAfter(deadlinesFor(r.minuteStart(scheduled), r.Clock.Now()))
	}

	failure, err := r.work(ctx, storing)
	if err != nil {
		c.ledger = nil
		r.abandon(storing)
		return r.logSummary(err)
	}
	if c.Observer != nil {
		c.Observer.TickFinished()
	}
	if err := c.ledger.Prune(storing); err != nil {
		c.Log.Warn("old state could not be removed", "error", err)
	}
	r.release(storing)
	return r.logSummary(failure)
}

// withGrace returns a context that ends at a deadline, or a grace period after ctx does.
func (r *run) withGrace(ctx context.Context, grace time.Duration, deadline time.Time) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithTimeout(context.WithoutCancel(ctx), deadline.Sub(r.Clock.Now()))
	stop := context.AfterFunc(ctx, func() {
		select {
		case <-time.After(grace):
			cancel()
		case <-longer.Done():
		}
	})
	return longer, func() { stop(); cancel() }
}

func (r *run) logSummary(err error) (Summary, error) {
	s := r.summary
	s.Seconds = math.Round(r.Clock.Now().Sub(r.started).Seconds()*1000) / 1000
	attributes := []any{
		"scheduled", s.Time, "seconds", s.Seconds, "calls", s.Calls, "throttled", s.Throttled, "backlog", s.Backlog,
		"groups", len(s.Groups), "failed", len(s.Failed), "series", s.Series, "samples", s.Samples,
		"outbox_age_seconds", s.OutboxAgeSeconds, "write_units", s.WriteUnits, "manifest_bytes", s.ManifestBytes,
	}
	if s.Skipped != "" {
		attributes = append(attributes, "skipped", s.Skipped)
	}
	// A tick that did not get as far as this says nothing, and the alarms take silence for trouble.
	if r.problemsKnown {
		overdue := wire.Flag(s.Problems.Has(telemetry.Priority1Overdue)).Float()
		attributes = append(attributes, "priority1_overdue", overdue, "problems", len(s.Problems))
	}
	if len(s.Problems) > 0 {
		attributes = append(attributes, "problem", strings.Join(s.Problems.Details(), "; "))
	}
	cmp.Or(r.TickLog, r.Log).Info("tick", attributes...)
	return s, err
}
