package series

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

func TestLabelsAreSortedValidAndNeverEmpty(t *testing.T) {
	set := NewLabels(Label{"z", "1"}, Label{"empty", ""}, Label{"a", "x\xffy"})
	got := set.String()
	want := "{a=\"x\uFFFDy\",z=\"1\"}"
	if got != want || set.Get("z") != "1" || set.Get("empty") != "" {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestStaleMarkerIsNoOrdinaryNaN(t *testing.T) {
	if !math.IsNaN(StaleMarker) || !IsStale(StaleMarker) || IsStale(math.NaN()) {
		t.Error("they are confused")
	}
}

func TestEndedMarksExactlyWhatIsGone(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		seen := map[ID]bool{}
		var before, after, want []Sample
		for _, s := range randomSamples(seed) {
			if seen[s.ID()] {
				continue
			}
			seen[s.ID()] = true
			switch random.IntN(20) {
			case 0:
				before = append(before, s)
				want = append(want, Sample{s.Name, s.Labels, StaleMarker})
			case 1:
				after = append(after, s)
			default:
				before = append(before, s)
				after = append(after, Sample{s.Name, s.Labels, 7})
			}
		}
		if seed%2 == 0 {
			slices.Reverse(after)
		}
		if got := Ended(before, after); !identical(got, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

func TestPrometheusReadsTheText(t *testing.T) {
	for _, name := range []string{"", `Shop "Centro"`, `C:\new\`, "two\nlines", "Malmö", `x"} 1` + "\nforged 1"} {
		for _, value := range awkward {
			text := Sample{"family", NewLabels(Label{"name", name}), value}.String() + "\n"
			parser := expfmt.NewTextParser(model.LegacyValidation)
			families, err := parser.TextToMetricFamilies(strings.NewReader(text))
			if err != nil || len(families) != 1 {
				t.Fatalf("%q: %v", text, err)
			}
			metric := families["family"].Metric[0]
			got := ""
			for _, label := range metric.Label {
				got += label.GetValue()
			}
			if v := metric.GetUntyped().GetValue(); got != name || v != value && !(math.IsNaN(v) && math.IsNaN(value)) {
				t.Errorf("%q was read as %q and %v", text, got, v)
			}
		}
	}
}
