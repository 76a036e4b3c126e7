package tick

import (
	"context"
	"time"

	"meraki-collector/internal/budget"
	"meraki-collector/internal/budget/egress"
	"meraki-collector/internal/meraki"
	"meraki-collector/internal/schedule"
)

// openSession resumes the token bucket, and makes the session that this tick's requests go through.
func (r *run) openSession(ctx context.Context) {
	limits := budget.Configured(r.Config)
	if r.Egress != nil {
		limits = r.claimEgressShare(ctx, limits)
	}
	r.bucket = budget.Open(r.Config, r.Clock, r.ledger.TokenBucket, limits)
	const retryTime = 5 * time.Second // after the last new request
	r.session = &meraki.Session{
		Client: r.API, Bucket: r.bucket, Observe: r.countAttempt,
		RetryUntil: r.deadlines.poll.Add(retryTime), Deadline: r.deadlines.fetch,
	}
	r.summary.Budget = int(schedule.Spendable(r.bucket.Read().Limits) * schedule.TickPeriod.Seconds())
}

// claimEgressShare returns what the organization may spend of its own limits, given the others behind its address.
func (r *run) claimEgressShare(ctx context.Context, own budget.Limits) budget.Limits {
	const leastDemand = 0.25 // enough to read an inventory, before which nothing is known
	l := r.ledger
	headroom := 1 / r.Config.Scheduler.TargetUtilization
	share, err := r.Egress.Claim(ctx, r.Clock.Now(), egress.Demand{
		Priority1: max(l.Plan.Priority1Demand*headroom, leastDemand),
		Wanted:    max(l.Plan.AtFloors*headroom, leastDemand),
		Most:      own.Rate,
		Burst:     own.Burst,
	})
	if err != nil {
		r.Log.Warn("the egress group could not be reached; keeping the last share", "error", err)
	} else {
		l.EgressShare = budget.Limits{Rate: share.Rate, Burst: share.Burst}
	}
	return budget.Limits{Rate: min(own.Rate, l.EgressShare.Rate), Burst: min(own.Burst, l.EgressShare.Burst)}
}

func (r *run) countAttempt(a meraki.Attempt) {
	r.metrics.Attempt(a)
	r.calls.Add(1)
	if a.Kind == meraki.RateLimited {
		r.throttled.Add(1)
	}
}
