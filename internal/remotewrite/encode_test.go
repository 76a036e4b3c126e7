package remotewrite

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/golang/snappy"

	"meraki-collector/internal/config"
	"meraki-collector/internal/series"
)

func TestAnIndependentDecoderReadsWhatWasSent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	cfg := config.Default()
	cfg.Meraki.OrgID, cfg.RemoteWrite.Labels = "42", map[string]string{"aa": "first", "site": "common", "zz": "last"}
	values := []float64{0, math.Copysign(0, -1), 1.5, math.MaxFloat64, math.Inf(-1), math.NaN(), series.StaleMarker}
	texts := []string{"", "x", "Malmö \"A\"\n", strings.Repeat("m", 127), strings.Repeat("l", 2048)}

	for _, stamp := range []int64{1, start.UnixMilli(), math.MaxInt64} {
		b := batchOf(0)
		b.Stamp, b.Common = stamp, CommonLabels(&cfg)
		var want []string
		var own []series.Label
		for i := range 500 {
			if random.IntN(3) == 0 { // otherwise the set is shared with the sample before
				own = nil
				for _, name := range []string{"a", "j", "site", "zzz"}[random.IntN(3):] {
					own = append(own, series.Label{Name: name, Value: texts[random.IntN(len(texts))]})
				}
			}
			s := series.Sample{Name: fmt.Sprint("family_", i%40), Labels: series.NewLabels(own...), Value: values[random.IntN(len(values))]}
			merged := map[string]string{"__name__": s.Name, "job": "meraki_dashboard", "instance": "42"}
			maps.Copy(merged, cfg.RemoteWrite.Labels)
			maps.Insert(merged, s.Labels.All())
			labels := ""
			for _, name := range slices.Sorted(maps.Keys(merged)) {
				labels += name + "=" + merged[name] + " "
			}
			b.Samples, want = append(b.Samples, s), append(want, line(labels, s.Value, stamp))
		}

		r := newRig(t, Credentials{}, "MAX_SAMPLES_PER_REQUEST=64")
		result := r.mustWrite(b)
		slices.Sort(want)
		if slices.Sort(r.stored); !slices.Equal(r.stored, want) {
			t.Errorf("stamp %d: the receiver's %d samples differ from the %d sent", stamp, len(r.stored), len(want))
		}
		sent := 0
		for _, request := range r.requests {
			sent += len(request.body)
		}
		if result.Requests != 8 || result.Bytes != sent {
			t.Errorf("%+v, for %d requests of %d bytes", result, len(r.requests), sent)
		}
	}
}

func TestRequestsStayUnderTheSizeLimit(t *testing.T) {
	r, b := newRig(t, Credentials{}), batchOf(1500)
	b.Common = []series.Label{{Name: "long", Value: strings.Repeat("x", 2000)}}
	if r.mustWrite(b); len(r.stored) != 1500 {
		t.Errorf("%d samples arrived", len(r.stored))
	}
	for _, request := range r.requests {
		if size, err := snappy.DecodedLen(request.body); err != nil || size > 1_000_000 {
			t.Errorf("a request of %d bytes: %v", size, err)
		}
	}
}
