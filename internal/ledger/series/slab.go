package series

import "strings"

// A Slab makes Labels out of packed bytes, many to an allocation. The zero Slab is ready.
// One label set that is kept holds on to its neighbours, so it suits those that die together.
type Slab struct{ text strings.Builder }

// Labels copies what AppendLabel built.
func (s *Slab) Labels(packed []byte) Labels {
	const leastBytes, mostBytes = 1 << 10, 32 << 10
	if s.text.Cap()-s.text.Len() < len(packed) {
		size := min(max(leastBytes, 2*s.text.Cap()), mostBytes)
		s.text.Reset()
		s.text.Grow(max(size, len(packed)))
	}
	s.text.Write(packed)
	return Labels(s.text.String()[s.text.Len()-len(packed):])
}
