package samconfig

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"meraki-collector/internal/config"
)

// A Difference is a setting that a stack has otherwise than the local settings. An empty value is unset.
type Difference struct {
	Setting  string `json:"setting"`
	Deployed string `json:"deployed"`
	Local    string `json:"local"`
}

// Describes reports whether there are local settings to speak of, beyond the key and the organization.
func Describes(cfg *config.Config) bool {
	for name := range cfg.Given {
		if !strings.HasPrefix(name, "MERAKI__") && !strings.HasPrefix(name, "LOGGING__") && name != "STATE__TABLE" {
			return true
		}
	}
	return false
}

// Compare returns the settings that deploying the translation would change in a stack.
func (t Translation) Compare(deployed Parameters) ([]Difference, error) {
	there, _, err := config.Load(deployed.Environ(), "", config.Known{})
	if err != nil {
		return nil, fmt.Errorf("the stack's settings cannot be read: %w", err)
	}
	here, _, err := config.Load(t.Parameters.Environ(), "", config.Known{})
	if err != nil {
		return nil, err
	}
	names := maps.Clone(there.Given)
	maps.Copy(names, here.Given)
	delete(names, "MERAKI__ORG_ID")
	if here.Meraki.APIKeySecret == "" { // status needs no key
		delete(names, "MERAKI__API_KEY_SECRET")
	}
	for _, u := range t.ToStore {
		if there.Given[u.Setting].Value != "" { // a value here cannot be compared with a reference there
			delete(names, u.Setting)
		}
	}

	differences := []Difference{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		deployedValue := there.Given[name].Value.Reveal()
		localValue := here.Given[name].Value.Reveal()
		if !config.SameMeaning(name, deployedValue, localValue) {
			differences = append(differences, Difference{name, shown(name, deployedValue), shown(name, localValue)})
		}
	}
	return differences, nil
}

// shown hides what is never logged either: headers, and the query of a URL.
func shown(setting, value string) string {
	if strings.HasSuffix(setting, "__HEADERS") {
		return config.Secret(value).String()
	}
	if address, query, found := strings.Cut(value, "?"); found && strings.Contains(address, "://") {
		return address + "?" + config.Secret(query).String()
	}
	return value
}
