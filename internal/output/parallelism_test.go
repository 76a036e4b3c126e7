package output_test

import (
	"context"
	"testing"
	"time"

	"meraki-collector/internal/ledger"
	"meraki-collector/internal/output"
	"meraki-collector/internal/testing/ticktest"
)

// A distantSink accepts everything, and reports a latency that calls for many requests in flight.
type distantSink struct{}

func (distantSink) Send(context.Context, output.Request) output.Reply {
	return output.Reply{Bytes: 1, Took: 2 * time.Second}
}

func TestA429AtTheEndOfATickHoldsParallelismInTheNext(t *testing.T) {
	rig := ticktest.New(t, "tiny", "COLLECTORS__PROFILE=availability")
	rig.Ticks(1)
	snapshot := rig.Ledger().Snapshot()
	destination := *rig.Destinations[0]
	destination.Sink = distantSink{}

	for since429, wantRise := range map[time.Duration]bool{5 * time.Second: false, time.Minute: true} {
		now := rig.Clock.Now()
		resumed := destination.Resume(ledger.DestinationState{}, false, snapshot)
		resumed.Limits.ThrottledAt = now.Add(-since429)
		delivery := destination.Start(t.Context(), resumed, snapshot, output.Tick{
			Clock: rig.Clock, Timestamp: now.Add(time.Second).UnixMilli(), Due: now.Add(time.Minute), Deadline: now.Add(time.Minute),
		})
		result := delivery.Finish()
		parallel := delivery.State().Limits.Parallel
		if rose := parallel > resumed.Limits.Parallel; result.Accepted == 0 || rose != wantRise {
			t.Errorf("%s after a 429, %d samples were sent and the learnt parallelism is %d", since429, result.Accepted, parallel)
		}
	}
}
