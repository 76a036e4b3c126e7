package samconfig

import (
	"fmt"
	"strings"

	"meraki-collector/internal/config"
)

// An Unstored is a secret that the settings give as a value, and that the stack will look for in AWS.
type Unstored struct {
	Setting   string   // the _SECRET setting that would name another place
	Name      string   // in SSM Parameter Store
	Variables []string // that hold it now
	form      string
}

const (
	headersForm = `as Name=value,Name=value, or as ["Name=value"] if a value holds a comma`
	pemForm     = "as PEM text"
)

// storable lists the settings that a stack takes only by reference, each with its default name.
var storable = []struct{ setting, alongWith, name, form string }{
	{"MERAKI__API_KEY", "", "/meraki/api-key", ""},
	{"REMOTE_WRITE__PASSWORD", "", "/meraki/remote-write/password", ""},
	{"REMOTE_WRITE__BEARER_TOKEN", "", "/meraki/remote-write/token", ""},
	{"REMOTE_WRITE__HEADERS", "", "/meraki/remote-write/headers", headersForm},
	{"REMOTE_WRITE__TLS_CA", "", "/meraki/remote-write/ca", pemForm},
	{"REMOTE_WRITE__TLS_CERT", "REMOTE_WRITE__TLS_KEY", "/meraki/remote-write/certificate", pemForm},
	{"OTLP__HEADERS", "", "/meraki/otlp/headers", headersForm},
	{"OTLP__TLS_CA", "", "/meraki/otlp/ca", pemForm},
	{"OTLP__TLS_CERT", "OTLP__TLS_KEY", "/meraki/otlp/certificate", pemForm},
}

// replaceSecrets takes each secret's value out of the settings, and puts a reference in its place.
func replaceSecrets(settings map[string]string, given map[string]config.Given) ([]Unstored, error) {
	var unstored []Unstored
	for _, s := range storable {
		if s.form == headersForm && !config.HoldsCredential(s.setting, strings.TrimSpace(settings[s.setting])) {
			continue // such as a tenant's name, which can go in Settings
		}
		u := Unstored{Setting: s.setting + "_SECRET", Name: s.name, form: s.form}
		for _, part := range []string{s.setting, s.alongWith} {
			if settings[part] != "" {
				u.Variables = append(u.Variables, given[part].Variable)
				delete(settings, part)
			}
		}
		if len(u.Variables) == 0 {
			continue
		}
		if settings[u.Setting] != "" {
			return nil, fmt.Errorf("%s cannot be deployed beside %s: add its value to that secret, and unset it", u.Variables[0], config.Variable(u.Setting))
		}
		settings[u.Setting] = u.Name
		unstored = append(unstored, u)
	}
	return unstored, nil
}

// Advice says how to store the secret. The command takes it on standard input, which keeps it out of the shell's history.
func (u Unstored) Advice(region string) string {
	command := "aws ssm put-parameter --type SecureString --name " + u.Name + " --value file:///dev/stdin"
	if u.form == pemForm {
		command += " --tier Intelligent-Tiering" // a chain can pass the standard tier's 4 KB
	}
	if region != "" {
		command += " --region " + region
	}
	what := strings.Join(u.Variables, " and ")
	if u.form != "" {
		what += " (" + u.form + ")"
	}
	return fmt.Sprintf("The stack reads %s from %s. Unless it is there, pipe it to:\n  %s", what, u.Name, command)
}
