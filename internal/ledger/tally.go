package ledger

import (
	"slices"

	"meraki-collector/internal/ledger/packed"
	"meraki-collector/internal/ledger/series"
)

// A Tally counts one target's series by family. Most targets of a job have the
// same counts, and share one Tally.
type Tally struct {
	Families []Count
	encoded  string
}

// A Count is a family's series: those stored, and those that a cap dropped.
type Count struct {
	Family        string
	Kept, Dropped int
}

// Kept returns the series stored, of all families.
func (t *Tally) Kept() int {
	kept := 0
	for _, c := range t.Families {
		kept += c.Kept
	}
	return kept
}

// Dropped returns the series that a cap dropped, of all families.
func (t *Tally) Dropped() int {
	dropped := 0
	for _, c := range t.Families {
		dropped += c.Dropped
	}
	return dropped
}

type tallySet struct {
	known   map[string]*Tally
	scratch packed.Writer
}

func (s *tallySet) of(samples []series.Sample) *Tally {
	counts := make([]Count, 0, 32)
	i := 0
	for _, sample := range samples {
		// Families recur in a cycle, so the search starts from the last match.
		for tried := 0; tried < len(counts) && counts[i].Family != sample.Name; tried++ {
			i = (i + 1) % len(counts)
		}
		if len(counts) == 0 || counts[i].Family != sample.Name {
			i, counts = len(counts), append(counts, Count{Family: sample.Name})
		}
		counts[i].Kept++
	}
	return s.intern(counts)
}

func (s *tallySet) intern(counts []Count) *Tally {
	s.scratch = s.scratch[:0]
	s.scratch.Count(len(counts))
	for _, c := range counts {
		s.scratch.Text(c.Family)
		s.scratch.Count(c.Kept)
		s.scratch.Count(c.Dropped)
	}
	t := s.known[string(s.scratch)]
	if t == nil {
		if s.known == nil || len(s.known) > 10_000 {
			s.known = map[string]*Tally{} // entries keep those still in use
		}
		t = &Tally{slices.Clone(counts), string(s.scratch)}
		s.known[t.encoded] = t
	}
	return t
}

func (s *tallySet) decode(encoded string) (*Tally, error) {
	if t := s.known[encoded]; t != nil {
		return t, nil
	}
	r := packed.NewReader([]byte(encoded))
	counts := make([]Count, r.Count())
	for i := range counts {
		counts[i] = Count{r.Text(), int(min(r.Uint(), maxUnpackedBytes)), int(min(r.Uint(), maxUnpackedBytes))}
	}
	return s.intern(counts), r.Err()
}
