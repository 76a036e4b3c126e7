package config

import "testing"

func TestGlobs(t *testing.T) {
	for _, tc := range []struct{ glob, match, miss string }{
		{"HQ", "HQ", "hq"},
		{"HQ", "HQ", "HQ 2"},
		{"EU*", "EU/Paris\n", "xEU"},
		{"Caf?", "Café", "Caf"},
		{"Malmo\u0308*", "Malmö 1", "Malmo"},
		{"a.b+", "a.b+", "axbb"},
		{"{a,b}", "{a,b}", "a"},
		{`a\*`, `a\b`, "a*"},
		{"[a-cx-z_]", "y", "d"},
		{"[!abc]", "!", "b"},
		{"[^a]", "^", "b"},
		{"[]a]", "]", "b"},
		{"[!]a]", "b", "]"},
		{"[a-]", "-", "b"},
		{`[\d]`, `\`, "1"},
		{"[*]", "*", "a"},
		{"[!z-a]", "m", ""},
		{"[z-a0]", "0", "z"},
		{"[lab*", "[lab 1", "l"},
	} {
		match := NetworkFilter{IncludeNames: []string{tc.glob}}.Matcher()
		if !match("", tc.match, nil) || match("", tc.miss, nil) {
			t.Errorf("%q should match %q and not %q", tc.glob, tc.match, tc.miss)
		}
	}
}

func TestFilter(t *testing.T) {
	for _, tc := range []struct {
		name   string
		filter NetworkFilter
		want   bool
	}{
		{"empty", NetworkFilter{}, true},
		{"any include is enough", NetworkFilter{IncludeNames: []string{"x"}, IncludeIDs: []string{"N_1"}}, true},
		{"one shared tag is enough", NetworkFilter{IncludeTags: []string{"x", "eu"}}, true},
		{"tags are exact", NetworkFilter{IncludeTags: []string{"EU", "e*"}}, false},
		{"ids are exact", NetworkFilter{IncludeIDs: []string{"N_*"}}, false},
		{"only excludes", NetworkFilter{ExcludeTags: []string{"lab"}}, true},
		{"excluded by id", NetworkFilter{ExcludeIDs: []string{"N_1"}}, false},
		{"excluded by name", NetworkFilter{ExcludeNames: []string{"P*"}}, false},
		{"exclude wins", NetworkFilter{IncludeIDs: []string{"N_1"}, ExcludeTags: []string{"prod"}}, false},
	} {
		if got := tc.filter.Matcher()("N_1", "Paris", []string{"prod", "eu"}); got != tc.want {
			t.Errorf("%s: got %t", tc.name, got)
		}
		if tc.filter.Active() == (tc.name == "empty") {
			t.Errorf("%s: Active is %t", tc.name, tc.filter.Active())
		}
	}
}
