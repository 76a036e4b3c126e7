package egress

import (
	"context"
	"errors"
)

// ErrLostRace means that a Swap lost a race and changed nothing.
var ErrLostRace = errors.New("another member changed the egress group first")

// Store records the members of one group.
type Store interface {
	// Read returns the latest entries by organization, in a map that is the caller's.
	Read(ctx context.Context) (map[string]Member, error)

	// Swap replaces org's entry if it is still old; the zero Member stands for
	// none. It returns ErrLostRace if the entry is another, or if the change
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

func (m Member) unbroken(now int64) bool { return now-m.Seen <= seconds(unbrokenGap) }

func (m Member) renewed(now int64, d Demand, budget int64) Member {
	if !m.unbroken(now) {
		m.Since = now
	}
	m.Seen = now
	m.Budget = budget
	m.Most = thousandths(d.Most)
	m.Burst = int64(max(d.Burst, 1))
	m.Priority1 = min(max(thousandths(d.Priority1), leastRate), m.Most)
	m.Wanted = min(thousandths(d.Wanted), m.Most)
	return m
}
