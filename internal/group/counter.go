package group

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"meraki-collector/internal/meraki/wire"
)

const counterSuffix = "_total"

// Counter declares a family that never goes back. DeriveCounters fills it.
func Counter[L comparable](g *Group, name, help string) Metric[L] {
	if !strings.HasSuffix(name, counterSuffix) {
		panic(fmt.Sprintf("%s: the name of a counter must end in %s", name, counterSuffix))
	}
	return Gauge[L](g, name, help)
}

// Type returns the family's Prometheus type. By convention, the name tells it.
func (f *Family) Type() string {
	if strings.HasSuffix(f.Name, counterSuffix) {
		return "counter"
	}
	return "gauge"
}

// Counters are the running totals of a log's rows. A job keeps them in the note that
// holds its cursor, so that a row is counted in the same commit that moves past it.
type Counters[K comparable] struct {
	Polled time.Time
	Totals []runningTotal[K]
}

type runningTotal[K comparable] struct {
	Key   K
	Value int
	New   bool `json:",omitzero"` // the last poll began it
}

// Add returns the counters after a poll that found these rows. A count of 0 begins a
// counter too. One that has no rows is dropped if what it counts no longer exists.
func (c Counters[K]) Add(now time.Time, counts map[K]int, exists func(K) bool) Counters[K] {
	next := Counters[K]{Polled: now}
	unmatched := maps.Clone(counts)
	for _, total := range c.Totals {
		count, found := counts[total.Key]
		if found || exists(total.Key) {
			next.Totals = append(next.Totals, runningTotal[K]{Key: total.Key, Value: total.Value + count})
		}
		delete(unmatched, total.Key)
	}
	for _, key := range SortedKeys(unmatched) {
		next.Totals = append(next.Totals, runningTotal[K]{Key: key, Value: counts[key], New: true})
	}
	return next
}

// SortedKeys returns a map's keys in a fixed order.
func SortedKeys[K comparable, V any](counts map[K]V) []K {
	return slices.SortedFunc(maps.Keys(counts), func(a, b K) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
}

// zeroTime is how long a new counter shows 0. A tick commits more often, so the 0 is sent.
const zeroTime = 30 * time.Second

// A zeroStart says when the counters that a poll began may leave 0.
type zeroStart struct {
	Polled time.Time
	Until  time.Time // zero once they have, so that a clock that steps back cannot return them to it
}

func (z zeroStart) at(now, polled time.Time) zeroStart {
	switch {
	case !z.Polled.Equal(polled):
		return zeroStart{Polled: polled, Until: now.Add(zeroTime)}
	case now.Before(z.Until):
		return z
	}
	return zeroStart{Polled: polled}
}

// DeriveCounters declares the job that publishes another job's Counters. PromQL's
// increase needs a sample before the first step, so a new counter is published as 0 and
// takes its value a tick or two later. Nothing is spent on those that never count anything.
func DeriveCounters[K comparable](job Job, read func(In) Counters[K], emit func(in In, key K, total wire.Num, out *Out)) *Job {
	startNote := NewNote[zeroStart]()
	job.WritesNote = startNote.NoteKind
	return Derive(job, func(in In, out *Out) {
		counters := read(in)
		last, _ := startNote.Fresh(in, in.Key)
		start := last.at(in.Now, counters.Polled)
		anyNew := false
		for _, total := range counters.Totals {
			value := total.Value
			if total.New && !start.Until.IsZero() {
				value = 0
			}
			anyNew = anyNew || total.New
			emit(in, total.Key, wire.Known(value), out)
		}
		if anyNew {
			startNote.Write(out, start)
		}
	})
}
