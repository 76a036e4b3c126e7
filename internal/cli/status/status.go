// Package status finds an organization's stored state, reads it without taking the lease, and
// says how collection is going and why some series are missing.
package status

import (
	"context"
	"errors"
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
	lastTick time.Time   // when the report was stored
	view     *group.View // its Inventory is nil if that has never been read
}

// Read loads the state. It writes nothing, so ticks go on undisturbed.
func Read(ctx context.Context, store state.Store, orgID string, groups []*group.Group, now time.Time) (*State, error) {
	stored, err := ledger.Open(ctx, store, nil)
	if err == nil && stored.Lost > 0 { // a tick may have replaced chunks while they were being read
		stored, err = ledger.Open(ctx, store, nil)
	}
	if err != nil {
		return nil, err
	}
	report, found := telemetry.StoredReport(stored)
	if !found && stored.Lost > 0 {
		return nil, errors.New("the state is damaged; the next tick will poll again what was lost")
	}
	if !found {
		return nil, ErrNoState
	}
	lastTick := time.UnixMilli(stored.Record(telemetry.OwnSeriesJob, group.OrgKey).PolledAt)
	if now.Before(lastTick) { // a demo's fast-forward clock can run into the future
		now = lastTick
	}
	return &State{
		orgID:    orgID,
		groups:   groups,
		now:      now,
		ledger:   stored,
		report:   report,
		lastTick: lastTick,
		view:     newView(stored, report.Filter),
	}, nil
}

// newView returns the organization as a filter shows it. The collector's other settings are not stored, so the defaults stand in.
func newView(stored *ledger.Ledger, filter config.NetworkFilter) *group.View {
	cfg := config.Default()
	cfg.NetworkFilter = filter
	view := &group.View{Config: &cfg, Notes: stored.Note}
	view.Inventory = view.BuildInventory()
	return view
}

func (s *State) sinceLastTick() time.Duration { return s.now.Sub(s.lastTick) }

// hasStopped reports whether the last tick is so old that PromQL has forgotten its series.
func (s *State) hasStopped() bool { return s.sinceLastTick() > telemetry.Lookback }

func (s *State) since(unixMilli int64) time.Duration { return s.now.Sub(time.UnixMilli(unixMilli)) }

// groupAge returns the age of a group's oldest value.
func (s *State) groupAge(g *group.Group) time.Duration {
	return s.sinceLastTick() + time.Duration(s.report.Groups[g.Name].Oldest)*time.Second
}
