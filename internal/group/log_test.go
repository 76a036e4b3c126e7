package group_test

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"meraki-collector/internal/group"
)

type testRow struct {
	at, shown time.Time
	kind      string
	id        int
}

var testLog = group.Log[testRow]{
	First: time.Hour, CatchUp: time.Hour,
	Identify: func(r testRow) group.LogEntry {
		return group.LogEntry{At: r.at, Kind: r.kind, Digest: group.LogDigest(r.at, strconv.Itoa(r.id))}
	},
}

var testStart = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// randomRows spreads rows over 40 minutes, each late by up to the overlap.
func randomRows(random *rand.Rand, n int) []testRow {
	rows := make([]testRow, n)
	for i := range rows {
		at := testStart.Add(time.Duration(random.Int64N(int64(40 * time.Minute))))
		lag := time.Duration(random.Int64N(int64(group.LogOverlap)))
		rows[i] = testRow{at: at, shown: at.Add(lag), kind: strconv.Itoa(random.IntN(3)), id: i}
	}
	return rows
}

// follow reads the rows at uneven times, with stray empty answers and a cursor
// that goes through JSON. It returns all the news, and the largest cursor's size.
func follow(t *testing.T, random *rand.Rand, rows []testRow) (all group.NewRows[testRow], largest int) {
	t.Helper()
	var cursor group.LogCursor
	now := testStart
	for read := 0; now.Before(testStart.Add(2 * time.Hour)); read++ {
		t0, err := time.Parse(time.RFC3339, testLog.Query(cursor, now).Get("t0"))
		if err != nil {
			t.Fatal(err)
		}
		// An empty answer uses up overlap, so it comes only when every row has shown.
		stray := read%3 == 0 && now.After(testStart.Add(55*time.Minute)) && cursor.Read.After(testStart.Add(55*time.Minute))
		var answer []testRow
		for _, row := range rows {
			if !stray && row.at.After(t0) && !row.shown.After(now) {
				answer = append(answer, row)
			}
		}
		news, next := testLog.ReadNew(cursor, now, answer)
		all.New = append(all.New, news.New...)
		all.Unsure = append(all.Unsure, news.Unsure...)

		stored, err := json.Marshal(next)
		if err != nil {
			t.Fatal(err)
		}
		largest = max(largest, len(stored))
		cursor = group.LogCursor{}
		if err := json.Unmarshal(stored, &cursor); err != nil {
			t.Fatal(err)
		}
		now = now.Add(time.Duration(random.Int64N(int64(8 * time.Minute))))
	}
	if len(cursor.Seen) > 0 {
		t.Errorf("an hour after the last row, the cursor holds %v", cursor.Seen)
	}
	return all, largest
}

func TestEachRowIsNewOnce(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		rows := randomRows(random, 1500)
		news, _ := follow(t, random, rows)
		ids := map[int]bool{}
		for _, row := range news.New {
			ids[row.id] = true
		}
		if len(ids) != len(rows) || len(news.New) != len(rows) || len(news.Unsure) > 0 {
			t.Errorf("seed %d: %d rows gave %d new ones, %d distinct, and %d unsure", seed, len(rows), len(news.New), len(ids), len(news.Unsure))
		}
	}
}

func TestAStormKeepsCountsExactAndMissesNoRow(t *testing.T) {
	for _, size := range []int{8000, 100_000} {
		random := rand.New(rand.NewPCG(1, 0))
		rows := randomRows(random, size)
		news, largest := follow(t, random, rows)

		missing := map[int]bool{}
		uncounted := map[string]int{}
		for _, row := range rows {
			missing[row.id] = true
			uncounted[row.kind]++
		}
		for _, row := range news.New {
			delete(missing, row.id)
			uncounted[row.kind]--
		}
		for _, row := range news.Unsure {
			delete(missing, row.id)
		}
		for kind, n := range uncounted {
			if n != 0 {
				t.Errorf("%d rows: kind %s is short by %d", size, kind, n)
			}
		}
		if len(missing) > 0 {
			t.Errorf("%d rows: %d were neither new nor unsure", size, len(missing))
		}
		t.Logf("%d rows: the cursor was at most %d bytes", size, largest)
		if largest > 26_000 {
			t.Errorf("%d rows: the cursor grew to %d bytes", size, largest)
		}
	}
}
