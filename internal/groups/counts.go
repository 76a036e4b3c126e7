package groups

// addZeros adds a count of 0 for each key that counts lacks. Given the keys that the
// last poll counted, it lets a panel that shows the latest value see a count fall.
func addZeros[K comparable](counts map[K]int, keys ...K) {
	for _, key := range keys {
		if _, counted := counts[key]; !counted {
			counts[key] = 0
		}
	}
}
