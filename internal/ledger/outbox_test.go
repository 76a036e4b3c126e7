package ledger

import (
	"fmt"
	"testing"
	"time"

	"meraki-collector/internal/schedule"
	"meraki-collector/internal/series"
)

func TestOutboxKeepsEveryCommitInOrder(t *testing.T) {
	b := newBench(t)
	b.put("a", 1, "x", "y")
	b.put("b", 1, "x")
	b.commit()
	b.now = b.now.Add(time.Minute)
	b.put("a", 2, "x", "z")
	b.End("j", "b")
	b.commit()
	b.reopen()
	if o := b.Outbox(); o.Chunks != 2 || o.Samples != 7 || o.Age(b.now) != time.Minute {
		t.Errorf("outbox: %+v", o)
	}
	b.wantDelivered("x/a=1 x/b=1 y/a=1", "x/a=2 x/b=stale y/a=stale z/a=2")
	b.commit()
	b.reopen()
	b.wantDelivered()
	b.wantLive("x/a=2 z/a=2")
	if b.ChunkCount() != 1 {
		t.Errorf("%d chunks, though the first is delivered and superseded", b.ChunkCount())
	}
}

func TestSeriesThatChangesOwnerIsNotEnded(t *testing.T) {
	b := newBench(t)
	b.put("a", 1, "x", "y")
	b.commit()
	b.deliver(false)
	b.Put("other job", "a", Bulk, schedule.Record{}, b.live()[:1])
	b.End("j", "a")
	b.commit()
	b.wantDelivered("x/a=1 y/a=stale")
}

func TestResendsLeaveOutWhatIsPendingFreshOrReplaced(t *testing.T) {
	b := newBench(t)
	b.put("a", 1, "x")
	b.put("b", 1, "x")
	b.commit()
	later := b.now.Add(time.Minute).UnixMilli()
	if len(b.SentBefore(Bulk, later)) > 0 {
		t.Error("an undelivered chunk is due to be sent again")
	}
	b.deliver(false)
	b.put("a", 2, "x")
	due := b.SentBefore(Bulk, later)
	samples, err := b.LiveSamples(due[0], nil)
	if b.must(err); spell(samples) != "x/a=1 x/b=1" {
		t.Errorf("sending %q again before the replacement is committed, which may fail", spell(samples))
	}
	b.commit()
	samples, err = b.LiveSamples(due[0], nil)
	if b.must(err); spell(samples) != "x/b=1" {
		t.Errorf("sending %q again", spell(samples))
	}
	if b.Resent(due, later); len(b.SentBefore(Bulk, later)) > 0 {
		t.Error("a chunk that was just sent again is still due")
	}
}

func (b *bench) abandon(before time.Time) int {
	b.t.Helper()
	dropped, err := b.Abandon(before)
	b.must(err)
	b.commit()
	b.reopen()
	return dropped
}

func TestAbandonDropsValuesButOwesMarkers(t *testing.T) {
	b := newBench(t)
	b.put("a", 1, "x", "ends", "returns")
	b.put("gone", 1, "x")
	b.commit()
	b.deliver(false)
	b.put("a", 2, "x")
	b.End("j", "gone")
	b.commit()
	b.now = b.now.Add(time.Hour)
	b.put("a", 3, "x", "returns")
	b.commit()
	if dropped := b.abandon(b.now.Add(-time.Minute)); dropped != 1 {
		t.Errorf("%d samples were dropped, want 1", dropped)
	}
	b.wantDelivered("returns/a=3 x/a=3", "ends/a=stale returns/a=3 x/a=3 x/gone=stale")
	b.wantLive("returns/a=3 x/a=3")
}

func TestRefusedMarkersAreTriedOnceMore(t *testing.T) {
	b := newBench(t)
	b.put("a", 1, "x")
	b.commit()
	b.deliver(false)
	b.End("j", "a")
	b.commit()
	for _, want := range []int{1, 1, 0} {
		if sent := b.deliver(true); len(sent) != want || want > 0 && sent[0] != "x/a=stale" {
			t.Errorf("sent %q, want the marker %d times", sent, want)
		}
		if dropped := b.abandon(start); dropped != 0 {
			t.Errorf("%d samples were counted as too old", dropped)
		}
	}
}

func TestDropEndsSomeOfATargetsSeries(t *testing.T) {
	b := newBench(t)
	b.put("a", 1, "x", "y")
	b.commit()
	b.deliver(false)
	b.must(b.Drop("j", "a", func(s series.Sample) bool { return s.Name == "y" }))
	b.commit()
	b.reopen()
	b.wantDelivered("x/a=1 y/a=stale")
	if b.wantLive("x/a=1"); len(b.Totals()) != 1 {
		t.Errorf("totals: %v", b.Totals())
	}
}

func (b *bench) compact() {
	b.t.Helper()
	b.must(b.Compact(b.now))
	b.commit()
	b.deliver(false)
	b.commit()
}

func TestCompactionMergesOldSparseChunks(t *testing.T) {
	b := newBench(t)
	for i := range mergeAtLeast {
		b.put(fmt.Sprint(i), float64(i), "x")
		b.commit()
	}
	b.deliver(false)
	before := spell(b.live())
	if b.compact(); b.ChunkCount() != mergeAtLeast {
		t.Errorf("young chunks were merged into %d", b.ChunkCount())
	}
	b.now = b.now.Add(settledAge + time.Second)
	b.compact()
	b.reopen()
	if b.wantLive(before); b.ChunkCount() != 1 || b.Record("j", "0").Polled != start.UnixMilli() {
		t.Errorf("%d chunks, and a record of %+v", b.ChunkCount(), b.Record("j", "0"))
	}
}

func TestTTLNeverTakesALiveChunk(t *testing.T) {
	b := newBench(t)
	b.put("a", 1, "x")
	b.commit()
	for b.now.Before(start.Add(3 * chunkLife)) {
		b.now = b.now.Add(time.Hour)
		if b.reopen(); b.Lost > 0 {
			t.Fatalf("a chunk was lost after %s", b.now.Sub(start))
		}
		b.compact()
	}
	b.wantLive("x/a=1")
}
