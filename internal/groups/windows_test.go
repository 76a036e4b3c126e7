package groups_test

import (
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/groups"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

// A timeRange is what a request covers.
type timeRange struct{ from, to time.Time }

// askedFor reads a request's query as the API would on receiving it at a time.
func askedFor(t *testing.T, job *group.Job, in group.In, received time.Time) (covered timeRange, bucket time.Duration) {
	t.Helper()
	_, raw, _ := strings.Cut(job.Request.URI(in, nil), "?")
	query, err := url.ParseQuery(raw)
	if err != nil {
		t.Fatal(err)
	}
	seconds := func(name string) time.Duration {
		n, _ := strconv.Atoi(query.Get(name))
		return time.Duration(n) * time.Second
	}
	covered = timeRange{received.Add(-seconds("timespan")), received}
	if t0, err := time.Parse(time.RFC3339, query.Get("t0")); err == nil {
		covered.from = t0
	}
	if t1, err := time.Parse(time.RFC3339, query.Get("t1")); err == nil {
		covered.to = t1
	}
	if w := job.Request.Window; w.BucketParam != "" {
		bucket = seconds(w.BucketParam)
	} else if len(w.Buckets) > 0 {
		bucket = w.Buckets[0]
	}
	return covered, bucket
}

type reading struct {
	group.Bucket
	published bool
}

func (r reading) Filled() bool { return r.published }

// usedReadings lists the buckets within a request, the filling one included, and returns what those that count cover.
func usedReadings(t *testing.T, in group.In, asked timeRange, size, lag time.Duration, out *group.Out) (used timeRange) {
	t.Helper()
	var all []reading
	for start := asked.from.Add(size - 1).Truncate(size); start.Before(asked.to); start = start.Add(size) {
		end := start.Add(size)
		published := !end.Add(lag).After(asked.to) || lag == 0
		all = append(all, reading{group.Bucket{StartTs: wire.Time{Time: start}, EndTs: wire.Time{Time: end}}, published})
	}
	readings := group.NewReadings(in, all, out)
	first := readings.Least(func(r reading) wire.Num { return r.StartTs.Seconds() })
	last := readings.Peak(func(r reading) wire.Num { return r.EndTs.Seconds() })
	if !first.Known() {
		t.Fatalf("a poll at %s has no value, with a lag of %s", in.Now, lag)
	}
	used = timeRange{time.Unix(int64(first.Float()), 0), time.Unix(int64(last.Float()), 0)}
	if used.to.After(asked.to.Add(30 * time.Second)) {
		t.Fatalf("a poll at %s used a bucket that is filling until %s", in.Now, used.to)
	}
	return used
}

// Whatever the interval, and through late polls, lost ticks, a changing plan and a
// changing lag, each poll starts no later than the one before it ended.
func TestWindowsLeaveNoTimeUncovered(t *testing.T) {
	cfg := config.Default()
	input := group.In{View: &group.View{Config: &cfg}, Target: group.Target{Network: &inventory.Network{}, Device: &inventory.Device{}}}
	windowed := 0
	for _, g := range groups.All() {
		for _, job := range g.Jobs {
			if job.Request.Window.History == group.NoHistory {
				continue
			}
			windowed++
			t.Run(job.Name, func(t *testing.T) {
				for seed := range uint64(40) {
					pollAtRandom(t, job, input, seed)
				}
			})
		}
	}
	if windowed < 20 {
		t.Errorf("only %d jobs have a window", windowed)
	}
}

func pollAtRandom(t *testing.T, job *group.Job, in group.In, seed uint64) {
	t.Helper()
	rng := rand.New(rand.NewPCG(seed, 15))
	window := job.Request.Window
	upTo := func(d time.Duration) time.Duration { return time.Duration(rng.Int64N(int64(d) + 1)) }
	anyInterval := func() time.Duration {
		longest := []time.Duration{10 * time.Minute, time.Hour, 4 * time.Hour, 20 * time.Hour}[rng.IntN(4)]
		return time.Minute + upTo(longest).Truncate(time.Minute)
	}
	scheduled := specNow.Add(upTo(24 * time.Hour))
	in.Interval = anyInterval()
	var last group.LastPoll
	var reached time.Time
	for poll := range 25 {
		in.Now = scheduled.Add(upTo(59 * time.Second))
		now := group.PollTime{Tick: scheduled.Truncate(time.Minute), Asked: in.Now, Interval: in.Interval}
		in.Period = window.Period(now, last)
		in.Resume = window.Resume(now, last)
		covered, bucket := askedFor(t, job, in, in.Now)
		out := group.NewOut("", nil)
		if window.History == group.Sampled {
			covered = usedReadings(t, in, covered, bucket, upTo(window.Lag)*time.Duration(rng.IntN(2)), out)
		}
		if poll > 0 && covered.from.After(reached) {
			t.Fatalf("seed %d, poll %d, every %s: nothing covers %s to %s", seed, poll, in.Interval, reached, covered.from)
		}
		if covered.to.Sub(covered.from) < window.Span {
			t.Fatalf("seed %d, poll %d: %v is shorter than the families' %s", seed, poll, covered, window.Span)
		}
		reached = covered.to
		last = group.LastPoll{PollTime: now, BucketsUsedUntil: out.BucketsUsedUntil}

		scheduled = scheduled.Add(in.Interval)
		switch rng.IntN(8) {
		case 0:
			scheduled = scheduled.Add(upTo(25 * time.Minute).Truncate(time.Minute))
		case 1:
			in.Interval = anyInterval()
		}
	}
}
