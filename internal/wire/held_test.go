package wire

import (
	"strings"
	"testing"
)

func TestMemoryOfCountsWhatIsKept(t *testing.T) {
	long := strings.Repeat("x", 10_000)
	for body, kept := range map[string]bool{
		`[{"serial":"` + long + `"}]`:                             true,
		`[{"inner":{"list":[{"id":"` + long + `"}]}}]`:            true,
		`[{"unread":"` + long + `","ts":"2030-01-01T00:00:00Z"}]`: false,
	} {
		rows, err := Rows[row](strings.NewReader(body))
		if got := MemoryOf(rows); err != nil || got > len(long) != kept || got > 2*len(long) {
			t.Errorf("%.20s takes %d bytes (%v)", body, got, err)
		}
	}
}
