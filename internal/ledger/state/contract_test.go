package state

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"meraki-collector/internal/testing/testrig"
)

var t0 = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func TestMemoryContract(t *testing.T) {
	stores := map[string]*Memory{}
	contract(t, true, func(org string) Store {
		if stores[org] == nil {
			stores[org] = NewMemory()
		}
		return stores[org]
	})
}

func TestDirContract(t *testing.T) {
	dir := t.TempDir()
	contract(t, true, func(org string) Store { return openDir(t, dir, org) })
}

func TestDynamoContract(t *testing.T) {
	db := testrig.StartDynamoDB(t)
	contract(t, false, func(org string) Store { return NewDynamo(db.Client(), db.Table, org) })
}

func TestMemoryRunsUnderSynctest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { oneWinner(t, NewMemory()) })
}

// contract checks what Store promises. open returns a handle on an organization's state.
func contract(t *testing.T, prunes bool, open func(org string) Store) {
	orgs := 0
	run := func(name string, test func(*testing.T, Store)) {
		orgs++
		t.Run(name, func(t *testing.T) { test(t, open(strconv.Itoa(orgs))) })
	}
	run("lease", leaseRules)
	run("manifest", manifestRules)
	run("one winner", oneWinner)
	run("chunks", chunkRules)
	run("limits", limits)

	run("prune", func(t *testing.T, s Store) {
		ctx := t.Context()
		must(t, s.Commit(ctx, "", "r1", []byte("m")))
		must(t, s.PutChunks(ctx, map[string][]byte{"live": {1}, "old": {2}}, t0))
		must(t, s.Prune(ctx, func(key string) bool { return key == "live" }))
		want := map[string][]byte{"live": {1}}
		if !prunes {
			want["old"] = []byte{2}
		}
		wantChunks(t, s, []string{"live", "old"}, want)
		wantManifest(t, s, "r1", "m")
	})

	run("finished context", func(t *testing.T, s Store) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if err := s.Commit(ctx, "", "r1", nil); !errors.Is(err, context.Canceled) {
			t.Errorf("Commit: %v", err)
		}
		wantManifest(t, s, "", "")
	})

	t.Run("handles share an organization and nothing else", func(t *testing.T) {
		ctx := t.Context()
		first := open("100")
		wantAcquire(t, first, "a", 0, false, nil)
		must(t, first.Commit(ctx, "", "r1", []byte("m")))
		must(t, first.PutChunks(ctx, map[string][]byte{"k": {1}}, t0))

		other := open("1000")
		wantAcquire(t, other, "b", 0, false, nil)
		wantManifest(t, other, "", "")
		wantChunks(t, other, []string{"k"}, nil)
		must(t, other.Prune(ctx, func(string) bool { return false }))

		same := open("100")
		wantAcquire(t, same, "b", 0, false, ErrLeaseHeld)
		wantManifest(t, same, "r1", "m")
		wantChunks(t, same, []string{"k"}, map[string][]byte{"k": {1}})
	})
}

func leaseRules(t *testing.T, s Store) {
	ctx := t.Context()
	must(t, s.Release(ctx, "nobody"))
	wantAcquire(t, s, "a", 0, false, nil)
	wantAcquire(t, s, "b", -time.Hour, false, ErrLeaseHeld)
	wantAcquire(t, s, "a", time.Second, true, nil) // extends it
	wantAcquire(t, s, "b", 61*time.Second, false, ErrLeaseHeld)
	wantAcquire(t, s, "b", 61*time.Second+time.Millisecond, true, nil)
	must(t, s.Release(ctx, "a")) // no longer a's
	wantAcquire(t, s, "c", 62*time.Second, false, ErrLeaseHeld)
	must(t, s.Release(ctx, "b"))
	must(t, s.Release(ctx, "b"))
	wantAcquire(t, s, "c", 62*time.Second, false, nil)
}

func manifestRules(t *testing.T, s Store) {
	if revision, data, err := s.Manifest(t.Context()); revision != "" || data != nil || err != nil {
		t.Fatalf("empty store: %q, %v, %v", revision, data, err)
	}
	var revision, data string
	for _, step := range []struct {
		previous, next, data string
		want                 error
	}{
		{"r0", "r1", "the state was deleted under us", ErrConflict},
		{"", "r1", "one\n\x00\xff", nil},
		{"", "r1", "one\n\x00\xff", nil},
		{"", "r2", "a second first commit", ErrConflict},
		{"r1", "r2 \"odd\"\n", "two", nil},
		{"r1", "r2 \"odd\"\n", "two", nil},
		{"r1", "r3", "from a frozen holder", ErrConflict},
		{"r2 \"odd\"\n", "r3", "", nil},
	} {
		if err := s.Commit(t.Context(), step.previous, step.next, []byte(step.data)); !errors.Is(err, step.want) {
			t.Fatalf("%+v: got %v", step, err)
		}
		if step.want == nil {
			revision = step.next
			data = step.data
		}
		wantManifest(t, s, revision, data)
	}
}

func oneWinner(t *testing.T, s Store) {
	for round := range 10 {
		previous, _, err := s.Manifest(t.Context())
		must(t, err)
		now := t0.Add(time.Duration(round) * time.Hour)
		var leases, commits atomic.Int32
		count := func(wins *atomic.Int32, err, lost error) {
			if err == nil {
				wins.Add(1)
			} else if !errors.Is(err, lost) {
				t.Error(err)
			}
		}
		var wg sync.WaitGroup
		for racer := range 8 {
			wg.Go(func() {
				token := fmt.Sprint(round, "-", racer)
				_, err := s.Acquire(t.Context(), token, now, now.Add(time.Minute))
				count(&leases, err, ErrLeaseHeld)
				count(&commits, s.Commit(t.Context(), previous, token, nil), ErrConflict)
			})
		}
		wg.Wait()
		if leases.Load() != 1 || commits.Load() != 1 {
			t.Fatalf("round %d: %d leases and %d commits won", round, leases.Load(), commits.Load())
		}
	}
}

func chunkRules(t *testing.T, s Store) {
	ctx := t.Context()
	must(t, s.PutChunks(ctx, nil, t0))
	wantChunks(t, s, nil, nil)

	chunks := numbered(130) // several batches each way
	for _, key := range []string{"..", "nul", "lease", "manifest", "A.b_c-9"} {
		chunks[key] = []byte(key)
	}
	chunks["empty"] = nil
	must(t, s.PutChunks(ctx, chunks, t0))
	wantChunks(t, s, append(keysOf(chunks), "missing", "nul"), chunks)
	wantManifest(t, s, "", "")

	buffer := []byte("kept")
	must(t, s.PutChunks(ctx, map[string][]byte{"k": buffer}, t0))
	got, err := s.GetChunks(ctx, []string{"k"})
	must(t, err)
	clear(buffer)
	clear(got["k"])
	wantChunks(t, s, []string{"k"}, map[string][]byte{"k": []byte("kept")})
}

func limits(t *testing.T, s Store) {
	ctx := t.Context()
	full := bytes.Repeat([]byte{0xfe}, MaxItemBytes)
	must(t, s.Commit(ctx, "", "r1", full))
	must(t, s.PutChunks(ctx, map[string][]byte{"full": full}, t0))
	_, badRead := s.GetChunks(ctx, []string{"a/b"})
	for name, err := range map[string]error{
		"large manifest": s.Commit(ctx, "r1", "r2", append(full, 0)),
		"no revision":    s.Commit(ctx, "r1", "", nil),
		"large chunk":    s.PutChunks(ctx, map[string][]byte{"full": append(full, 0)}, t0),
		"empty key":      s.PutChunks(ctx, map[string][]byte{"": {1}}, t0),
		"slash in key":   s.PutChunks(ctx, map[string][]byte{"a/b": {1}}, t0),
		"slash in read":  badRead,
	} {
		if err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
	wantManifest(t, s, "r1", string(full))
	wantChunks(t, s, []string{"full"}, map[string][]byte{"full": full})
}

func numbered(n int) map[string][]byte {
	chunks := map[string][]byte{}
	for i := range n {
		chunks["c"+strconv.Itoa(i)] = fmt.Append(nil, "chunk ", i)
	}
	return chunks
}

func keysOf(chunks map[string][]byte) []string { return slices.Sorted(maps.Keys(chunks)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantAcquire asks, at t0+at, for a lease of one minute.
func wantAcquire(t *testing.T, s Store, token string, at time.Duration, wantTookOver bool, wantErr error) {
	t.Helper()
	tookOver, err := s.Acquire(t.Context(), token, t0.Add(at), t0.Add(at+time.Minute))
	if tookOver != wantTookOver || !errors.Is(err, wantErr) {
		t.Fatalf("Acquire by %s at %v: %v, %v; want %v, %v", token, at, tookOver, err, wantTookOver, wantErr)
	}
}

func wantManifest(t *testing.T, s Store, wantRevision, wantData string) {
	t.Helper()
	revision, data, err := s.Manifest(t.Context())
	if err != nil || revision != wantRevision || string(data) != wantData {
		t.Fatalf("Manifest: %q, %.40q, %v; want %q, %.40q", revision, data, err, wantRevision, wantData)
	}
}

func wantChunks(t *testing.T, s Store, keys []string, want map[string][]byte) {
	t.Helper()
	got, err := s.GetChunks(t.Context(), keys)
	if err != nil || !maps.EqualFunc(got, want, bytes.Equal) {
		t.Fatalf("GetChunks: %v, %v; want %v with the contents written", keysOf(got), err, keysOf(want))
	}
}
