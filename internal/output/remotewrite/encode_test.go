package remotewrite

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"meraki-collector/internal/ledger/series"
	"meraki-collector/internal/output"
)

func TestAnIndependentDecoderReadsWhatWasSent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	common := map[string]string{"aa": "first", "instance": "42", "job": "meraki_dashboard", "site": "common", "zz": "last"}
	values := []float64{0, math.Copysign(0, -1), 1.5, math.MaxFloat64, math.Inf(-1), math.NaN(), series.StaleMarker}
	texts := []string{"", "x", "Malmö \"A\"\n", strings.Repeat("m", 127), strings.Repeat("l", 2048)}

	for _, timestamp := range []int64{1, someStamp, math.MaxInt64} {
		b := requestOf(0)
		b.Timestamp = timestamp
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
			b.Samples = append(b.Samples, s)
			want = append(want, line(labels, s.Value, timestamp))
		}

		slices.Sort(want)
		for _, version := range versions {
			r := &receiver{t: t, speaks: version}
			reply := r.sink(version).Send(t.Context(), b)
			slices.Sort(r.samples)
			if !slices.Equal(r.samples, want) {
				t.Errorf("%s, stamp %d: the receiver's %d samples differ from the %d sent", version, timestamp, len(r.samples), len(want))
			}
			if reply.Outcome != output.Accepted || reply.Bytes != r.bytes || reply.Notice != "" {
				t.Errorf("%s: %+v, for %d bytes", version, reply, r.bytes)
			}
		}
	}
}

func TestHelpAndTypeAreSentAsMetadata(t *testing.T) {
	families := output.Catalogue{{Name: "a", Type: "counter", Help: "Å."}, {Name: "b", Type: "gauge"}, {Name: "c", Type: "histogram"}}
	samples := []series.Sample{{Name: "a"}, {Name: "b"}, {Name: "c_sum"}}
	for version, want := range map[string][]string{
		v1: {"a is type 1: Å.", "b is type 2: ", "c is type 3: "},
		v2: {"a is type 1: Å.", "b is type 2: ", "c_sum is type 3: "},
	} {
		r := &receiver{t: t, speaks: version}
		sink := r.sink(version)
		sink.Send(t.Context(), output.Request{Families: families})
		sink.Send(t.Context(), output.Request{Samples: samples, Metadata: families.Metadata()})
		if !slices.Equal(r.descriptions, want) {
			t.Errorf("%s: got %q", version, r.descriptions)
		}
	}
}

func TestARequestOverTheSizeLimitIsNotMade(t *testing.T) {
	request := requestOf(500)
	for i := range request.Samples {
		request.Samples[i].Labels = series.NewLabels(series.Label{Name: "long", Value: fmt.Sprintf("%02000d", i)})
	}
	for _, version := range versions {
		r := &receiver{t: t, speaks: version}
		if reply := r.sink(version).Send(t.Context(), request); reply.Outcome != output.TooLarge || len(r.requests) > 0 {
			t.Errorf("%s: %+v, after %d requests", version, reply, len(r.requests))
		}
	}
}
