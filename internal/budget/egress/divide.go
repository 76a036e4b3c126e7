package egress

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// Rates are whole thousandths of a request a second, so that every member
// computes the same division and the ledger's totals never drift.
const (
	one = 1000

	// maxPeak bounds the sum of rates and bursts, which is the most that the
	// buckets can let through in one second. Meraki allows an address 100.
	maxPeak = 99 * one

	// maxMembers leaves each member some rate after its burst of one.
	maxMembers = 80

	// leastRate lets an organization that does not know its demand yet read its inventory.
	leastRate = one / 5
)

// Grant is a Share as the ledger records it.
type Grant struct {
	Rate  int64 // thousandths of a request a second
	Burst int64
}

// Load is what some holds add up to, in thousandths of a request a second.
type Load struct {
	Rate int64 // sustained
	Peak int64 // in the worst second
}

func (h Grant) load() Load { return Load{h.Rate, h.Rate + h.Burst*one} }

func (h Grant) share() Share {
	if h.Rate == 0 || h.Burst == 0 {
		return Share{}
	}
	return Share{float64(h.Rate) / one, int(h.Burst)}
}

func lesser(a, b Grant) Grant { return Grant{min(a.Rate, b.Rate), min(a.Burst, b.Burst)} }

func (l Load) plus(m Load) Load  { return Load{l.Rate + m.Rate, l.Peak + m.Peak} }
func (l Load) minus(m Load) Load { return Load{l.Rate - m.Rate, l.Peak - m.Peak} }

func thousandths(rate float64) int64 {
	if !(rate > 0) { // or NaN
		return 0
	}
	return int64(math.Round(min(rate*one, maxPeak)))
}

// limits returns all that the members may hold, and the part of it open to
// demand that is not essential. The rest is kept free for newcomers, who would
// otherwise have to wait for everyone else's next tick.
func limits(members map[string]Member) (all, open Load) {
	all = Load{maxPeak, maxPeak}
	for _, e := range members {
		all.Rate = min(all.Rate, e.Budget)
	}
	return all, all.minus(Load{all.Rate / 32, 3 * one})
}

// divide returns each member's fair part. It serves a burst of one and the
// essential rates, then the wanted rates, then rates up to the most, and then
// larger bursts.
func divide(members map[string]Member) map[string]Grant {
	// In a group that is too large, those who are already polling stay.
	orgs := slices.SortedFunc(maps.Keys(members), func(a, b string) int {
		return cmp.Or(cmp.Compare(min(members[b].Granted.Burst, 1), min(members[a].Granted.Burst, 1)), cmp.Compare(a, b))
	})
	orgs = orgs[:min(len(orgs), maxMembers)]
	slices.Sort(orgs)

	n := int64(len(orgs))
	var essential, wanted, most, largest []int64
	for _, org := range orgs {
		e := members[org]
		essential = append(essential, e.Priority1)
		wanted = append(wanted, e.Wanted)
		most = append(most, e.Most)
		largest = append(largest, e.Burst)
	}
	all, open := limits(members)
	rates := make([]int64, n)
	bursts := slices.Repeat([]int64{1}, len(orgs))
	fill(rates, essential, min(all.Rate, all.Peak-n*one))
	fill(rates, wanted, min(open.Rate, open.Peak-n*one))
	fill(rates, most, min(open.Rate, open.Peak-n*one))
	fill(bursts, largest, (open.Peak-sum(rates))/one)

	parts := make(map[string]Grant, n)
	for i, org := range orgs {
		parts[org] = Grant{rates[i], bursts[i]}
	}
	return parts
}

// fill raises have towards want until it sums to total. All get an equal
// increase, except that nobody gets more than they want.
func fill(have, want []int64, total int64) {
	order := make([]int, len(have))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(want[i]-have[i], want[j]-have[j]) })
	spare := total - sum(have)
	for served, i := range order {
		add := max(0, min(want[i]-have[i], spare/int64(len(order)-served)))
		have[i] += add
		spare -= add
	}
}

func sum(values []int64) (total int64) {
	for _, v := range values {
		total += v
	}
	return total
}

// nextGrant returns the nearest that org can get to its fair part with what is free
// now, and the total that the ledger must not pass in granting it. With
// essentialOnly, it adds nothing beyond org's essential demand.
func nextGrant(members map[string]Member, org string, essentialOnly bool) (next Grant, limit Load) {
	parts := divide(members)
	essential := func(org string) Grant { return lesser(parts[org], Grant{members[org].Priority1, 1}) }

	// What others lack of their essential demand is set aside: from everyone's
	// wants, and from the essential demand of those who joined after them.
	all, open := limits(members)
	var others Load
	for other, e := range members {
		if other == org {
			continue
		}
		others = others.plus(e.Granted.load())
		lacks := essential(other).load().minus(lesser(e.Granted, essential(other)).load())
		open = open.minus(lacks)
		if e.Since < members[org].Since {
			all = all.minus(lacks)
		}
	}

	base := grow(lesser(members[org].Granted, parts[org]), essential(org), all.minus(others))
	next = grow(base, parts[org], open.minus(others))
	if essentialOnly || next == base {
		return base, all
	}
	needed := others.plus(next.load())
	return next, Load{max(open.Rate, needed.Rate), max(open.Peak, needed.Peak)}
}

// grow raises h towards goal as far as fits in room, rate before burst.
func grow(h, goal Grant, room Load) Grant {
	burst := max(h.Burst, 1)
	h.Rate = max(h.Rate, min(goal.Rate, room.Rate, room.Peak-burst*one))
	if h.Rate > 0 {
		h.Burst = max(burst, min(goal.Burst, (room.Peak-h.Rate)/one))
	}
	return h
}
