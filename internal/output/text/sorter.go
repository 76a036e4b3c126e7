package text

import (
	"io"
	"slices"

	"github.com/klauspost/compress/s2"

	"meraki-collector/internal/ledger"
	"meraki-collector/internal/ledger/series"
)

// blockBytes of text stay in the processor's cache between being rendered and compressed.
const blockBytes = 60 << 10

// A sorter gathers lines by series name. The format wants each family in one run, and every chunk has
// a little of many. So the lines wait for their turn, compressed to a twentieth.
type sorter struct {
	byName map[string][][]byte

	// Reused.
	lines   series.Lines
	scratch []byte
}

// add takes a chunk's live series.
func (s *sorter) add(c *ledger.Chunk) error {
	if err := c.LiveLines(&s.lines); err != nil {
		return err
	}
	for name, block := range s.lines.Blocks(blockBytes) {
		s.scratch = s2.EncodeSnappy(s.scratch[:cap(s.scratch)], block)
		s.byName[name] = append(s.byName[name], slices.Clone(s.scratch))
	}
	return nil
}

// write writes a name's lines, and frees them.
func (s *sorter) write(w io.Writer, name string) error {
	for _, compressed := range s.byName[name] {
		var err error
		s.scratch, err = s2.Decode(s.scratch[:cap(s.scratch)], compressed)
		if err != nil {
			return err
		}
		if _, err := w.Write(s.scratch); err != nil {
			return err
		}
	}
	delete(s.byName, name)
	return nil
}
