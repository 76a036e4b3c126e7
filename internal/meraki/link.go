package meraki

import (
	"slices"
	"strings"
)

// link returns the target of the first link with a relation in Link headers, or "".
// Targets may hold commas and semicolons, and Meraki does not quote rel.
func link(headers []string, relation string) string {
	rest := strings.Join(headers, ",")
	for {
		_, opened, _ := strings.Cut(rest, "<")
		target, after, closed := strings.Cut(opened, ">")
		if !closed {
			return ""
		}
		rest = after
		parameters, _, _ := strings.Cut(rest, "<")
		for parameter := range strings.SplitSeq(parameters, ";") {
			name, value, _ := strings.Cut(parameter, "=")
			relations := strings.Fields(strings.ToLower(strings.Trim(value, `", `)))
			if strings.EqualFold(strings.TrimSpace(name), "rel") && slices.Contains(relations, relation) {
				return target
			}
		}
	}
}
