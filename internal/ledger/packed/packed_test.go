package packed

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

type record struct {
	unsigned uint64
	signed   int64
	text     string
}

func write(records []record) []byte {
	var w Writer
	var texts ColumnWriter
	w.Count(len(records))
	for _, r := range records {
		w.Uint(r.unsigned)
		w.Int(r.signed)
		texts.Add(r.text)
	}
	w.Column(&texts)
	return w
}

func read(data []byte) ([]record, error) {
	r := NewReader(data)
	records := make([]record, r.Count())
	for i := range records {
		records[i] = record{unsigned: r.Uint(), signed: r.Int()}
	}
	texts := r.Column()
	for i := range records {
		records[i].text = texts.Next()
	}
	return records, r.Err()
}

func TestRoundTripAndTruncation(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		records := make([]record, random.IntN(40))
		for i := range records {
			records[i] = record{random.Uint64() >> random.IntN(65), int64(random.Uint64()) >> random.IntN(64), strings.Repeat("\x00é", random.IntN(5))}
		}
		records = append(records, record{math.MaxUint64, math.MinInt64, ""}, record{0, math.MaxInt64, "last"})
		data := write(records)
		if got, err := read(data); err != nil || !slices.Equal(got, records) {
			t.Fatalf("seed %d: got %v, %v; want %v", seed, got, err, records)
		}
		for end := range data {
			if _, err := read(data[:end]); !errors.Is(err, ErrDamaged) {
				t.Fatalf("seed %d: the first %d of %d bytes gave %v", seed, end, len(data), err)
			}
		}
	}
}

func TestCountCannotAskForMoreThanThereIs(t *testing.T) {
	var w Writer
	w.Uint(math.MaxUint64)
	if r := NewReader(append(w, 1, 2, 3)); r.Count() != 0 || r.Err() == nil {
		t.Error("the count was believed")
	}
}

func TestCodeOutsideTheDictionaryIsDamage(t *testing.T) {
	for _, code := range []uint64{codeSame, codeNew, codeNext, codeIndex, math.MaxUint64} {
		var column ColumnWriter
		column.codes.Uint(code)
		var w Writer
		w.Column(&column)
		if r := NewReader(w); r.Column().Next() != "" || r.Err() == nil {
			t.Errorf("code %d was read from an empty dictionary", code)
		}
	}
}
