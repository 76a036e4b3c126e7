package egress

import (
	"context"
	"errors"
	"maps"
	"sync"
)

// ErrLostRace means that a Swap lost a race and changed nothing.
var ErrLostRace = errors.New("another member changed the egress group first")

// Store records the members of one group.
type Store interface {
	// Read returns the latest entries by organization, in a map that is the caller's.
	Read(ctx context.Context) (map[string]Member, error)

	// Swap replaces org's entry if it is still old; the zero Entry stands for
	// none. It returns ErrRefused if the entry is another, or if the change
	// raises either of the group's totals to more than limit.
	Swap(ctx context.Context, org string, old, next Member, limit Load) error
}

// Member is what a member last told the group. Rates are thousandths of a
// request a second, and times are Unix seconds.
type Member struct {
	Granted                        Grant
	Priority1, Wanted, Most, Burst int64 // its Demand
	Budget                         int64
	Seen                           int64 // its last claim
	Since                          int64 // the first of its unbroken run of claims
}

func (e Member) unbroken(now int64) bool { return now-e.Seen <= seconds(unbrokenGap) }

func (e Member) renewed(now int64, d Demand, budget int64) Member {
	if !e.unbroken(now) {
		e.Since = now
	}
	e.Seen = now
	e.Budget = budget
	e.Most = thousandths(d.Most)
	e.Burst = int64(max(d.Burst, 1))
	e.Priority1 = min(max(thousandths(d.Priority1), leastRate), e.Most)
	e.Wanted = min(thousandths(d.Wanted), e.Most)
	return e
}

// memoryStore is a Ledger for simulations. The zero value is an empty one.
type memoryStore struct {
	mu      sync.Mutex
	members map[string]Member
	total   Load
}

// Read implements Ledger.
func (l *memoryStore) Read(ctx context.Context) (map[string]Member, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	members := make(map[string]Member, len(l.members))
	maps.Copy(members, l.members)
	return members, ctx.Err()
}

// Swap implements Ledger.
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
