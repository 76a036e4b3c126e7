package ledger

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"meraki-collector/internal/ledger/series"
)

// An Allowance says how many of a target's series of a family may be kept. It is
// asked about every target in a fixed order, so the same series are dropped
// each time, in whatever order the answers came.
type Allowance func(family string, offered int) int

// Cap drops the series that allow does not admit. A target that had some dropped
// and now has room for more is made due.
func (x *Index) Cap(allow Allowance) error {
	var over []*change
	var allowed [][]FamilyCount
	for _, job := range x.Jobs() {
		for _, key := range slices.Sorted(maps.Keys(x.index[job])) {
			e := x.index[job][key]
			counts := slices.Clone(e.Counts.Families)
			trim := false
			roomier := false
			for i, c := range counts {
				room := allow(c.Family, c.Kept+c.Dropped)
				roomier = roomier || room > c.Kept
				if room < c.Kept {
					counts[i] = FamilyCount{c.Family, room, c.Dropped + c.Kept - room}
					trim = true
				}
			}
			if roomier && x.Get(job, x.pollingKey(job, key)).EarlyPoll.DueAt == 0 {
				x.MakeDue(job, key)
			}
			if trim {
				over = append(over, x.stage(job, key, e.queue))
				allowed = append(allowed, counts)
			}
		}
	}
	if err := compareWithStored(over); err != nil {
		return err
	}
	for i, c := range over {
		room := map[string]int{}
		for _, count := range allowed[i] {
			room[count.Family] = count.Kept
		}
		slices.SortStableFunc(c.samples, func(a, b series.Sample) int {
			return cmp.Or(strings.Compare(string(a.Labels), string(b.Labels)), strings.Compare(a.Name, b.Name))
		})
		c.samples = slices.DeleteFunc(c.samples, func(s series.Sample) bool {
			room[s.Name]--
			return room[s.Name] < 0
		})
		c.counts = x.countsCache.intern(allowed[i])
		x.showChange(c)
	}
	return nil
}

// Drop ends those of a target's series that match, and keeps the rest.
func (x *Index) Drop(job, key string, match func(series.Sample) bool) error {
	e := x.Get(job, key)
	if e == nil {
		return nil
	}
	return x.drop([]*change{x.stage(job, key, e.queue)}, func(string) func(series.Sample) bool { return match })
}

// DropFamilies is Drop for every target that has an affected family. matching gives the test for
// a target's key. It reports whether there was any such target.
func (x *Index) DropFamilies(affected func(FamilyCount) bool, matching func(key string) func(series.Sample) bool) (bool, error) {
	var changes []*change
	for job, entries := range x.index {
		for key, e := range entries {
			if slices.ContainsFunc(e.Counts.Families, affected) {
				changes = append(changes, x.stage(job, key, e.queue))
			}
		}
	}
	// Neighbours then share an old chunk, which is read once for them all.
	slices.SortFunc(changes, func(a, b *change) int { return cmp.Compare(a.oldTimestamp(), b.oldTimestamp()) })
	return len(changes) > 0, x.drop(changes, matching)
}

func (c *change) oldTimestamp() int64 {
	if c.old == nil {
		return 0
	}
	return c.old.Timestamp
}

func (x *Index) drop(changes []*change, matching func(key string) func(series.Sample) bool) error {
	for _, batch := range inBatches(changes, (*change).seriesBefore) {
		if err := compareWithStored(batch); err != nil {
			return err
		}
		for _, c := range batch {
			// The copy frees the memory of those that went.
			c.samples = slices.Clone(slices.DeleteFunc(c.samples, matching(c.key)))
			c.counts = x.countsCache.of(c.samples)
			x.showChange(c)
		}
	}
	return nil
}
