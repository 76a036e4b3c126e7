package group_test

import (
	"testing"

	"meraki-collector/internal/group"
	"meraki-collector/internal/groups"
)

func TestEveryFamilyThatIsRankedByNameExists(t *testing.T) {
	exists := map[string]bool{}
	for _, f := range group.ByImportance(groups.All()) {
		exists[f.Name] = true
	}
	for _, name := range group.NamedFamilies() {
		if !exists[name] {
			t.Errorf("importance.go names %s, which no group has", name)
		}
	}
}
