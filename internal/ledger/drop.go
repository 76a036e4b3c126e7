package ledger

import (
	"cmp"
	"slices"

	"meraki-collector/internal/ledger/series"
)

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
	for job, entries := range x.byJob {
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
