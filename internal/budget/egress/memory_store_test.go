package egress

import (
	"context"
	"maps"
	"sync"
)

// memoryStore is a Store for simulations. The zero value is an empty one.
type memoryStore struct {
	mu      sync.Mutex
	members map[string]Member
	total   Load
}

// Read implements Store.
func (l *memoryStore) Read(ctx context.Context) (map[string]Member, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	members := make(map[string]Member, len(l.members))
	maps.Copy(members, l.members)
	return members, ctx.Err()
}

// Swap implements Store.
func (l *memoryStore) Swap(ctx context.Context, org string, old, next Member, limit Load) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	change := next.Granted.load().minus(old.Granted.load())
	total := l.total.plus(change)
	if l.members[org] != old || change.Rate > 0 && total.Rate > limit.Rate || change.Peak > 0 && total.Peak > limit.Peak {
		return ErrLostRace
	}
	if l.members == nil {
		l.members = map[string]Member{}
	}
	l.members[org] = next
	l.total = total
	if next == (Member{}) {
		delete(l.members, org)
	}
	return nil
}
