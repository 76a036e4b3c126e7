// Command bench measures the real binaries as whole processes, with the API and
// the receiver outside them. `make bench` runs it; it needs Linux.
package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"meraki-collector/internal/testing/testrig"
)

type scenario struct {
	name string
	run  func(*bench)
}

var scenarios = []scenario{
	{"once", func(b *bench) { b.once("small"); b.once("large") }},
	{"steady", func(b *bench) { b.steady("small", 60); b.steady("large", 60) }},
	{"scale", func(b *bench) { b.steady("branches", 30); b.steady("xlarge", 30) }},
	{"sweep", func(b *bench) { b.sweep("large") }},
	{"cold", func(b *bench) { b.cold("large") }},
	{"lambda-small", func(b *bench) { b.lambda("small", "-latency", "300ms") }},
	{"lambda-large", func(b *bench) { b.lambda("large") }},
}

func main() {
	var b bench
	flag.StringVar(&b.mockSource, "mock", "../shared/mockapi", "folder of a mock API to build and run; without one, the fixture organization is served")
	flag.StringVar(&b.seed, "seed", "1", "the mock's seed")
	flag.StringVar(&b.scale, "scale", "1", "a factor on the size of the mock's shapes")
	flag.IntVar(&b.minutes, "minutes", 5, "ticks to measure in the scenarios that run in real time")
	flag.IntVar(&b.megabytes, "memory", 128, "the function's size in MB, which sets its share of a processor")
	flag.Parse()
	var names []string
	for _, s := range scenarios {
		names = append(names, s.name)
	}
	for _, name := range flag.Args() {
		if !slices.Contains(names, name) {
			fmt.Fprintf(os.Stderr, "bench: no scenario %q; choose from %s\n", name, strings.Join(names, ", "))
			os.Exit(2)
		}
	}
	for _, s := range scenarios {
		if flag.NArg() > 0 && !slices.Contains(flag.Args(), s.name) {
			continue
		}
		err := testrig.Run(func(t testrig.T) {
			b.t = t
			s.run(&b)
		})
		if err != nil {
			fmt.Fprintf(os.Stderr, "bench: %s: %v\n", s.name, err)
			os.Exit(1)
		}
	}
}

type bench struct {
	t                       testrig.T
	mockSource, seed, scale string
	minutes, megabytes      int
}

func (b *bench) check(err error) {
	if err != nil {
		b.t.Fatalf("%v", err)
	}
}

func heading(format string, args ...any) { fmt.Printf("\n"+format+"\n", args...) }

func figure(name, format string, args ...any) {
	fmt.Printf("  %-44s %s\n", name, fmt.Sprintf(format, args...))
}
