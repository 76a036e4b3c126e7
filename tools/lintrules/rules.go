//go:build ruleguard

// Package gorules holds this project's own lint rules, which golangci-lint runs through gocritic.
package gorules

import "github.com/quasilyte/go-ruleguard/dsl"

// A header may declare the variables that its condition reads, as in `if err := f(); err != nil`.
func changeInHeader(m dsl.Matcher) {
	m.Match(
		`if $init; $_ { $*_ }`,
		`if $init; $_ { $*_ } else { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ }`,
		`switch $init; { $*_ }`,
		`switch $init; $_ { $*_ }`,
	).
		Where(!m["init"].Text.Matches(`^[\w, ]+ := `)).
		At(m["init"]).
		Report("a change hides in this header; make it a statement of its own")
}

func tupleAssignment(m dsl.Matcher) {
	m.Match(`$_, $*_ = $_, $_, $*_`, `$_, $*_ := $_, $_, $*_`).
		Report("assign one value in a statement")
}
