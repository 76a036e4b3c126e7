package config

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"
)

//go:embed page.md.in
var pageIntro string

// Markdown returns the settings page, docs/configuration.md.
func Markdown() string {
	var page strings.Builder
	page.WriteString(strings.ReplaceAll(pageIntro, "{maxFileKiB}", strconv.Itoa(maxFileKiB)))
	for _, section := range new(draft).sections() {
		fmt.Fprintf(&page, "\n## %s\n\n", section.title)
		if section.intro != "" {
			page.WriteString(section.intro + "\n\n")
		}
		page.WriteString("| Setting | Default | Accepts | Meaning |\n|---|---|---|---|\n")
		for _, s := range section.settings {
			fallback := "unset"
			if s.fallback != "" {
				fallback = "`" + s.fallback + "`"
			}
			fmt.Fprintf(&page, "| `%s` | %s | %s | %s |\n", s.name, fallback, s.kind.accepts, s.help)
		}
	}
	page.WriteString("\n## Settings with no effect\n\nThese belong to meraki-dashboard-exporter. Each one that is set gets a notice, not an error.\n\n")
	page.WriteString("| Settings | Why |\n|---|---|\n")
	for _, group := range ignored {
		fmt.Fprintf(&page, "| %s | %s |\n", codeList(group.names), group.reason)
	}
	return page.String()
}

func codeList(items []string) string {
	return "`" + strings.Join(items, "`, `") + "`"
}
