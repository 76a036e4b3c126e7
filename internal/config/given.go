package config

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strings"
)

// A Given is a setting as the user wrote it, so that it can be handed on to a stack.
type Given struct {
	Value    Secret
	Variable string // where it came from, which may be one of OpenTelemetry's
}

func settingNamed(d *draft, name string) setting {
	s, _ := d.catalog().find(name)
	return s
}

// HoldsCredential reports whether a setting's value gives access to something.
func HoldsCredential(name, value string) bool {
	return isCredential(name, value, newDraft(Known{}).catalog())
}

// SameMeaning reports whether two values of a setting, either of which may be unset, have the same effect.
func SameMeaning(name, a, b string) bool {
	meaning := func(value string) *draft {
		d := newDraft(Known{})
		s := settingNamed(d, name)
		d.given[name] = value != ""
		if s.apply(cmp.Or(value, s.fallback)) != nil {
			return nil
		}
		d.noteStretchLimits()
		d.given = nil
		return d
	}
	first := meaning(a)
	return first != nil && reflect.DeepEqual(first, meaning(b))
}

var jsonEscapes = strings.NewReplacer(`\\`, `\u005c`, `\"`, `\u0022`, ";", `\u003b`)

// ForBundle spells a value so that it can be an entry of MERAKI_EXPORTER_SETTINGS. A list or pairs that hold
// a separator or a backslash become JSON with numeric escapes. Other values have only one spelling.
func ForBundle(name, value string) string {
	value = strings.TrimSpace(value)
	if !strings.ContainsAny(value, ";\r\n\\") {
		return value
	}
	var items any
	switch settingNamed(newDraft(Known{}), name).kind.form {
	case listForm:
		list, _ := splitList(value) // it was checked when it was read
		items = append([]string{}, list...)
	case pairsForm:
		items, _ = splitPairs(value)
	default:
		return value
	}
	encoded, _ := json.Marshal(items) // strings always encode
	return jsonEscapes.Replace(string(encoded))
}
