package ledger

import (
	"slices"
	"time"
)

const (
	// Most blocks are replaced within this time, so a younger chunk is left to die by itself.
	settledAge = 16 * time.Minute
	// A chunk is rewritten at this age, so that its TTL never takes live data.
	renewalAge = 24 * time.Hour

	sparseWeight  = 2000 // live blocks and series below which a chunk is worth merging
	mergeAtLeast  = 8
	rewriteAtMost = 100_000 // in one tick
)

// Compact stages the live blocks of old, sparse chunks for the next commit, which
// keeps the manifest small and lets mostly superseded chunks go.
func (l *Ledger) Compact(now time.Time) error {
	older := func(c *Chunk, age time.Duration) bool { return now.Sub(time.UnixMilli(c.Timestamp)) > age }
	var chunks []*Chunk
	for _, c := range l.Chunks.chunks {
		live, whole := c.weight()
		sparse := live < sparseWeight || live < whole/4
		wantsRewrite := older(c, renewalAge) || older(c, settledAge) && sparse
		if live > 0 && !l.needed(c) && wantsRewrite {
			chunks = append(chunks, c)
		}
	}
	needsRenewal := slices.ContainsFunc(chunks, func(c *Chunk) bool { return older(c, renewalAge) })
	if len(chunks) < mergeAtLeast && !needsRenewal {
		return nil
	}
	rewritten := 0
	for _, c := range chunks {
		live, _ := c.weight()
		blocks, _, err := decodeBlocks(c.data, l.countsCache)
		if err != nil {
			return err
		}
		for i, b := range blocks {
			if !c.superseded[i] {
				l.stage(b.job, b.key, c.Queue)
			}
		}
		rewritten += live
		if rewritten > rewriteAtMost {
			break
		}
	}
	return nil
}
