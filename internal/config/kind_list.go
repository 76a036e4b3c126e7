package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

func list(field *[]string) kind {
	return kind{accepts: "list", form: listForm, set: func(value string) (err error) {
		*field, err = splitList(value)
		return err
	}}
}

// buckets reads the upper bounds of a histogram.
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
			bound, ok := parseNumber(item)
			if !ok || bound <= previous {
				return mustBe(accepts, value)
			}
			*field = append(*field, bound)
			previous = bound
		}
		return nil
	}}
}

// pins reads an interval for each of some groups.
func pins(field *map[string]time.Duration, groups []string) kind {
	const week = 7 * 24 * 60 * 60
	var interval time.Duration
	intervalKind := seconds(&interval, 1, week)
	return kind{accepts: "pairs of group and " + intervalKind.accepts, form: pairsForm, set: func(value string) error {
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
			if err := intervalKind.set(string(pairs[name])); err != nil {
				return fmt.Errorf("for %s %w", quote(name), err)
			}
			(*field)[group] = interval
		}
		return nil
	}}
}

var labelName = regexp.MustCompile(`^[a-z][a-zA-Z0-9_]*$`)

// labels reads extra labels for every series, whose names must not be among those taken.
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
