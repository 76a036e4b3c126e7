package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Active reports whether any of the filter's lists is set.
func (f NetworkFilter) Active() bool {
	return f.hasIncludes() || len(f.ExcludeNames)+len(f.ExcludeIDs)+len(f.ExcludeTags) > 0
}

func (f NetworkFilter) hasIncludes() bool {
	return len(f.IncludeNames)+len(f.IncludeIDs)+len(f.IncludeTags) > 0
}

// Matcher compiles the filter into a test of whether a network is collected. It is safe for concurrent use.
func (f NetworkFilter) Matcher() func(id, name string, tags []string) bool {
	everything := !f.hasIncludes()
	included := anyOf(f.IncludeIDs, f.IncludeNames, f.IncludeTags)
	excluded := anyOf(f.ExcludeIDs, f.ExcludeNames, f.ExcludeTags)
	return func(id, name string, tags []string) bool {
		return (everything || included(id, name, tags)) && !excluded(id, name, tags)
	}
}

// anyOf returns a test of whether a network has one of some ids, name patterns or tags.
// It compares composed Unicode forms, since some editors save "ö" as two characters.
func anyOf(ids, globs, wantedTags []string) func(id, name string, tags []string) bool {
	patterns := make([]*regexp.Regexp, len(globs))
	for i, glob := range globs {
		patterns[i] = compileGlob(norm.NFC.String(glob))
	}
	wanted := map[string]bool{}
	for _, tag := range wantedTags {
		wanted[norm.NFC.String(tag)] = true
	}
	return func(id, name string, tags []string) bool {
		isWanted := func(tag string) bool { return wanted[norm.NFC.String(tag)] }
		matchesName := func(pattern *regexp.Regexp) bool { return pattern.MatchString(norm.NFC.String(name)) }
		return slices.Contains(ids, id) || slices.ContainsFunc(tags, isWanted) || slices.ContainsFunc(patterns, matchesName)
	}
}

// globToken is a character class, whose first member may be ], or else one character.
var globToken = regexp.MustCompile(`(?s)\[(?:!.|[^!])[^\]]*\]|.`)

// compileGlob follows Python's fnmatch, for which existing filters were written. Go's glob libraries give a
// meaning to slashes, braces or backslashes, all of which occur in network names. Every text is a valid pattern.
func compileGlob(glob string) *regexp.Regexp {
	expr := globToken.ReplaceAllStringFunc(strings.ToValidUTF8(glob, "\uFFFD"), func(token string) string {
		switch {
		case token == "*":
			return ".*"
		case token == "?":
			return "."
		case len(token) > 1 && token[0] == '[':
			return characterClass(token[1 : len(token)-1])
		}
		return regexp.QuoteMeta(token)
	})
	return regexp.MustCompile(`(?s)^` + expr + `$`)
}

// characterClass turns what a pattern has between brackets into a class of a regular expression.
func characterClass(body string) string {
	body, negated := strings.CutPrefix(body, "!")
	var ranges strings.Builder
	for members := []rune(body); len(members) > 0; {
		low := members[0]
		high := members[0]
		width := 1
		if len(members) > 2 && members[1] == '-' {
			high = members[2]
			width = 3
		}
		if low <= high { // a backward range holds nothing
			fmt.Fprintf(&ranges, `\x{%x}-\x{%x}`, low, high)
		}
		members = members[width:]
	}
	if ranges.Len() == 0 { // regexp has no empty class, so use the opposite of a full one
		ranges.WriteString(`\s\S`)
		negated = !negated
	}
	if negated {
		return "[^" + ranges.String() + "]"
	}
	return "[" + ranges.String() + "]"
}
