package series

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var awkward = []float64{
	0, math.Copysign(0, -1), math.NaN(), StaleMarker, math.Inf(1), math.Inf(-1), math.MaxFloat64, math.SmallestNonzeroFloat64,
	1<<52 - 1, 1 << 52, -(1<<52 - 1), 1<<53 + 2, math.MaxInt64, math.MinInt64, 0.30000000000000004, -1e-7,
}

// randomSamples gives each family values of one kind, with awkward ones among them.
func randomSamples(seed uint64) []Sample {
	random := rand.New(rand.NewPCG(seed, 0))
	kinds := []func() float64{
		func() float64 { return float64(random.IntN(2)) },
		func() float64 { return float64(random.IntN(1e6)-5e5) * 1024 },
		func() float64 { return float64(random.IntN(1e6)-5e5) / divisors[seed%uint64(len(divisors))] },
		func() float64 { return float64(random.IntN(1e4)) * 0.01 },
		func() float64 { return math.Float64frombits(random.Uint64()) },
	}
	texts := []string{"", "a", "b", "Malmö", "\x00", "bad\xff", "q\"\\\n"}
	samples := make([]Sample, random.IntN(200))
	var set Labels
	for i := range samples {
		if random.IntN(2) == 0 {
			var labels []Label
			for _, name := range []string{"serial", "port", "name"}[random.IntN(4):] {
				labels = append(labels, Label{name, texts[random.IntN(len(texts))]})
			}
			set = NewLabels(labels...)
		}
		kind := random.IntN(len(kinds))
		samples[i] = (Sample{fmt.Sprint("family_", kind), set, kinds[kind]()})
		if random.IntN(10) == 0 {
			samples[i].Value = awkward[random.IntN(len(awkward))]
		}
	}
	return samples
}

func identical(a, b []Sample) bool {
	return slices.EqualFunc(a, b, func(a, b Sample) bool {
		return a.ID() == b.ID() && math.Float64bits(a.Value) == math.Float64bits(b.Value)
	})
}

func TestPackKeepsEveryBit(t *testing.T) {
	got, err := Unpack(Pack(nil), nil)
	if err != nil || len(got) > 0 {
		t.Errorf("no samples came back as %v, %v", got, err)
	}
	for seed := range uint64(500) {
		want := randomSamples(seed)
		got, err = Unpack(Pack(want), got)
		if err != nil || !identical(got, want) {
			t.Fatalf("seed %d: %v\n got %v\nwant %v", seed, err, got, want)
		}
	}
}

func TestTruncatedPackIsRefused(t *testing.T) {
	data := Pack(randomSamples(1))
	for end := range data {
		if _, err := Unpack(data[:end], nil); err == nil {
			t.Fatalf("the first %d of %d bytes were accepted", end, len(data))
		}
	}
}

func FuzzUnpack(f *testing.F) {
	for seed := range uint64(4) {
		samples := randomSamples(seed)
		f.Add(Pack(samples[:min(len(samples), 8)]))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		samples, err := Unpack(data, nil)
		if err != nil {
			return
		}
		again, err := Unpack(Pack(samples), nil)
		if err != nil || len(samples) > len(data) || len(again) != len(samples) {
			t.Fatalf("%d bytes gave %d samples, and then %d: %v", len(data), len(samples), len(again), err)
		}
		for i := range again {
			again[i].Labels = samples[i].Labels // damage can give sets that NewLabels never would
		}
		if !identical(again, samples) {
			t.Errorf("got %v, want %v", again, samples)
		}
	})
}
