package meraki

import (
	"io"
	"strings"
	"testing"
)

var linkCases = []struct{ header, next string }{
	{"<a>; rel=first, <m>; rel=next, <z>; rel=last", "m"},
	{"<a>; rel=first, <z>; rel=last", ""},
	{`<m>; rel="next"`, "m"},
	{"<m>;REL = Next", "m"},
	{`<m>; title="x"; rel="last next"`, "m"},
	{"<m?ids=1,2;3>; rel=next,<z>; rel=last", "m?ids=1,2;3"},
	{"<a?rel=next>; rel=first", ""},
	{"<a>; rel=nextish, <b>; norel=next", ""},
	{"<m; rel=next", ""},
	{"", ""},
}

func TestLink(t *testing.T) {
	for _, c := range linkCases {
		if got := link([]string{c.header}, "next"); got != c.next {
			t.Errorf("%s: got %q, want %q", c.header, got, c.next)
		}
	}
	if got := link([]string{"<a>; rel=first", "<m>; rel=next"}, "next"); got != "m" {
		t.Errorf("in a second header: got %q", got)
	}
}

func FuzzLink(f *testing.F) {
	for _, c := range linkCases {
		f.Add(c.header)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := link([]string{text}, "next"); got != "" && !strings.Contains(text, "<"+got+">") {
			t.Errorf("%q is no target in the header", got)
		}
		if got := link([]string{"<a>; rel=first, <" + text + ">; rel=next"}, "next"); got != text && !strings.Contains(text, ">") {
			t.Errorf("as a target, it came back as %q", got)
		}
	})
}

func TestPageLinks(t *testing.T) {
	const listing = "https://" + shard + "/api/v1/things"
	ends := "<" + listing + "?startingAfter=a>; rel=first, <" + listing + "?endingBefore=z>; rel=last"
	r := newRig(t, inTurn(
		answer(200, `{"items":[{"serial":"A"}],"meta":{}}`, "Link", ends+", <"+listing+"?startingAfter=m>; rel=next"),
		answer(200, `{"items":[{"serial":"B"}],"meta":{}}`, "Link", ends+", <?endingBefore=m>; rel=prev"),
	))
	second := r.wantRows("/things", "A").Next
	if last := r.wantRows(second, "B"); second != listing+"?startingAfter=m" || last.Next != "" {
		t.Errorf("the links were %q and %q", second, last.Next)
	}
	r.wantHosts(apiHost, shard)

	page, err := r.Get(t.Context(), Call{URI: second, Backwards: true, Decode: func(io.Reader) error { return nil }})
	if err != nil || page.Next != listing+"?endingBefore=m" {
		t.Errorf("backwards: %q, %v", page.Next, err)
	}
}
