package text

import (
	"io"
	"slices"

	"github.com/klauspost/compress/s2"

	"meraki-collector/internal/series"
)

// blockBytes of text stay in the processor's cache between being rendered and compressed.
const blockBytes = 60 << 10

// A sorter gathers lines by series name. The format wants a family in one run, and chunks are
// cut the other way; so the lines wait compressed, in a twentieth of the room.
type sorter struct {
	byName map[string]*lines

	// Reused from chunk to chunk.
	labels            series.RenderedLabels
	block, compressed []byte
}

// lines are those of one series name.
type lines struct {
	blocks    [][]byte // compressed
	positions []int32  // of its samples in the chunk at hand
}

// add takes one chunk's samples.
func (s *sorter) add(samples []series.Sample) {
	s.labels.Render(samples, series.Labels.AppendText)
	var present []*lines
	for i, sample := range samples {
		l := s.byName[sample.Name]
		if l == nil {
			l = &lines{}
			s.byName[sample.Name] = l
		}
		if len(l.positions) == 0 {
			present = append(present, l)
		}
		l.positions = append(l.positions, int32(i))
	}
	for _, l := range present {
		for n, i := range l.positions {
			s.block = series.AppendLine(s.block, samples[i].Name, s.labels.Of(i), samples[i].Value)
			if len(s.block) >= blockBytes || n == len(l.positions)-1 {
				s.finishBlock(l)
			}
		}
		l.positions = l.positions[:0]
	}
}

func (s *sorter) finishBlock(l *lines) {
	s.compressed = s2.EncodeSnappy(s.compressed[:cap(s.compressed)], s.block)
	l.blocks = append(l.blocks, slices.Clone(s.compressed))
	s.block = s.block[:0]
}

// write writes a name's lines, and frees them.
func (s *sorter) write(w io.Writer, name string) error {
	for _, compressed := range s.byName[name].blocks {
		var err error
		s.block, err = s2.Decode(s.block[:cap(s.block)], compressed)
		if err != nil {
			return err
		}
		if _, err := w.Write(s.block); err != nil {
			return err
		}
	}
	delete(s.byName, name)
	return nil
}
