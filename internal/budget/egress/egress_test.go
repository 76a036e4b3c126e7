package egress

import (
	"context"
	"errors"
	"maps"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"meraki-collector/internal/testing/testrig"
)

var (
	t0       = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	greedy   = Demand{Priority1: 0.25, Wanted: 8, Most: 8, Burst: 10}
	errTable = errors.New("the table is unreachable")
)

// hooked calls around for each operation, which decides whether and when it runs.
type hooked struct {
	Store
	around func(write bool, do func() error) error
}

func (h hooked) Read(ctx context.Context) (members map[string]Member, err error) {
	err = h.around(false, func() (err error) {
		members, err = h.Store.Read(ctx)
		return err
	})
	return members, err
}

func (h hooked) Swap(ctx context.Context, org string, old, next Member, limit Load) error {
	return h.around(true, func() error { return h.Store.Swap(ctx, org, old, next, limit) })
}

// wantRate claims at the given minute from a budget of 8, of which 0.25 is kept for newcomers.
func wantRate(t *testing.T, l Store, org string, minute int, want float64) {
	t.Helper()
	got, err := NewOnStore(l, org, 8).Claim(t.Context(), t0.Add(time.Duration(minute)*time.Minute), greedy)
	if err != nil || got.Rate != want {
		t.Fatalf("%s at minute %d: %v, %v; want a rate of %v", org, minute, got, err, want)
	}
}

// twoMembers leaves a and b with equal shares at minute 2.
func twoMembers(t *testing.T) Store {
	l := &memoryStore{}
	wantRate(t, l, "a", 0, 0.25)
	wantRate(t, l, "a", 1, 7.75)
	wantRate(t, l, "b", 1, 0.25) // at once, from what was kept free
	wantRate(t, l, "b", 2, 0.25) // a has given nothing up yet
	wantRate(t, l, "a", 2, 3.875)
	wantRate(t, l, "b", 2, 3.875)
	return l
}

func TestADeadMembersShareReturns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := twoMembers(t)
		for minute := 3; minute <= 9; minute++ {
			wantRate(t, l, "a", minute, 3.875)
		}
		wantRate(t, l, "a", 10, 7.75)
		wantRate(t, l, "b", 10, 0.25)
	})
}

func TestAnOutageIsNotADeath(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := twoMembers(t)
		wantRate(t, l, "a", 60, 3.875)
		wantRate(t, l, "a", 61, 3.875)
		wantRate(t, l, "b", 61, 3.875)
	})
}

func TestAWriteThatLandedButFailed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &memoryStore{}
		lost := hooked{l, func(write bool, do func() error) error {
			if err := do(); err != nil || !write {
				return err
			}
			return errTable
		}}
		wantRate(t, l, "a", 0, 0.25)
		if _, err := NewOnStore(lost, "a", 8).Claim(t.Context(), t0, greedy); !errors.Is(err, errTable) {
			t.Fatalf("after an increase the last share is still safe, so want the error, not %v", err)
		}
		wantRate(t, l, "a", 1, 7.75)
		wantRate(t, l, "b", 1, 0.25)
		wantRate(t, lost, "a", 2, 3.875) // an error would have let it go on at 7.75
		wantRate(t, l, "b", 2, 3.875)
	})
}

func TestLosingEveryRaceStillRecordsTheClaim(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &memoryStore{}
		writes := 0
		wantRate(t, l, "a", 0, 0.25)
		wantRate(t, hooked{l, func(write bool, do func() error) error {
			if write {
				writes++
				if writes < maxTries {
					return ErrLostRace
				}
			}
			return do()
		}}, "a", 1, 0.25)
		if seen := l.members["a"].Seen; seen != t0.Unix()+60 {
			t.Errorf("last seen at %d", seen)
		}
	})
}

func TestMemoryStore(t *testing.T) { storeRules(t, &memoryStore{}) }

func storeRules(t *testing.T, l Store) {
	entry := func(rate, burst int64) Member { return Member{Grant{rate, burst}, 1, 2, 3, 4, 5, 6, 7} }
	none := Member{}
	limit := Load{5000, 8000}
	want := map[string]Member{}
	for _, step := range []struct {
		why       string
		org       string
		old, next Member
		limit     Load
		want      error
	}{
		{"too much, even alone", "a", none, entry(5001, 1), limit, ErrLostRace},
		{"first member", "a", none, entry(3000, 1), limit, nil},
		{"repeated", "a", none, entry(3000, 1), limit, ErrLostRace},
		{"over the rate", "b", none, entry(2001, 1), limit, ErrLostRace},
		{"over the peak", "b", none, entry(2000, 3), limit, ErrLostRace},
		{"an exact fit", "b", none, entry(2000, 2), limit, nil},
		{"giving up needs no room", "a", entry(3000, 1), entry(1000, 1), Load{}, nil},
		{"evicting one that came back", "a", entry(3000, 1), none, Load{}, ErrLostRace},
		{"evicting", "a", entry(1000, 1), none, Load{}, nil},
		{"evicted meanwhile", "a", entry(1000, 1), entry(1000, 1), limit, ErrLostRace},
		{"all of it came back", "b", entry(2000, 2), entry(5000, 3), limit, nil},
		{"and no more", "c", none, entry(1, 0), limit, ErrLostRace},
	} {
		if err := l.Swap(t.Context(), step.org, step.old, step.next, step.limit); !errors.Is(err, step.want) {
			t.Fatalf("%s: got %v", step.why, err)
		}
		if step.want == nil {
			want[step.org] = step.next
			maps.DeleteFunc(want, func(_ string, e Member) bool { return e == none })
		}
		if got, err := l.Read(t.Context()); err != nil || !maps.Equal(got, want) {
			t.Fatalf("%s: read %v, %v; want %v", step.why, got, err, want)
		}
	}
}

func TestOnDynamoDB(t *testing.T) {
	db := testrig.StartDynamoDB(t)
	client := db.Client()

	t.Run("ledger", func(t *testing.T) { storeRules(t, New(client, db.Table, "rules", "", 0).store) })

	t.Run("sixty claims at once", func(t *testing.T) {
		var total Share
		for minute := range 3 {
			total = Share{}
			var mu sync.Mutex
			var wg sync.WaitGroup
			for org := range 60 {
				wg.Go(func() {
					share, err := New(client, db.Table, "nat", strconv.Itoa(org), 64).Claim(t.Context(), t0.Add(time.Duration(minute)*time.Minute), greedy)
					if err != nil || share.Rate < greedy.Priority1 {
						t.Errorf("minute %d: %v, %v", minute, share, err)
					}
					mu.Lock()
					defer mu.Unlock()
					total = Share{total.Rate + share.Rate, total.Burst + share.Burst}
				})
			}
			wg.Wait()
		}
		if total.Burst != 60 || total.Rate < 35.99 || total.Rate > 36.01 {
			t.Errorf("together they hold %v", total)
		}
	})

	t.Run("errors name the table and the setting", func(t *testing.T) {
		_, err := New(client, "no-such-table", "nat", "1", 64).Claim(t.Context(), t0, greedy)
		if err == nil || !strings.Contains(err.Error(), "no-such-table") || !strings.Contains(err.Error(), "EGRESS__GROUP") {
			t.Errorf("got %v", err)
		}
	})
}
