package egress

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// Rates are whole thousandths of a request a second, so that every member
// computes the same division and the store's totals never drift.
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

// Grant is a Share as the store records it.
type Grant struct {
	Rate  int64 // thousandths of a request a second
	Burst int64
}

// Load is what some grants add up to, in thousandths of a request a second.
type Load struct {
	Rate int64 // sustained
	Peak int64 // in the worst second
}

func (g Grant) load() Load { return Load{g.Rate, g.Rate + g.Burst*one} }

func (g Grant) share() Share {
	if g.Rate == 0 || g.Burst == 0 {
		return Share{}
	}
	return Share{float64(g.Rate) / one, int(g.Burst)}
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
// demand that is not priority 1. The rest is kept free for newcomers, who would
// otherwise have to wait for everyone else's next tick.
func limits(members map[string]Member) (all, open Load) {
	all = Load{maxPeak, maxPeak}
	for _, e := range members {
		all.Rate = min(all.Rate, e.Budget)
	}
	return all, all.minus(Load{all.Rate / 32, 3 * one})
}

// divide returns each member's fair part. It serves a burst of one and the
// priority 1 rates, then the wanted rates, then rates up to the most, and then
// larger bursts.
func divide(members map[string]Member) map[string]Grant {
	// In a group that is too large, those who are already polling stay.
	orgs := slices.SortedFunc(maps.Keys(members), func(a, b string) int {
		polling := func(org string) int64 { return min(members[org].Granted.Burst, 1) }
		return cmp.Or(cmp.Compare(polling(b), polling(a)), cmp.Compare(a, b))
	})
	orgs = orgs[:min(len(orgs), maxMembers)]
	slices.Sort(orgs)

	n := int64(len(orgs))
	var priority1, wanted, most, largest []int64
	for _, org := range orgs {
		e := members[org]
		priority1 = append(priority1, e.Priority1)
		wanted = append(wanted, e.Wanted)
		most = append(most, e.Most)
		largest = append(largest, e.Burst)
	}
	all, open := limits(members)
	rates := make([]int64, n)
	bursts := slices.Repeat([]int64{1}, len(orgs))
	fill(rates, priority1, min(all.Rate, all.Peak-n*one))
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
// now, and the total that the store must not pass in granting it. With
// priority1Only, it adds nothing beyond org's priority 1 demand.
func nextGrant(members map[string]Member, org string, priority1Only bool) (next Grant, limit Load) {
	parts := divide(members)
	priority1 := func(org string) Grant { return lesser(parts[org], Grant{members[org].Priority1, 1}) }

	// What others lack of their priority 1 demand is set aside: from everyone's
	// wants, and from the priority 1 demand of those who joined after them.
	all, open := limits(members)
	var others Load
	for other, e := range members {
		if other == org {
			continue
		}
		others = others.plus(e.Granted.load())
		lacks := priority1(other).load().minus(lesser(e.Granted, priority1(other)).load())
		open = open.minus(lacks)
		if e.Since < members[org].Since {
			all = all.minus(lacks)
		}
	}

	base := grow(lesser(members[org].Granted, parts[org]), priority1(org), all.minus(others))
	next = grow(base, parts[org], open.minus(others))
	if priority1Only || next == base {
		return base, all
	}
	needed := others.plus(next.load())
	return next, Load{max(open.Rate, needed.Rate), max(open.Peak, needed.Peak)}
}

// grow raises a grant towards goal as far as fits in room, rate before burst.
func grow(g, goal Grant, room Load) Grant {
	burst := max(g.Burst, 1)
	g.Rate = max(g.Rate, min(goal.Rate, room.Rate, room.Peak-burst*one))
	if g.Rate > 0 {
		g.Burst = max(burst, min(goal.Burst, (room.Peak-g.Rate)/one))
	}
	return g
}
