package tick

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/meraki"
	"meraki-collector/internal/schedule"
)

// An organization that refuses us is asked once a tick, and from the fifth tick
// on after pauses that double. The longest is short enough to notice a new key.
const (
	refusalsBeforePause = 5
	longestPause        = 15 * time.Minute
)

// probes reports whether this is the job that tells if the organization lets us in.
func (j *job) probes() bool { return j.Leaves == group.OrgNote.Topic }

// resumeAccess carries on a back-off from earlier ticks. A first tick also probes,
// so that a wrong key or organization costs one request and gives one message.
func (r *run) resumeAccess() {
	refusal := r.ledger.Refusal
	switch left := refusal.Until.Sub(r.Clock.Now()); {
	case refusal.Ticks > 0 && left > 0 && left <= longestPause:
		r.halted = fmt.Errorf("%s; not asking again for %s", refusal.Reason, left.Round(time.Second))
		r.summary.Skipped = "backing off from an organization that refuses us"
	case refusal.Ticks > 0 || r.ledger.Record(group.OrgNote.Job(), group.OrgKey) == nil:
		r.probe()
	}
}

func (r *run) probe() {
	j := r.jobs[slices.IndexFunc(r.jobs, (*job).probes)]
	if r.probing = true; j.running == 0 {
		j.queue = []schedule.Task{{Targets: []group.Target{{Key: group.OrgKey}}}}
	}
}

// refuses reports whether a result shows that the whole organization is closed to
// us. Its targets are then not to blame, and stay due.
func (r *run) refuses(res result) bool {
	failure := meraki.AsError(res.err)
	denied := failure.Kind == meraki.Refused || failure.Kind == meraki.NotAvailable
	keyFault := failure.Status == http.StatusUnauthorized || errors.As(res.err, new(*meraki.KeyError))
	if !keyFault && (!denied || !res.job.probes()) {
		if res.job.probes() {
			if r.probing = false; res.err == nil {
				r.ledger.Refusal = ledger.Refusal{}
			}
		} else if denied && res.job.Essential {
			r.probe()
		}
		return r.halted != nil && denied
	}
	r.metrics.CollectorErrors.WithLabelValues(res.job.Lead.Collector.Label, string(cmp.Or(failure.Kind, meraki.Refused))).Inc()
	if r.halted == nil {
		r.halted = meraki.Explain(res.err, r.Config.Meraki.OrgID)
		refusal := ledger.Refusal{Ticks: r.ledger.Refusal.Ticks + 1, Reason: r.halted.Error()}
		if over := refusal.Ticks - refusalsBeforePause; over >= 0 {
			refusal.Until = r.started.Add(min(time.Minute<<min(over, 10), longestPause))
		}
		r.ledger.Refusal = refusal
	}
	return true
}

// suspectOutage has the next tick ask for the organization's own record, if this one had
// only failures. They may be of one operation or of all, and that call tells which.
func (r *run) suspectOutage() {
	if slices.ContainsFunc(r.jobs, func(j *job) bool { return j.failed > 0 }) && !r.anySucceeded() {
		r.ledger.MakeDue(group.OrgNote.Job(), group.OrgKey)
	}
}

func (r *run) anySucceeded() bool {
	return slices.ContainsFunc(r.jobs, func(j *job) bool { return j.succeeded > 0 })
}

// collectionFailure says why the tick collected nothing, if that is so.
func (r *run) collectionFailure() error {
	if r.halted != nil {
		return r.halted
	}
	for _, j := range r.jobs {
		key := group.OrgKey
		if j.Listing() {
			key = schedule.ListingKey
		}
		record := r.ledger.Record(j.Name, key)
		if !j.Essential || record == nil || record.Trouble == nil {
			continue
		}
		cause := errors.New(record.Trouble.Error)
		if j.lastError != nil {
			cause = meraki.Explain(j.lastError, r.Config.Meraki.OrgID)
		}
		switch {
		case r.inventory == nil:
			return fmt.Errorf("the inventory could not be read: %w", cause)
		case !r.anySucceeded():
			return fmt.Errorf("nothing could be collected: %w", cause)
		case j.Leaves == group.NetworksNote.Topic:
			return nil // an old list of networks cannot condemn the filter
		}
	}
	if inv := r.inventory; inv != nil && inv.Filtered && len(inv.Networks) == 0 {
		return fmt.Errorf("the network filter matches none of the organization's %d networks; check the MERAKI_EXPORTER_NETWORK_FILTER__* settings", len(inv.AllNetworks))
	}
	return nil
}
