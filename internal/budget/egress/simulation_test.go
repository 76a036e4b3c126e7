package egress

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"
)

const simulatedMinutes = 70

var seeds = flag.Int("seeds", 3, "how many fleets to simulate")

// member is one organization, which ticks in the minutes from joins up to leaves.
type member struct {
	demand        Demand
	joins, leaves int
	shares        [simulatedMinutes]Share
	requests      []time.Duration
}

// fleet is a group whose ticks all start on the minute, the worst case.
type fleet struct {
	members []*member
	store   memoryStore
	writes  [simulatedMinutes]atomic.Int64
	start   time.Time
}

// newFleet has 60 members at most: 40 from the start and 20 soon after. Then 20
// of them die, and others take their places.
func newFleet(random *rand.Rand) *fleet {
	f := &fleet{start: time.Now()}
	for i := range 80 {
		m := &member{leaves: simulatedMinutes, demand: Demand{0.05 + 0.3*random.Float64(), 0.4 + random.ExpFloat64(), 8, 10}}
		if i%10 == 0 {
			m.demand.Priority1 = 1.5
			m.demand.Wanted = 12
		}
		switch i / 20 {
		case 0:
			m.leaves = 30 + random.IntN(3)
		case 2:
			m.joins = 4 + random.IntN(8)
		case 3:
			m.joins = 50 + 4*random.IntN(2)
		}
		f.members = append(f.members, m)
	}
	return f
}

func (f *fleet) minute() int { return min(int(time.Since(f.start)/time.Minute), simulatedMinutes-1) }

// In the first outage, longer than DeadAfter, nothing gets through. In the
// flaky spells, a call may fail before or after it takes effect.
func down(minute int) bool  { return minute >= 18 && minute < 28 || minute == 62 }
func flaky(minute int) bool { return minute >= 8 && minute < 11 || minute == 54 || minute == 55 }

func (f *fleet) run(ctx context.Context, org int, random *rand.Rand) {
	m := f.members[org]
	lag := func() { time.Sleep(time.Duration(1+random.IntN(10)) * time.Millisecond) }
	group := NewOnStore(hooked{&f.store, func(write bool, do func() error) error {
		lag()
		defer lag()
		fails := func() bool { return flaky(f.minute()) && random.IntN(8) == 0 }
		if down(f.minute()) || fails() {
			return errTable
		}
		if write {
			f.writes[f.minute()].Add(1)
		}
		if err := do(); err != nil || !fails() {
			return err
		}
		return errTable
	}}, strconv.Itoa(org), 64)

	var share Share
	for minute := m.joins; minute < m.leaves; minute++ {
		begins := f.start.Add(time.Duration(minute) * time.Minute)
		time.Sleep(time.Until(begins))
		if next, err := group.Claim(ctx, time.Now(), m.demand); err == nil {
			share = next
		}
		m.shares[minute] = share

		// Ticks take turns to poll flat out, to overrun into the next one, and to
		// save a full bucket for their last instant.
		length := []time.Duration{60 * time.Second, 90 * time.Second, 60 * time.Second, 60 * time.Second}[minute%4]
		polling, cancel := context.WithDeadline(ctx, begins.Add(length))
		if minute%4 == 3 {
			time.Sleep(time.Until(begins.Add(length - time.Millisecond)))
		}
		for bucket := rate.NewLimiter(rate.Limit(share.Rate), share.Burst); bucket.Wait(polling) == nil; {
			m.requests = append(m.requests, time.Since(f.start))
		}
		cancel()
	}
}

func (f *fleet) busiestSecond() (most int) {
	var all []time.Duration
	for _, m := range f.members {
		all = append(all, m.requests...)
	}
	slices.Sort(all)
	first := 0
	for last, at := range all {
		for at-all[first] > time.Second {
			first++
		}
		most = max(most, last-first+1)
	}
	return most
}

func (f *fleet) totalRate(minute int) (total float64) {
	for _, m := range f.members {
		total += m.shares[minute].Rate
	}
	return total
}

func TestSixtyOrganizationsBehindOneAddress(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := newFleet(rand.New(rand.NewPCG(seed, 0)))
				var wg sync.WaitGroup
				for org := range f.members {
					wg.Go(func() { f.run(t.Context(), org, rand.New(rand.NewPCG(seed, uint64(org+1)))) })
				}
				wg.Wait()
				f.check(t)
			})
		})
	}
}

func (f *fleet) check(t *testing.T) {
	busiest := f.busiestSecond()
	if busiest >= 100 || busiest <= 60 {
		t.Errorf("the busiest second had %d requests; want under 100, and over 60 to show that the ticks coincided", busiest)
	}

	// Once a member has its essential rate it never loses it. It may have to
	// wait if it joins in a crowd, and longer if its claims are failing.
	longestWait := 0
	for org, m := range f.members {
		served := func(s Share) bool { return s.Rate >= m.demand.Priority1-0.001 }
		first := slices.IndexFunc(m.shares[:], served)
		wait := 0
		for minute := m.joins; minute < first; minute++ {
			if !flaky(minute) {
				wait++
			}
		}
		longestWait = max(longestWait, wait)
		if first < 0 || wait > 2 || m.joins == 0 && first > 0 {
			t.Fatalf("member %d joined in minute %d and was served in minute %d", org, m.joins, first)
		}
		for minute := first; minute < m.leaves; minute++ {
			if !served(m.shares[minute]) {
				t.Errorf("member %d fell to %v in minute %d, and needs %v", org, m.shares[minute], minute, m.demand.Priority1)
			}
			if down(minute) && m.shares[minute] != m.shares[minute-1] {
				t.Errorf("member %d's share changed in the outage of minute %d", org, minute)
			}
		}
	}

	// Each member's burst of one comes out of the 96 that are open.
	for minute, members := range map[int]float64{3: 40, 17: 60, 28: 60, 45: 40, 69: 60} {
		if got := f.totalRate(minute); got < 96-members-0.01 || got > 96-members+0.01 {
			t.Errorf("in minute %d, %v members held %.2f requests a second", minute, members, got)
		}
	}

	var mostWrites int64
	for minute := range f.writes {
		mostWrites = max(mostWrites, f.writes[minute].Load())
	}
	if steady := f.writes[68].Load(); steady > 60 || mostWrites > 180 {
		t.Errorf("%d writes in a quiet minute and %d in the worst", steady, mostWrites)
	}
	t.Logf("busiest second: %d requests; longest wait: %d ticks; most writes in a minute: %d", busiest, longestWait, mostWrites)
}
