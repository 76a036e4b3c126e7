package series

// RenderedLabels holds the label sets of some samples in an output's own form.
// It keeps its memory from call to call. The zero value is ready.
type RenderedLabels struct {
	bytes  []byte
	places []Range // where in bytes each sample's are
}

// Render replaces what it holds. It calls appendTo once for all the samples in a row that share a set.
func (r *RenderedLabels) Render(samples []Sample, appendTo func(Labels, []byte) []byte) {
	r.bytes = r.bytes[:0]
	r.places = r.places[:0]
	var place Range
	for i, s := range samples {
		if i == 0 || s.Labels != samples[i-1].Labels {
			place.Start = len(r.bytes)
			r.bytes = appendTo(s.Labels, r.bytes)
			place.End = len(r.bytes)
		}
		r.places = append(r.places, place)
	}
}

// Of returns those of the sample at a position.
func (r *RenderedLabels) Of(position int32) []byte {
	place := r.places[position]
	return r.bytes[place.Start:place.End]
}
