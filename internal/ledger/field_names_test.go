package ledger_test

import (
	"cmp"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/ledger/event"
	"meraki-collector/internal/telemetry"
)

// jsonPaths returns the path of every JSON member that a type can have.
func jsonPaths(prefix string, t reflect.Type) []string {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Array || t.Kind() == reflect.Map {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	var paths []string
	for _, field := range reflect.VisibleFields(t) {
		tagged, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous || !field.IsExported() || tagged == "-" {
			continue
		}
		path := prefix + "." + cmp.Or(tagged, field.Name)
		paths = append(paths, path)
		paths = append(paths, jsonPaths(path, field.Type)...)
	}
	return paths
}

// A field that is renamed without a json tag would read as zero from stored state, with no error.
func TestStoredFieldsKeepTheirNames(t *testing.T) {
	roots := map[string]any{
		"report": telemetry.Report{}, "event": event.Event{}, "changes": group.Changes{}, "ports": group.Ports{},
		"organization": inventory.Organization{}, "network": inventory.Network{}, "device": inventory.Device{},
	}
	maps.Copy(roots, ledger.StoredAsJSON)
	var current []string
	for name, root := range roots {
		current = append(current, jsonPaths(name, reflect.TypeOf(root))...)
	}

	const list = "../../testdata/state/fields.txt"
	text, err := os.ReadFile(list)
	if err != nil {
		t.Fatal(err)
	}
	stored := strings.Fields(string(text))
	for _, path := range stored {
		if !slices.Contains(current, path) {
			t.Errorf("%s is in stored state, and no field reads it; give the renamed field a json tag with the old name", path)
		}
	}
	for _, path := range current {
		if !slices.Contains(stored, path) {
			t.Errorf("%s is new in stored state; add it to %s", path, list)
		}
	}
}
