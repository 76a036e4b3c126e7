// Package status reads an organization's stored state, without the lease, and
// says how collection is going and why some series are missing.
package status

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/ledger/state"
	"meraki-collector/internal/telemetry"
)

// ErrNoState means that no tick has finished for the organization.
var ErrNoState = errors.New("no tick has finished yet")

// A State is an organization's last commit, as seen at some moment.
type State struct {
	orgID  string
	groups []*group.Group
	now    time.Time

	ledger   *ledger.Ledger
	report   telemetry.Report
	reported time.Time
	view     *group.View // its Inventory is nil if that has never been read
}

// Read loads the state. It writes nothing, so ticks go on undisturbed.
func Read(ctx context.Context, store state.Store, orgID string, groups []*group.Group, now time.Time) (*State, error) {
	l, err := ledger.Open(ctx, store, nil)
	if err == nil && l.Lost > 0 { // a tick may have replaced chunks while they were being read
		l, err = ledger.Open(ctx, store, nil)
	}
	if err != nil {
		return nil, err
	}
	report, ok := telemetry.StoredReport(l)
	if !ok && l.Lost > 0 {
		return nil, errors.New("the state is damaged; the next tick will poll again what was lost")
	} else if !ok {
		return nil, ErrNoState
	}
	// The function's settings are not known here, except for what its report says.
	cfg := config.Default()
	cfg.NetworkFilter = report.Filter
	view := &group.View{Config: &cfg, Notes: l.Note}
	view.Inventory = view.BuildInventory()
	reported := time.UnixMilli(l.Record(telemetry.OwnSeriesJob, group.OrgKey).PolledAt)
	if now.Before(reported) { // a fast-forward clock wrote it
		now = reported
	}
	return &State{orgID: orgID, groups: groups, now: now, ledger: l, report: report, reported: reported, view: view}, nil
}

// A Summary is an organization's condition.
type Summary struct {
	OrgID    string   `json:"org_id"`
	Name     string   `json:"name"`
	Networks int      `json:"networks"`
	Devices  int      `json:"devices"`
	Problems []string `json:"problems"` // the gravest first; none if all is well

	LastTick     time.Time     `json:"last_tick"`
	AgeSeconds   int           `json:"last_tick_age_seconds"`
	Series       int           `json:"series"`
	Budget       Budget        `json:"budget"`
	Outbox       Outbox        `json:"outbox"`
	Destinations []Destination `json:"destinations"` // none if the collector is only scraped
	Groups       []Group       `json:"groups,omitempty"`
}

// Budget is in requests a second.
type Budget struct {
	Rate       float64   `json:"requests_per_second"` // after any back-off and any share of an address
	Demand     float64   `json:"demand_per_second"`
	AtFloors   float64   `json:"demand_at_floors_per_second"`
	OverBudget bool      `json:"over_budget"`
	BackedOff  time.Time `json:"last_backoff,omitzero"`
}

// A Destination is one receiver's condition. Its failures are among the problems.
type Destination struct {
	Name   string `json:"name"`
	Outbox Outbox `json:"outbox"`
	Notice string `json:"notice,omitempty"`
}

// Outbox is what some receiver has yet to take.
type Outbox struct {
	Samples    int `json:"samples"`
	AgeSeconds int `json:"age_seconds"`
}

// A Group is one endpoint group's condition.
type Group struct {
	Name            string `json:"name"`
	Priority        int    `json:"priority"`
	Off             string `json:"off,omitempty"`
	IntervalSeconds int    `json:"interval_seconds,omitzero"`
	Deferred        bool   `json:"deferred"`
	AgeSeconds      *int   `json:"age_seconds"` // of its oldest value; nil if it has none
	Series          int    `json:"series"`
	Dropped         int    `json:"series_dropped"`

	Targets     int    `json:"targets"`
	Unpolled    int    `json:"unpolled"`
	Failing     int    `json:"failing"`
	Overdue     int    `json:"overdue"`
	Unsupported int    `json:"unsupported"`
	Error       string `json:"last_error,omitempty"`
}

// Summary describes the organization and each of its groups.
func (s *State) Summary() Summary {
	l := s.ledger
	round := func(rate float64) float64 { return math.Round(rate*100) / 100 }
	summary := Summary{
		OrgID: s.orgID, LastTick: s.reported.UTC(), AgeSeconds: int(s.silence().Seconds()),
		Budget: Budget{round(l.Plan.Budget), round(l.Plan.Demand), round(l.Plan.AtFloors), l.Plan.OverBudget, l.TokenBucket.BackedOff},
		Outbox: s.outbox(l.Outbox()),
	}
	for _, name := range slices.Sorted(maps.Keys(l.Destinations)) {
		d := l.Destinations[name]
		summary.Destinations = append(summary.Destinations, Destination{Name: name, Outbox: s.outbox(l.OutboxOf(d)), Notice: d.Health.Notice})
	}
	if inv := s.view.Inventory; inv != nil {
		summary.Name = inv.Org.Name
		summary.Networks = len(inv.Networks)
		summary.Devices = len(inv.Devices)
	}
	for _, count := range l.Totals() {
		summary.Series += count.Kept
	}
	for _, g := range s.groups {
		r := s.report.Groups[g.Name]
		row := Group{
			Name: g.Name, Priority: int(g.Priority), Off: r.Off.Explain(g), IntervalSeconds: r.Seconds, Deferred: r.Deferred,
			Targets: r.Targets, Unpolled: r.Unpolled, Failing: r.Failing, Overdue: r.Late, Unsupported: r.Absent, Error: r.Error,
		}
		if r.Confirmed {
			row.AgeSeconds = new(r.Oldest + summary.AgeSeconds)
		}
		for _, f := range g.Families {
			row.Series = row.Series + l.Totals()[f.Name].Kept
			row.Dropped = row.Dropped + l.Totals()[f.Name].Dropped
		}
		summary.Groups = append(summary.Groups, row)
	}
	summary.Problems = s.problems()
	return summary
}

func (s *State) outbox(o ledger.Outbox) Outbox {
	return Outbox{Samples: o.Samples, AgeSeconds: int(o.Age(s.now).Seconds())}
}

// silence returns the time since the last tick.
func (s *State) silence() time.Duration { return s.now.Sub(s.reported) }

func (s *State) problems() []string {
	problems := []string{}
	if s.silence() > telemetry.Lookback {
		problems = append(problems, "no tick has finished for "+Span(s.silence()))
	}
	return append(problems, telemetry.FindProblems(s.report, s.ledger, s.now).Details()...)
}

// Span writes a duration in its two largest units, as in 4m10s or 2d3h.
func Span(d time.Duration) string {
	const day = 24 * time.Hour
	large := time.Minute
	small := time.Second
	names := "ms"
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", max(0, d/time.Second))
	case d >= day:
		large = day
		small = time.Hour
		names = "dh"
	case d >= time.Hour:
		large = time.Hour
		small = time.Minute
		names = "hm"
	}
	if rest := d % large / small; rest > 0 {
		return fmt.Sprintf("%d%c%d%c", d/large, names[0], rest, names[1])
	}
	return fmt.Sprintf("%d%c", d/large, names[0])
}
