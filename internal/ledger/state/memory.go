package state

import (
	"bytes"
	"context"
	"maps"
	"sync"
	"time"
)

// Memory is a Store that lasts as long as the process. It starts no goroutine
// and reads no clock, so it works under a simulated one.
type Memory struct {
	mu       sync.Mutex
	lease    *lease
	revision string
	manifest []byte
	chunks   map[string][]byte
}

// NewMemory returns an empty store.
func NewMemory() *Memory {
	return &Memory{chunks: map[string][]byte{}}
}

// locked refuses a finished context as the other stores do, so that a
// simulation cannot commit where a real tick could not.
func (m *Memory) locked(ctx context.Context, f func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return f()
}

// Acquire implements Store.
func (m *Memory) Acquire(ctx context.Context, token string, now, until time.Time) (tookOver bool, err error) {
	err = m.locked(ctx, func() error {
		if m.lease.excludes(token, now) {
			return ErrLeaseHeld
		}
		tookOver = m.lease != nil
		m.lease = &lease{token, until.UnixMilli()}
		return nil
	})
	return tookOver, err
}

// Release implements Store.
func (m *Memory) Release(ctx context.Context, token string) error {
	return m.locked(ctx, func() error {
		if m.lease != nil && m.lease.Token == token {
			m.lease = nil
		}
		return nil
	})
}

// Manifest implements Store.
func (m *Memory) Manifest(ctx context.Context) (revision string, data []byte, err error) {
	err = m.locked(ctx, func() error {
		revision = m.revision
		data = bytes.Clone(m.manifest)
		return nil
	})
	return revision, data, err
}

// Commit implements Store.
func (m *Memory) Commit(ctx context.Context, previous, next string, data []byte) error {
	if err := checkManifest(next, data); err != nil {
		return err
	}
	return m.locked(ctx, func() error {
		if m.revision != previous && m.revision != next {
			return ErrConflict
		}
		m.revision = next
		m.manifest = bytes.Clone(data)
		return nil
	})
}

// PutChunks implements Store. Chunks stay until they are pruned.
func (m *Memory) PutChunks(ctx context.Context, chunks map[string][]byte, _ time.Time) error {
	if err := checkChunks(chunks); err != nil {
		return err
	}
	return m.locked(ctx, func() error {
		for key, data := range chunks {
			m.chunks[key] = bytes.Clone(data)
		}
		return nil
	})
}

// GetChunks implements Store.
func (m *Memory) GetChunks(ctx context.Context, keys []string) (map[string][]byte, error) {
	if err := checkKeys(keys...); err != nil {
		return nil, err
	}
	found := make(map[string][]byte, len(keys))
	err := m.locked(ctx, func() error {
		for _, key := range keys {
			if data, ok := m.chunks[key]; ok {
				found[key] = bytes.Clone(data)
			}
		}
		return nil
	})
	return found, err
}

// Prune implements Store.
func (m *Memory) Prune(ctx context.Context, live func(key string) bool) error {
	return m.locked(ctx, func() error {
		maps.DeleteFunc(m.chunks, func(key string, _ []byte) bool { return !live(key) })
		return nil
	})
}
