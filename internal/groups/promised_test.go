package groups_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"meraki-collector/internal/config"
	"meraki-collector/internal/groups"
	"meraki-collector/internal/telemetry"
)

// promisedFile is edited only by hand: -update leaves it alone.
const promisedFile = "testdata/promised-metrics.txt"

// Users' dashboards and alerts rest on each family's name, type and labels.
func TestPromisedMetricsAreKept(t *testing.T) {
	promised := promisedFamilies(t)
	declared := declaredFamilies()
	for _, name := range slices.Sorted(maps.Keys(promised)) {
		switch declared[name] {
		case promised[name]:
		case "":
			t.Errorf("%s is promised in %s, but is no longer declared", name, promisedFile)
		default:
			t.Errorf("%s has changed its type or labels, which can break users' queries.\n%s has:\n%s\nThe code has:\n%s",
				name, promisedFile, promised[name], declared[name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		if promised[name] == "" {
			t.Errorf("%s is new; add this line to %s:\n%s", name, promisedFile, declared[name])
		}
	}
}

// promisedFamilies returns the file's lines by family name.
func promisedFamilies(t *testing.T) map[string]string {
	t.Helper()
	text, err := os.ReadFile("../../" + promisedFile)
	if err != nil {
		t.Fatal(err)
	}
	lines := map[string]string{}
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		name := words[0]
		if lines[name] != "" {
			t.Errorf("%s is in %s twice", name, promisedFile)
		}
		lines[name] = strings.Join(words, " ")
	}
	return lines
}

// declaredFamilies returns, by name, the line that the file should have for each
// family of the groups and of the collector itself.
func declaredFamilies() map[string]string {
	lines := map[string]string{}
	add := func(name, kind string, labels []string) {
		words := append([]string{name, kind}, slices.Sorted(slices.Values(labels))...)
		lines[name] = strings.Join(words, " ")
	}
	for _, g := range groups.All() {
		for _, f := range g.Families {
			add(f.Name, f.Type(), append([]string{"org_id"}, f.Labels...))
		}
	}
	defaults := config.Default()
	for _, f := range telemetry.New(&defaults).Families {
		add(f.Name, f.Type, f.Labels)
	}
	return lines
}
