package simulation

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"meraki-collector/internal/ledger/state"
)

// A table stands in for DynamoDB, and watches who writes to it.
type table struct {
	*world
	memory   *state.Memory
	unfenced bool // it ignores the condition on a commit

	leases     int               // how many invocations have held the lease
	lastWriter int               // the latest of them to have committed
	chunks     map[string][]byte // as they were written
	damaged    map[string]bool
	newer      bool   // the manifest is of a newer format
	unpacked   []byte // reused
}

func newTable(w *world) *table {
	return &table{world: w, memory: state.NewMemory(), chunks: map[string][]byte{}, damaged: map[string]bool{}}
}

// The table's own calls on its memory cannot fail.
var always = context.Background()

func (t *table) wipe() {
	t.memory = state.NewMemory()
	t.chunks = map[string][]byte{}
	t.newer = false
	t.lastWriter = 0
	t.wipes = append(t.wipes, t.now())
	t.stateLosses = append(t.stateLosses, t.now())
	t.happened(tableEmptied, "")
}

// damage removes a chunk, or flips one of its bits.
func (t *table) damage(f fault, nth int) {
	keys := slices.Collect(maps.Keys(t.chunks))
	if len(keys) == 0 {
		return
	}
	// A key starts with a random token and ends with its timestamp.
	slices.SortFunc(keys, func(a, b string) int { return bytes.Compare([]byte(a[len(a)-8:]), []byte(b[len(b)-8:])) })
	key := keys[nth%len(keys)]
	t.damaged[key] = true
	if f == chunkMissing {
		_ = t.memory.Prune(always, func(k string) bool { return k != key })
	} else {
		data := bytes.Clone(t.chunks[key])
		data[int(t.chance("byte")*float64(len(data)))] ^= 1
		_ = t.memory.PutChunks(always, map[string][]byte{key: data}, time.Time{})
	}
	t.idle = nil // or a cache would hide it
	t.happened(f, key)
}

// upgrade puts a manifest of a later release in place for a time.
func (t *table) upgrade(length time.Duration) {
	memory := t.memory
	revision, data, _ := memory.Manifest(always)
	if revision == "" || t.newer {
		return
	}
	_ = memory.Commit(always, revision, "newer", append([]byte{data[0] + 1}, data[1:]...))
	t.newer = true
	t.happened(newerFormat, length)
	t.after(length, func() {
		_ = memory.Commit(always, "newer", revision, data)
		t.newer = t.newer && memory != t.memory
	})
}

// toTable is a process's state.Store.
type toTable struct{ *process }

var (
	errThrottled = errors.New("ProvisionedThroughputExceededException")
	errTimedOut  = errors.New("the request timed out")
)

// call makes one request. As with state.Dynamo, a passing fault either ends in a
// retry that works, which repeats the write, or in an error.
func (s toTable) call(ctx context.Context, name string, apply func() error) (err error) {
	defer s.locked(func() { s.storeFailed = s.storeFailed || err != nil && !errors.Is(err, state.ErrLeaseHeld) })
	if err := errors.Join(s.requestContext(ctx).Err(), s.step("before "+name)); err != nil {
		return err
	}
	ctx = s.requestContext(ctx)
	var f fault
	s.locked(func() { f = s.drawFault(name, storeThrottles, storeTimesOut) })
	givesUp := s.chance(name+" gives up") < 0.4
	wait := s.latency(name, 3*time.Millisecond, 30*time.Millisecond)
	if f == storeThrottles {
		wait *= 200
	}
	if err := sleep(ctx, wait); err != nil {
		return err
	} else if f == storeThrottles && givesUp {
		return errThrottled
	}
	s.locked(func() { err = apply() })
	if f == storeTimesOut {
		if sleep(ctx, 5*time.Second) != nil || givesUp || s.awake() != nil {
			return errTimedOut
		}
		s.locked(func() { err = apply() })
	}
	return errors.Join(err, s.step("after "+name))
}

func (s toTable) Acquire(ctx context.Context, token string, now, until time.Time) (tookOver bool, err error) {
	err = s.call(ctx, "Acquire", func() (err error) {
		tookOver, err = s.table.memory.Acquire(always, token, now, until)
		if err == nil && s.lease == 0 {
			s.table.leases++
			s.lease = s.table.leases
		}
		return err
	})
	return tookOver, err
}

func (s toTable) Release(ctx context.Context, token string) error {
	return s.call(ctx, "Release", func() error { return s.table.memory.Release(always, token) })
}

func (s toTable) Manifest(ctx context.Context) (revision string, data []byte, err error) {
	err = s.call(ctx, "Manifest", func() (err error) {
		revision, data, err = s.table.memory.Manifest(always)
		s.storeFailed = s.storeFailed || s.table.newer
		return err
	})
	return revision, data, err
}

func (s toTable) Commit(ctx context.Context, previous, next string, data []byte) error {
	return s.call(ctx, "Commit", func() error {
		t := s.table
		s.searchState(data[1:])
		if t.unfenced {
			previous, _, _ = t.memory.Manifest(always)
		}
		if err := t.memory.Commit(always, previous, next, data); err != nil {
			return err
		}
		if t.newer {
			s.violate(newerUntouched, "it was overwritten at %s", clockTime(s.now()))
		}
		if s.lease < t.lastWriter && s.wipes.within(s.began, s.now()) == 0 {
			s.violate(oneWriter, "at %s, holder %d committed over holder %d", clockTime(s.now()), s.lease, t.lastWriter)
		}
		t.lastWriter = s.lease
		s.commitPolls()
		return nil
	})
}

func (s toTable) PutChunks(ctx context.Context, chunks map[string][]byte, expires time.Time) error {
	var f fault
	s.locked(func() {
		s.commitBegan = time.Now()
		f = s.drawFault("PutChunks", itemsUnprocessed)
	})
	return s.call(ctx, "PutChunks", func() error {
		for i, key := range slices.Sorted(maps.Keys(chunks)) {
			if f != "" && i == len(chunks)/2 {
				return errThrottled
			}
			if old, ok := s.table.chunks[key]; ok && !bytes.Equal(old, chunks[key]) {
				s.violate(oneWriter, "chunk %s was overwritten", key)
			}
			s.table.chunks[key] = bytes.Clone(chunks[key])
			s.searchState(chunks[key])
			if err := s.table.memory.PutChunks(always, map[string][]byte{key: chunks[key]}, expires); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s toTable) GetChunks(ctx context.Context, keys []string) (found map[string][]byte, err error) {
	err = s.call(ctx, "GetChunks", func() (err error) {
		if slices.ContainsFunc(keys, func(key string) bool { return s.table.damaged[key] }) {
			s.stateLosses = append(s.stateLosses, s.now())
		}
		found, err = s.table.memory.GetChunks(always, keys)
		return err
	})
	return found, err
}

// Prune is no request: state.Dynamo leaves it to TTL. That takes days, so it
// never gets ahead of a later tick, and here only the lease's holder prunes.
func (s toTable) Prune(_ context.Context, live func(key string) bool) (err error) {
	s.locked(func() {
		if s.lease == s.table.leases && !s.dead {
			maps.DeleteFunc(s.table.chunks, func(key string, _ []byte) bool { return !live(key) })
			err = s.table.memory.Prune(always, live)
		}
	})
	return err
}
