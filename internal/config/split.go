package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// scalar is a JSON string or number, as text.
type scalar string

// UnmarshalJSON implements [json.Unmarshaler].
func (s *scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(s))
	}
	return json.Unmarshal(data, (*json.Number)(s))
}

// splitList reads a JSON array or comma-separated items, and drops blank ones.
func splitList(value string) ([]string, error) {
	var written []string
	if looksLikeArray(value) {
		var array []scalar
		if err := json.Unmarshal([]byte(value), &array); err != nil {
			return nil, errors.New(`looks like a JSON array but is not one: write ["a","b"], or a,b`)
		}
		for _, item := range array {
			written = append(written, string(item))
		}
	} else {
		written = strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == '\n' })
	}
	var items []string
	for _, item := range written {
		if trimmed := strings.TrimSpace(item); trimmed != "" {
			items = append(items, trimmed)
		}
	}
	return items, nil
}

// looksLikeArray is also true of an array that has lost its end, which would otherwise become patterns that match nothing.
func looksLikeArray(value string) bool {
	inBrackets := strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]")
	return inBrackets || strings.HasPrefix(value, `["`)
}

// splitPairs reads a JSON object or comma-separated name=value items.
func splitPairs(value string) (map[string]scalar, error) {
	pairs := map[string]scalar{}
	if strings.HasPrefix(value, "{") {
		if err := json.Unmarshal([]byte(value), &pairs); err != nil {
			return nil, errors.New(`looks like a JSON object but is not one: write {"a":"1","b":"2"}, or a=1,b=2`)
		}
		return pairs, nil
	}
	items, err := splitList(value)
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		name, text, ok := strings.Cut(item, "=")
		if !ok {
			return nil, mustBe("name=value pairs or a JSON object", item)
		}
		name = strings.TrimSpace(name)
		if _, again := pairs[name]; again {
			return nil, fmt.Errorf("names %s twice", quote(name))
		}
		pairs[name] = scalar(strings.TrimSpace(text))
	}
	return pairs, nil
}
