package output

import (
	"hash/crc32"
	"math"
	"slices"

	"meraki-collector/internal/ledger"
	"meraki-collector/internal/ledger/series"
)

// A receiverLimit is one of a receiver's limits, in its own unit. The cutoff stays where it is while the
// load is between least and most, so that the same series go without from tick to tick.
type receiverLimit struct {
	description         string
	least, target, most float64
	cost                func(Family) float64 // of one series
}

// A ranking is the catalogue with each family's number of series.
type ranking struct {
	alwaysSent int      // series that are never left out
	families   []Family // the others that have series, the most valuable first
	counts     []int
	all        Catalogue
}

func rank(catalogue Catalogue, totals map[string]ledger.FamilyCount) ranking {
	r := ranking{all: catalogue}
	for _, count := range totals {
		r.alwaysSent += count.Kept
	}
	for _, f := range catalogue {
		if count := totals[f.Name].Kept; count > 0 && !f.EveryTick {
			r.families = append(r.families, f)
			r.counts = append(r.counts, count)
			r.alwaysSent -= count
		}
	}
	return r
}

// position returns a cutoff's place in the catalogue, with its share as the fraction.
func (r ranking) position(cutoff ledger.Cutoff) float64 {
	i := slices.IndexFunc(r.all, func(f Family) bool { return f.Name == cutoff.Family })
	if i < 0 {
		return math.Inf(1)
	}
	return float64(i) + cutoff.Share
}

// shares returns how much of each ranked family a cutoff sends.
func (r ranking) shares(cutoff ledger.Cutoff) []float64 {
	position := r.position(cutoff)
	shares := make([]float64, len(r.families))
	next := 0
	for i, f := range r.all {
		if next < len(r.families) && f.Name == r.families[next].Name {
			shares[next] = min(1, max(0, position-float64(i)))
			next++
		}
	}
	return shares
}

// load returns what the series that a cutoff sends cost.
func (r ranking) load(cutoff ledger.Cutoff, c receiverLimit) float64 {
	load := float64(r.alwaysSent) * c.cost(Family{EveryTick: true})
	for i, share := range r.shares(cutoff) {
		load += share * float64(r.counts[i]) * c.cost(r.families[i])
	}
	return load
}

// fit returns the cutoff that brings the load to a limit's target.
func (r ranking) fit(c receiverLimit) ledger.Cutoff {
	room := c.target - float64(r.alwaysSent)*c.cost(Family{EveryTick: true})
	for i, f := range r.families {
		cost := float64(r.counts[i]) * c.cost(f)
		if cost > room {
			return ledger.Cutoff{Family: f.Name, Share: max(0, room/cost)}
		}
		room -= cost
	}
	return ledger.Cutoff{}
}

// leftOut returns how many series a cutoff leaves out, and of which families, the least valuable first.
func (r ranking) leftOut(cutoff ledger.Cutoff) (count int, families []string) {
	for i, share := range slices.Backward(r.shares(cutoff)) {
		if share < 1 {
			count += int(math.Ceil((1 - share) * float64(r.counts[i])))
			families = append(families, r.families[i].Name)
		}
	}
	return count, families
}

// A filter tells the series that a cutoff leaves out.
type filter struct {
	whole   map[string]bool // families
	partial string
	below   uint32 // the digest under which a series of that family is sent
}

// newFilter returns nil for a cutoff that leaves nothing out.
func newFilter(catalogue Catalogue, cutoff ledger.Cutoff) *filter {
	i := slices.IndexFunc(catalogue, func(f Family) bool { return f.Name == cutoff.Family })
	if i < 0 {
		return nil
	}
	f := &filter{whole: map[string]bool{}, partial: cutoff.Family, below: uint32(cutoff.Share * math.MaxUint32)}
	for _, family := range catalogue[i+1:] {
		f.whole[family.Name] = !family.EveryTick
	}
	return f
}

func (f *filter) leavesOut(s series.Sample) bool {
	if s.Name != f.partial {
		return f.whole[s.Name]
	}
	return digest(s) >= f.below
}

// digest spreads series evenly by their labels, the same way in every process.
func digest(s series.Sample) uint32 {
	// A CRC of labels that differ in one digit is too regular by itself.
	const spread = 0x9e3779b1
	return crc32.ChecksumIEEE([]byte(s.Labels)) * spread
}
