// Package egress divides the request limit of one source address among the
// organizations behind it, with no coordinator.
//
// Every member records the share it holds in a common store, which refuses any
// increase that does not fit. Each tick, a member works out the same fair
// division as the others, gives up what it holds above its part, and takes what
// it lacks from whatever is free.
package egress

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
)

const (
	// DeadAfter is how long a member may be silent, while others are heard,
	// before its share is taken back. It exceeds unbrokenGap by two of the
	// longest gaps between ticks, so an outage too short to notice evicts nobody.
	DeadAfter = 7 * time.Minute

	// unbrokenGap is the longest time between two claims with no outage in it.
	unbrokenGap = 150 * time.Second

	// separation separates the requests made under a new share from all those made
	// before the claim, by this member or by one that gave the share up. Without
	// it, two full buckets could fall into the same second.
	separation = time.Second

	storeTimeout = 5 * time.Second
	maxTries     = 3
)

// Demand is what an organization could use. Rates are requests a second.
type Demand struct {
	Priority1 float64 // priority 1 at its floor
	Wanted    float64 // the whole plan at its floors
	Most      float64 // the organization's own budget
	Burst     int     // the size of its own bucket
}

// Share is the token bucket that an organization may use until its next claim.
// The zero Share allows nothing.
type Share struct {
	Rate  float64
	Burst int
}

// Group is one organization's membership. It keeps nothing between claims.
type Group struct {
	store  Store
	org    string
	budget int64
}

// New returns the organization's membership of a group kept in the state table.
// budget is in requests a second; if members disagree, the lowest applies.
func New(client *dynamodb.Client, table, group, orgID string, budget float64) *Group {
	return NewOnStore(&dynamoStore{client: client, table: table, key: "egress/" + group}, orgID, budget)
}

// NewOnStore is New on any Store.
func NewOnStore(store Store, orgID string, budget float64) *Group {
	return &Group{store: store, org: orgID, budget: thousandths(budget)}
}

// Claim returns the share for the tick that starts now. The caller must have
// stopped using its last share. On error it may go on with that one.
//
// Claim takes a little over a second, whatever its result. A member's first
// claim gets only its priority 1 demand, since others may be joining with it.
func (g *Group) Claim(ctx context.Context, now time.Time, d Demand) (Share, error) {
	granted, err := g.claim(ctx, now.Unix(), d)
	select {
	case <-time.After(separation):
	case <-ctx.Done():
	}
	return granted.share(), err
}

func (g *Group) claim(ctx context.Context, now int64, d Demand) (Grant, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()

	// A write that fails may still have landed. Once one has tried to give something up,
	// the member may fall back only on what that left it, and not on its last share.
	var left *Grant
	var err error
	for try := 1; try <= maxTries; try++ {
		var members map[string]Member
		members, err = g.store.Read(ctx)
		if err != nil {
			break
		}
		if try == 1 {
			g.evict(ctx, members, now)
		}
		old := members[g.org]
		member := old.renewed(now, d, g.budget)
		members[g.org] = member

		// After losing a race, ask only for priority 1, and at last for
		// nothing more, which cannot be refused for lack of room.
		next, limit := nextGrant(members, g.org, old == Member{} || try > 1)
		kept := lesser(old.Granted, next)
		if left != nil {
			left = new(lesser(*left, kept))
		} else if kept != old.Granted {
			left = &kept
		}
		member.Granted = next
		if try == maxTries {
			member.Granted = kept
		}
		err = g.store.Swap(ctx, g.org, old, member, limit)
		if err == nil {
			return member.Granted, nil
		}
		if !errors.Is(err, ErrLostRace) {
			break
		}
	}
	if left != nil {
		return *left, nil
	}
	return Grant{}, err
}

// evict removes dead members from the store and from members. It stops at the
// first write that fails: another member is doing the same, or one has come back.
func (g *Group) evict(ctx context.Context, members map[string]Member, now int64) {
	// Silence counts only while somebody was getting through. After an outage
	// of the table, everyone looks dead to the first one back.
	reachableSince := now
	for _, e := range members {
		if e.unbroken(now) {
			reachableSince = min(reachableSince, e.Since)
		}
	}
	for _, org := range slices.Sorted(maps.Keys(members)) {
		silent := now - max(members[org].Seen, reachableSince)
		if org == g.org || silent <= seconds(DeadAfter) {
			continue
		}
		if err := g.store.Swap(ctx, org, members[org], Member{}, Load{}); err != nil {
			return
		}
		delete(members, org)
	}
}

func seconds(d time.Duration) int64 { return int64(d / time.Second) }
