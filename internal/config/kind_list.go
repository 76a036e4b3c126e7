package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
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

// splitList reads a JSON array or comma-separated items, dropping blank ones.
func splitList(value string) ([]string, error) {
	var items []string
	add := func(item string) {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	// Without the second test, an array that lost its end would become patterns that match nothing.
	if strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]") || strings.HasPrefix(value, `["`) {
		var array []scalar
		if json.Unmarshal([]byte(value), &array) != nil {
			return nil, errors.New(`looks like a JSON array but is not one: write ["a","b"], or a,b`)
		}
		for _, item := range array {
			add(string(item))
		}
		return items, nil
	}
	for item := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || r == '\n' }) {
		add(item)
	}
	return items, nil
}

// splitPairs reads a JSON object or comma-separated name=value items.
func splitPairs(value string) (map[string]scalar, error) {
	pairs := map[string]scalar{}
	if strings.HasPrefix(value, "{") {
		if json.Unmarshal([]byte(value), &pairs) != nil {
			return nil, errors.New(`looks like a JSON object but is not one: write {"a":"1","b":"2"}, or a=1,b=2`)
		}
		return pairs, nil
	}
	items, err := splitList(value)
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		name, v, ok := strings.Cut(item, "=")
		if !ok {
			return nil, mustBe("name=value pairs or a JSON object", item)
		}
		name = strings.TrimSpace(name)
		if _, again := pairs[name]; again {
			return nil, fmt.Errorf("names %s twice", quote(name))
		}
		pairs[name] = scalar(strings.TrimSpace(v))
	}
	return pairs, nil
}

func list(field *[]string) kind {
	return kind{accepts: "list", form: listForm, set: func(value string) (err error) {
		*field, err = splitList(value)
		return err
	}}
}

var collectorNames = []string{
	"alerts", "clients", "config", "device", "insight", "mtsensor", "mtsensoralerts", "networkhealth", "organization",
}

// collectorsNamed returns the collectors that an item of a list stands for, if any.
func collectorsNamed(item string) []string {
	name := strings.ReplaceAll(strings.ToLower(item), "_", "")
	switch {
	case name == "all":
		return collectorNames
	case slices.Contains(collectorNames, name):
		return []string{name}
	}
	return nil
}

// collectorList reads a list of collectors, and hands any other item to other.
func collectorList(field *[]string, other func(item string) error) kind {
	return kind{accepts: "list", form: listForm, set: func(value string) error {
		items, err := splitList(value)
		if err != nil {
			return err
		}
		var names []string
		for _, item := range items {
			if named := collectorsNamed(item); named != nil {
				names = append(names, named...)
			} else if err := other(item); err != nil {
				return err
			}
		}
		slices.Sort(names)
		*field = slices.Compact(names)
		return nil
	}}
}

func collectors(field *[]string, known Known) kind {
	return collectorList(field, func(item string) error {
		name := strings.ToLower(item)
		if slices.Contains(known.Groups, name) {
			return fmt.Errorf("names the group %s, but takes only collectors; single groups go in %sCOLLECTORS__DISABLE_COLLECTORS", name, prefix)
		}
		return fmt.Errorf("names an unknown collector, %s; did you mean %s?", quote(item), Nearest(name, collectorNames))
	})
}

func collectorsOrGroups(field, groups *[]string, known Known) kind {
	return collectorList(field, func(item string) error {
		name := strings.ToLower(item)
		switch {
		case slices.Contains(known.Switchable, name):
			*groups = append(*groups, name)
			return nil
		case slices.Contains(known.Groups, name):
			return fmt.Errorf("names %s, which other groups depend on and which cannot be disabled", name)
		}
		return fmt.Errorf("names an unknown collector or group, %s; did you mean %s?", quote(item), Nearest(name, slices.Concat(collectorNames, known.Switchable)))
	})
}

func buckets(field *[]float64) kind {
	const accepts = "positive numbers in rising order"
	return kind{accepts: "list of " + accepts, form: listForm, set: func(value string) error {
		items, err := splitList(value)
		if err != nil {
			return err
		}
		if len(items) == 0 {
			return mustBe(accepts, value)
		}
		*field = nil
		previous := 0.0
		for _, item := range items {
			bound, err := strconv.ParseFloat(item, 64)
			if err != nil || math.IsNaN(bound) || math.IsInf(bound, 0) || bound <= previous {
				return mustBe(accepts, value)
			}
			*field = append(*field, bound)
			previous = bound
		}
		return nil
	}}
}

func pins(field *map[string]time.Duration, groups []string) kind {
	const week = 7 * 24 * 60 * 60
	var interval time.Duration
	each := seconds(&interval, 1, week)
	return kind{accepts: "pairs of group and " + each.accepts, form: pairsForm, set: func(value string) error {
		pairs, err := splitPairs(value)
		if err != nil {
			return err
		}
		*field = map[string]time.Duration{}
		for _, name := range slices.Sorted(maps.Keys(pairs)) {
			group := strings.ToLower(name)
			if len(groups) > 0 && !slices.Contains(groups, group) {
				return fmt.Errorf("names an unknown group, %s; did you mean %s?", quote(name), Nearest(group, groups))
			}
			if err := each.set(string(pairs[name])); err != nil {
				return fmt.Errorf("for %s %w", quote(name), err)
			}
			(*field)[group] = interval
		}
		return nil
	}}
}

var labelName = regexp.MustCompile(`^[a-z][a-zA-Z0-9_]*$`)

func labels(field *map[string]string, taken []string) kind {
	return kind{accepts: "pairs", form: pairsForm, set: func(value string) error {
		pairs, err := splitPairs(value)
		if err != nil {
			return err
		}
		*field = map[string]string{}
		for _, name := range slices.Sorted(maps.Keys(pairs)) {
			switch {
			case !labelName.MatchString(name):
				return fmt.Errorf("has the label name %s: use a lower-case letter, then letters, digits or underscores", quote(name))
			case name == "job" || name == "instance":
				return fmt.Errorf("cannot set %s: use %sREMOTE_WRITE__%s", name, prefix, strings.ToUpper(name))
			case name == "le" || slices.Contains(taken, name):
				return fmt.Errorf("cannot set %s: the collector's series already use that label", name)
			case pairs[name] == "":
				return fmt.Errorf("has no value for %s", quote(name))
			}
			(*field)[name] = string(pairs[name])
		}
		return nil
	}}
}
