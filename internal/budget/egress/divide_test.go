package egress

import (
	"maps"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func entries(budget float64, demands ...Demand) map[string]Member {
	members := map[string]Member{}
	for i, d := range demands {
		members[strconv.Itoa(i)] = Member{}.renewed(t0.Unix(), d, thousandths(budget))
	}
	return members
}

func TestDivide(t *testing.T) {
	for name, c := range map[string]struct {
		members map[string]Member
		want    map[string]Grant
	}{
		"with room, each gets its own budget": {
			entries(64, Demand{1, 2, 8, 10}, Demand{0.1, 0.1, 4, 5}),
			map[string]Grant{"0": {8000, 10}, "1": {4000, 5}},
		},
		// 0.25 of the 8 is kept for newcomers, and 3.5 is essential.
		"a small want is met, and large ones split the rest": {
			entries(8, Demand{2, 8, 8, 1}, Demand{1, 7, 8, 1}, Demand{0.5, 0.75, 8, 1}),
			map[string]Grant{"0": {4000, 1}, "1": {3000, 1}, "2": {750, 1}},
		},
		"essentials come before any want, and may use it all": {
			entries(8, Demand{7, 7, 8, 1}, Demand{1, 8, 8, 1}),
			map[string]Grant{"0": {7000, 1}, "1": {1000, 1}},
		},
		"when essentials do not fit, the largest falls short": {
			entries(4, Demand{8, 8, 8, 1}, Demand{1, 1, 8, 1}),
			map[string]Grant{"0": {3000, 1}, "1": {1000, 1}},
		},
		"nonsense counts as no demand": {
			entries(64, Demand{math.NaN(), -1, 0.1, -1}, Demand{math.Inf(1), math.Inf(1), 2, 3}),
			map[string]Grant{"0": {100, 1}, "1": {2000, 3}},
		},
	} {
		if got := divide(c.members); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestTheLowestBudgetApplies(t *testing.T) {
	members := entries(64, Demand{8, 8, 8, 1})
	members["low"] = Member{}.renewed(t0.Unix(), Demand{8, 8, 8, 1}, 6*one)
	if got := divide(members)["0"]; got.Rate != 3*one {
		t.Errorf("got %v", got)
	}
}

func TestAFullGroupKeepsThoseAlreadyPolling(t *testing.T) {
	members := map[string]Member{}
	for i := range maxMembers {
		members["old"+strconv.Itoa(i)] = Member{Granted: Grant{200, 1}}.renewed(t0.Unix(), Demand{Most: 8}, 64*one)
	}
	members["new"] = Member{}.renewed(t0.Unix(), Demand{Most: 8}, 64*one)
	if parts := divide(members); len(parts) != maxMembers || parts["new"] != (Grant{}) {
		t.Errorf("%d parts, the newcomer's %v", len(parts), parts["new"])
	}
}

func TestEveryDivisionFitsAndWastesLittle(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		budget := 1 + 99*random.Float64()
		demands := make([]Demand, 1+random.IntN(120))
		for i := range demands {
			demands[i] = Demand{random.ExpFloat64() / 3, 3 * random.ExpFloat64(), 10 * random.Float64(), random.IntN(30)}
		}
		members := entries(budget, demands...)
		parts := divide(members)
		var total Load
		var most int64
		for org, part := range parts {
			if e := members[org]; part.Rate > e.Most || part.Burst > e.Burst {
				t.Fatalf("%+v was given %v", e, part)
			}
			total = total.plus(part.load())
			most = most + members[org].Most
		}
		usable := min(most, thousandths(budget*31/32)-1, (96-int64(len(parts)))*one)
		if total.Rate > thousandths(budget) || total.Peak >= 100*one || total.Rate < usable {
			t.Fatalf("%d members with a budget of %v hold %v, and could use %d", len(parts), budget, total, usable)
		}
	}
}
