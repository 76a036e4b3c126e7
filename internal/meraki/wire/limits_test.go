package wire

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestValuesAreCountedWhetherUsedOrNot(t *testing.T) {
	for text, want := range map[string]int32{
		`{"a":[],"b":{ }}`:                                0,
		`{"a":[{},{},null,7]}`:                            2,
		`{"a":"[,:{\"}\\","b":[[1],[]]}`:                  2,
		`{"serial":"A","n":{"x":1},"inner":{"list":[3]}}`: 3,
	} {
		answer, err := Read[row](strings.NewReader(text), Options{})
		if err != nil || !slices.Equal(answer.Values, []int32{want}) {
			t.Errorf("%s: got %v, %v; want %d", text, answer.Values, err, want)
		}
	}
}

func TestMemoryCountsWhatIsKept(t *testing.T) {
	long := strings.Repeat("x", 10_000)
	for body, kept := range map[string]bool{
		`[{"serial":"` + long + `"}]`:                             true,
		`[{"inner":{"list":[{"id":"` + long + `"}]}}]`:            true,
		`[{"unread":"` + long + `","ts":"2030-01-01T00:00:00Z"}]`: false,
	} {
		answer, err := Read[row](strings.NewReader(body), Options{})
		if got := answer.Memory; err != nil || got > len(long) != kept || got > 2*len(long) {
			t.Errorf("%.20s takes %d bytes (%v)", body, got, err)
		}
	}
}

type wideRow struct {
	Ports  []struct{ A, B, C, D, E, F, G, H string }
	Counts map[string]struct{ A, B, C, D string }
}

func TestAnswersTooLargeToHoldAreRefused(t *testing.T) {
	many := func(element string, n int) string { return strings.Repeat(element+",", n) + element }
	var members strings.Builder
	for i := range 600_000 {
		fmt.Fprintf(&members, `"%d":{},`, i)
	}
	for name, c := range map[string]struct {
		body string
		want LimitError
	}{
		"nested objects":      {`[{"ports":[` + many("{}", 2_000_000) + `]}]`, ErrTooMuchMemory},
		"in a single object":  {`{"ports":[` + many("{}", 2_000_000) + `]}`, ErrTooMuchMemory},
		"in an envelope":      {`[{"items":[{"ports":[` + many("{}", 1_000_000) + `]}]}]`, ErrTooMuchMemory},
		"of the wrong type":   {`[{"ports":[` + many("0", 2_000_000) + `]}]`, ErrTooMuchMemory},
		"members of a map":    {`[{"counts":{` + members.String() + `"":{}}}]`, ErrTooMuchMemory},
		"many small maps":     {`[` + many(`{"counts":{"a":{}}}`, MaxRows-1) + `]`, ErrTooMuchMemory},
		"spread over rows":    {`[` + many(`{"ports":[`+many("{}", 100)+`]}`, 20_000) + `]`, ErrTooMuchMemory},
		"one long value":      {`[{"name":"` + strings.Repeat("x", 30<<20) + `"}]`, ErrRowTooLong},
		"many unread members": {`{` + many(`"a":1`, 2_000_000) + `}`, ErrRowTooLong},
		"rows":                {`[` + many("{}", MaxRows) + `]`, ErrTooManyRows},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Rows[wideRow](strings.NewReader(c.body))
		runtime.ReadMemStats(&after)
		if !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
		// Garbage is counted too, so the most that was held at once is far less.
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 2*MaxMemory {
			t.Errorf("%s: %d MB were allocated", name, allocated>>20)
		}
	}
}

func TestOnlyALargeAnswerAsksBeforeItGrows(t *testing.T) {
	refused := errors.New("no room")
	for ports, want := range map[int]error{100: nil, 100_000: refused} {
		body := `[{"ports":[` + strings.Repeat("{},", ports) + `{}]}]`
		_, err := Read[wideRow](strings.NewReader(body), Options{BeforeLarge: func() error { return refused }})
		if !errors.Is(err, want) {
			t.Errorf("%d ports: got %v, want %v", ports, err, want)
		}
	}
}
