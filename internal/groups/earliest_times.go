package groups

import (
	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki/wire"
)

// earliestTimes keeps the earliest known time under each key.
type earliestTimes[K comparable] map[K]wire.Time

func (e earliestTimes[K]) add(key K, t wire.Time) {
	earliest, found := e[key]
	if !t.IsZero() && (!found || t.Before(earliest.Time)) {
		e[key] = t
	}
}

// emit adds a sample for each key, whose value is the time in Unix seconds.
func (e earliestTimes[K]) emit(family group.Metric[K], out *group.Out) {
	for _, labels := range group.SortedKeys(e) {
		family.Add(out, labels, e[labels].Seconds())
	}
}
