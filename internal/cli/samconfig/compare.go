package samconfig

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"meraki-collector/internal/config"
)

// A Difference is a setting whose deployed value is not the local one. An empty value is unset.
type Difference struct {
	Setting  string `json:"setting"`
	Deployed string `json:"deployed"`
	Local    string `json:"local"`
}

// DescribesAStack reports whether anything is set beyond what the status command itself needs,
// so that the settings can be taken for those of a stack.
func DescribesAStack(cfg *config.Config) bool {
	for name := range cfg.Given {
		if !strings.HasPrefix(name, "MERAKI__") && !strings.HasPrefix(name, "LOGGING__") && name != "STATE__TABLE" {
			return true
		}
	}
	return false
}

// Compare returns the settings that deploying the translation would change in a stack.
func (t Translation) Compare(deployed Parameters) ([]Difference, error) {
	inStack, _, err := config.Load(deployed.Environ(), "", config.Known{})
	if err != nil {
		return nil, fmt.Errorf("the stack's settings cannot be read: %w", err)
	}
	local, _, err := config.Load(t.Parameters.Environ(), "", config.Known{})
	if err != nil {
		return nil, err
	}
	names := maps.Clone(inStack.Given)
	maps.Copy(names, local.Given)
	delete(names, "MERAKI__ORG_ID")
	if local.Meraki.APIKeySecret == "" { // status needs no key
		delete(names, "MERAKI__API_KEY_SECRET")
	}
	for _, secret := range t.ToStore {
		if inStack.Given[secret.Setting].Value != "" { // a local value cannot be compared with the stack's reference
			delete(names, secret.Setting)
		}
	}

	differences := []Difference{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		deployedValue := inStack.Given[name].Value.Reveal()
		localValue := local.Given[name].Value.Reveal()
		if !config.SameMeaning(name, deployedValue, localValue) {
			differences = append(differences, Difference{
				Setting:  name,
				Deployed: redact(name, deployedValue),
				Local:    redact(name, localValue),
			})
		}
	}
	return differences, nil
}

// redact hides what the log hides too: headers, and the query of a URL.
func redact(setting, value string) string {
	if strings.HasSuffix(setting, "__HEADERS") {
		return config.Secret(value).String()
	}
	if address, query, found := strings.Cut(value, "?"); found && strings.Contains(address, "://") {
		return address + "?" + config.Secret(query).String()
	}
	return value
}
