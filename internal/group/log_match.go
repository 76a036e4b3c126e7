package group

// A placedEntry is an entry and the index of its row in the answer.
type placedEntry struct {
	LogEntry
	row int
}

func (e placedEntry) slot() logSlot {
	if e.At.IsZero() {
		return logSlot{Minute: undated, Kind: e.Kind}
	}
	return logSlot{Minute: minuteOf(e.At), Kind: e.Kind}
}

type logVerdict int

const (
	rowWasSeen logVerdict = iota
	rowIsNew
	rowMayBeNew
)

// matchLog judges each entry, given oldest first, against the rows seen so far.
// It also returns the slots of all the rows that are now known.
func matchLog(seen []seenRows, entries []placedEntry) ([]logVerdict, seenBySlot) {
	unmatched := map[uint32]int{} // by digest; identical rows are matched by their number
	counted := map[logSlot]int{}  // the slots that have no digests
	for _, known := range seen {
		for _, digest := range known.Digests {
			unmatched[digest]++
		}
		if known.countOnly() {
			counted[known.logSlot] = known.Rows
		}
	}

	slots := seenBySlot{}
	for _, entry := range entries {
		slots.add(entry.slot(), uint32(entry.Digest))
	}

	verdicts := make([]logVerdict, len(entries))
	passed := map[logSlot]int{}
	for i, entry := range entries {
		slot := entry.slot()
		digest := uint32(entry.Digest)
		before, countOnly := counted[slot]
		passed[slot]++
		switch {
		case countOnly && passed[slot] > before:
			verdicts[i] = rowIsNew
		case countOnly && slots[slot].Rows > before:
			verdicts[i] = rowMayBeNew
		case countOnly:
		case unmatched[digest] > 0:
			unmatched[digest]--
		default:
			verdicts[i] = rowIsNew
		}
	}
	slots.keepMissing(seen, unmatched)
	return verdicts, slots
}

// keepMissing adds the rows that were seen before and that this answer lacks.
// Meraki sends stray empty answers, after which the rows would look new again.
func (t seenBySlot) keepMissing(seen []seenRows, unmatched map[uint32]int) {
	for _, old := range seen {
		if old.Minute == undated {
			continue // nothing would ever expire it
		}
		if old.countOnly() && old.Rows > t[old.logSlot].Rows {
			t[old.logSlot] = old
		}
		for _, digest := range old.Digests {
			if unmatched[digest] > 0 {
				unmatched[digest]--
				t.add(old.logSlot, digest)
			}
		}
	}
}
