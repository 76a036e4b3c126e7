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

// anyOf compares composed forms, since some editors save "ö" as two characters.
func anyOf(ids, globs, wanted []string) func(id, name string, tags []string) bool {
	patterns := make([]*regexp.Regexp, len(globs))
	for i, glob := range globs {
		patterns[i] = compileGlob(norm.NFC.String(glob))
	}
	return func(id, name string, tags []string) bool {
		return slices.Contains(ids, id) ||
			slices.ContainsFunc(tags, func(tag string) bool {
				return slices.ContainsFunc(wanted, func(w string) bool { return norm.NFC.String(w) == norm.NFC.String(tag) })
			}) ||
			slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return p.MatchString(norm.NFC.String(name)) })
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
