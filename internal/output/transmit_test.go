package output

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"meraki-collector/internal/ledger/series"
)

// times refuses the next few requests, and lets the rest through.
func times(count int, reply Reply) func(Request) Reply {
	return func(Request) Reply {
		count--
		if count < 0 {
			return Reply{}
		}
		return reply
	}
}

func has(r Request, family string) bool {
	return slices.ContainsFunc(r.Samples, func(s series.Sample) bool { return s.Name == family })
}

func TestAStaleConnectionIsTriedAgainAtOnce(t *testing.T) {
	withRig(t, func(r *rig) {
		r.refuse = times(1, unavailable)
		result := r.tick(r.fleet(10, 1))
		if result.Err != nil || result.Failures != 0 || r.requests[1].Sub(r.requests[0]) != r.latency {
			t.Errorf("got %+v, with requests at %v", result, r.requests)
		}
		r.wantQueryable(cannotWait, 100)
	})
}

func TestRetryAfterHoldsIntoTheNextTick(t *testing.T) {
	for _, reply := range []Reply{throttled, unavailable} {
		withRig(t, func(r *rig) {
			reply.RetryAfter = 80 * time.Second
			r.refuse = times(1, reply)
			if result := r.tick(r.fleet(10, 1)); result.Err == nil {
				t.Error("a tick that sent nothing has no error")
			}
			r.tick()
			if waited := r.requests[1].Sub(r.requests[0]); waited < reply.RetryAfter {
				t.Errorf("after %v, the next request came in %v", reply.Err, waited)
			}
			r.wantQueryable(detail, 10)
		})
	}
}

func TestASpellOf429sLeavesNoSlowPaceBehind(t *testing.T) {
	withRig(t, func(r *rig) {
		r.refuse = func(Request) Reply { return throttled }
		r.tick(r.fleet(50_000, 1))
		r.ticks(3)
		r.refuse = nil
		r.tick()
		r.wantQueryable(detail, 50_000)
	})
}

func TestARequestThatIsTooLargeIsHalved(t *testing.T) {
	withRig(t, func(r *rig) {
		r.refuse = func(request Request) Reply {
			if len(request.Samples) > 300 {
				return Reply{Outcome: TooLarge, Err: errors.New("HTTP 413"), Bytes: 1}
			}
			return Reply{}
		}
		if result := r.tick(r.fleet(5000, 1)); result.Err != nil || result.Accepted != 10_101 {
			t.Errorf("got %+v", result)
		}
	})
}

func TestABurstDoesNotTripALimitThatTheAverageFits(t *testing.T) {
	withRig(t, func(r *rig) {
		r.rate = rate.NewLimiter(10_000, 60_000)
		r.tick(r.fleet(100_000, 1))
		if at := r.ledger.Destinations["first"].Limits.ThrottledAt; !at.IsZero() {
			t.Errorf("there was a 429 at %v", at)
		}
		r.wantQueryable(detail, 100_000)
	})
}

func TestParallelismFollowsLatency(t *testing.T) {
	withRig(t, func(r *rig) {
		r.latency = 5 * time.Second // 4 requests at a time would carry 90,000 samples a tick
		r.tick(r.fleet(80_000, 1))
		r.wantQueryable(useful, 80_000)
		r.wantQueryable(detail, 80_000)
		if r.mostInFlight > 32 {
			t.Errorf("%d requests were in flight, over the setting", r.mostInFlight)
		}
	})
}

func TestParallelismDoesNotRiseAgainstRefusals(t *testing.T) {
	withRig(t, func(r *rig) {
		r.latency = 2 * time.Second
		count := 0
		r.refuse = func(Request) Reply {
			count++
			if count%8 == 1 {
				return unavailable
			}
			return Reply{}
		}
		r.tick(r.fleet(40_000, 1))
		if r.mostInFlight != leastInFlight {
			t.Errorf("%d requests were in flight, want %d", r.mostInFlight, leastInFlight)
		}
	})
}

func TestAReceiverThatIsTooSlowIsCalledSlow(t *testing.T) {
	withRig(t, func(r *rig) {
		r.latency = 9 * time.Second
		r.destinations[0].MaxInFlight = 1
		r.tick(r.fleet(30_000, 1))
		r.ticks(1)
		if why := r.health().Error + r.health().Limit; !strings.Contains(why, "samples a second") {
			t.Errorf("the health is %+v", r.health())
		}
	})
}

func TestAChunkThatAlwaysFailsBlocksNoOther(t *testing.T) {
	withRig(t, func(r *rig) {
		r.refuse = func(request Request) Reply {
			if has(request, detail) {
				return unavailable
			}
			return Reply{}
		}
		r.tick(func() { r.put(useful, 5, 1) })
		r.tick(func() { r.put(detail, 10, 1) })
		r.tick(func() { r.put(cannotWait, 100, 1) })
		r.wantQueryable(cannotWait, 100)
		r.ticks(6)
		r.wantQueryable(useful, 5)
		if outbox := r.ledger.Outbox(); outbox.Samples != 0 || r.health().Refusal == "" {
			t.Errorf("the outbox is %+v, and the health %+v", outbox, r.health())
		}
	})
}

func TestAPartlyStoredRequestIsCountedAndNotSentAgain(t *testing.T) {
	withRig(t, func(r *rig) {
		tries := 0
		r.refuse = func(request Request) Reply {
			if !has(request, cannotWait) {
				return Reply{}
			}
			tries++
			return Reply{Outcome: Rejected, Err: errors.New("too old"), Stored: len(request.Samples) - 3, Bytes: 1}
		}
		const all = 100 + 10 + 10 + 1
		if result := r.tick(r.fleet(10, 1)); result.Refused != 3 || result.Accepted != all-3 || tries != 1 {
			t.Errorf("got %+v, after %d tries", result, tries)
		}
	})
}
