package config

import (
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/configuration.md")

func TestSettingsPage(t *testing.T) {
	const path = "../../docs/configuration.md"
	intro, err := os.ReadFile("testdata/page_intro.md.in")
	if err != nil {
		t.Fatal(err)
	}
	want := settingsPage(string(intro))
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if err != nil || string(got) != want {
		t.Errorf("docs/configuration.md is out of date (%v): go test ./internal/config -run TestSettingsPage -update", err)
	}
}

// settingsPage returns the text of docs/configuration.md.
func settingsPage(intro string) string {
	var page strings.Builder
	page.WriteString(strings.ReplaceAll(intro, "{maxFileKiB}", strconv.Itoa(maxFileKiB)))
	for _, section := range new(draft).sections() {
		fmt.Fprintf(&page, "\n## %s\n\n", section.title)
		if section.intro != "" {
			page.WriteString(section.intro + "\n\n")
		}
		page.WriteString("| Setting | Default | Accepts | Meaning |\n|---|---|---|---|\n")
		for _, s := range section.settings {
			defaultValue := "unset"
			if s.defaultValue != "" {
				defaultValue = "`" + s.defaultValue + "`"
			}
			fmt.Fprintf(&page, "| `%s` | %s | %s | %s |\n", s.name, defaultValue, s.kind.accepts, s.help)
		}
	}
	page.WriteString("\n## Settings with no effect\n\n")
	page.WriteString("These belong to meraki-dashboard-exporter. Each one that is set gets a notice, not an error.\n\n")
	page.WriteString("| Settings | Why |\n|---|---|\n")
	for _, group := range ignored {
		fmt.Fprintf(&page, "| %s | %s |\n", codeList(group.names), group.reason)
	}
	return page.String()
}
