package tick

import (
	"context"
	"slices"

	"meraki-collector/internal/ledger"
	"meraki-collector/internal/remotewrite"
	"meraki-collector/internal/series"
)

// relabel moves to new job, instance or extra labels, once the receiver has every
// series ended under the old ones. If it cannot be reached, the old ones stay for now.
func (s *sender) relabel(sending, storing context.Context) error {
	wanted := remotewrite.CommonLabels(s.Config)
	if s.state.Labels == nil {
		s.state.Labels = wanted
	}
	if slices.Equal(s.state.Labels, wanted) {
		return nil
	}
	// As with any stale marker, those that are refused get a second try.
	for range 2 {
		// Markers that are still owed are for the old labels, so they join the outbox first.
		if err := s.tidy(); err != nil {
			return err
		}
		if err := s.store(storing); err != nil {
			return err
		}
		refused := s.total.Refused
		s.stamp = s.state.Stamp(s.Clock.Now())
		if s.note(s.endEverything(sending)); s.err != nil || s.total.Refused == refused {
			break
		}
	}
	if s.err == nil {
		s.state.Labels = wanted
	}
	s.stamp, s.resendAll = s.state.Stamp(s.Clock.Now()), true
	return s.store(storing)
}

func (s *sender) endEverything(ctx context.Context) error {
	for _, lane := range []ledger.Lane{ledger.Urgent, ledger.Own, ledger.Bulk} {
		for _, c := range s.state.Undelivered(lane) {
			if err := s.deliver(ctx, c); err != nil {
				return err
			}
		}
	}
	for samples, err := range s.state.Live() {
		if err != nil {
			return err
		}
		for i := range samples {
			samples[i].Value = series.StaleMarker
		}
		if _, err := s.write(ctx, samples, s.stamp, false); err != nil {
			return err
		}
	}
	return nil
}
