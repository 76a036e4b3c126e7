package config

import (
	"math"
	"strings"

	"github.com/agnivade/levenshtein"
)

// shorthand removes differences that are large in letters but not in meaning.
var shorthand = strings.NewReplacer("REQUESTS_PER_SECOND", "RPS", "_SECONDS", "", "__", "_")

// Nearest returns the candidate that name most likely stands for.
func Nearest(name string, candidates []string) string {
	const longest = 128 // edit distance is quadratic
	name = shorthand.Replace(name[:min(len(name), longest)])
	best := ""
	least := math.MaxInt
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(name, shorthand.Replace(candidate))
		// Leaving out the section, as in API_KEY, counts as one slip.
		if _, leaf, ok := strings.Cut(candidate, "__"); ok {
			distance = min(distance, 1+levenshtein.ComputeDistance(name, shorthand.Replace(leaf)))
		}
		if distance < least {
			best = candidate
			least = distance
		}
	}
	return best
}
