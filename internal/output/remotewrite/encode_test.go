package remotewrite

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"meraki-collector/internal/output"
	"meraki-collector/internal/series"
)

func TestAnIndependentDecoderReadsWhatWasSent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	common := map[string]string{"aa": "first", "instance": "42", "job": "meraki_dashboard", "site": "common", "zz": "last"}
	values := []float64{0, math.Copysign(0, -1), 1.5, math.MaxFloat64, math.Inf(-1), math.NaN(), series.StaleMarker}
	texts := []string{"", "x", "Malmö \"A\"\n", strings.Repeat("m", 127), strings.Repeat("l", 2048)}

	for _, stamp := range []int64{1, start.UnixMilli(), math.MaxInt64} {
		b := requestOf(0)
		b.Stamp = stamp
		for _, name := range slices.Sorted(maps.Keys(common)) {
			b.Labels = append(b.Labels, series.Label{Name: name, Value: common[name]})
		}
		var want []string
		var own []series.Label
		for i := range 150 {
			if random.IntN(3) == 0 { // otherwise the set is shared with the sample before
				own = nil
				for _, name := range []string{"a", "j", "site", "zzz"}[random.IntN(3):] {
					own = append(own, series.Label{Name: name, Value: texts[random.IntN(len(texts))]})
				}
			}
			s := series.Sample{Name: fmt.Sprint("family_", i%40), Labels: series.NewLabels(own...), Value: values[random.IntN(len(values))]}
			merged := map[string]string{"__name__": s.Name}
			maps.Copy(merged, common)
			maps.Insert(merged, s.Labels.All())
			labels := ""
			for _, name := range slices.Sorted(maps.Keys(merged)) {
				labels += name + "=" + merged[name] + " "
			}
			b.Samples, want = append(b.Samples, s), append(want, line(labels, s.Value, stamp))
		}

		r := newRig(t, Credentials{})
		result := r.mustSend(b)
		slices.Sort(want)
		if slices.Sort(r.stored); !slices.Equal(r.stored, want) {
			t.Errorf("stamp %d: the receiver's %d samples differ from the %d sent", stamp, len(r.stored), len(want))
		}
		if result.Bytes != len(r.requests[0].body) {
			t.Errorf("%+v, for %d bytes", result, len(r.requests[0].body))
		}
	}
}

func TestHelpAndTypeAreSentAsMetadata(t *testing.T) {
	r := newRig(t, Credentials{})
	r.mustSend(output.Request{Families: []output.Family{{Name: "a", Type: "counter", Help: "Å."}, {Name: "b", Type: "gauge"}, {Name: "c", Type: "histogram"}}})
	if want := []string{"a is type 1: Å.", "b is type 2: ", "c is type 3: "}; !slices.Equal(r.stored, want) {
		t.Errorf("got %q", r.stored)
	}
}

func TestARequestOverTheSizeLimitIsNotMade(t *testing.T) {
	r, request := newRig(t, Credentials{}), requestOf(500)
	request.Labels = []series.Label{{Name: "long", Value: strings.Repeat("x", 2000)}}
	if reply := r.Send(t.Context(), request); reply.Outcome != output.TooLarge || len(r.requests) > 0 {
		t.Errorf("%+v, after %d requests", reply, len(r.requests))
	}
}
