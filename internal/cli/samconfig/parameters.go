// Package samconfig turns local settings into the parameters of template.yaml and
// a samconfig.toml, and compares them with those of a deployed stack.
package samconfig

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"meraki-collector/internal/config"
)

// Parameters are the values of the template's parameters, by name.
type Parameters map[string]string

// parameterOf gives the parameter of each setting that has its own. The rest go in Settings.
var parameterOf = map[string]string{
	"MERAKI__ORG_ID":                    "OrgId",
	"MERAKI__API_KEY_SECRET":            "ApiKeySecret",
	"REMOTE_WRITE__URL":                 "RemoteWriteUrl",
	"REMOTE_WRITE__USERNAME":            "RemoteWriteUsername",
	"REMOTE_WRITE__PASSWORD_SECRET":     "RemoteWriteSecret",
	"REMOTE_WRITE__BEARER_TOKEN_SECRET": "RemoteWriteSecret",
	"REMOTE_WRITE__HEADERS_SECRET":      "RemoteWriteHeadersSecret",
	"REMOTE_WRITE__TLS_CA_SECRET":       "RemoteWriteCaSecret",
	"REMOTE_WRITE__TLS_CERT_SECRET":     "RemoteWriteCertSecret",
	"OTLP__ENDPOINT":                    "OtlpEndpoint",
	"OTLP__HEADERS_SECRET":              "OtlpHeadersSecret",
	"OTLP__TLS_CA_SECRET":               "OtlpCaSecret",
	"OTLP__TLS_CERT_SECRET":             "OtlpCertSecret",
	"EGRESS__GROUP":                     "EgressGroup",
}

// StackOnly are the parameters that no setting stands for.
var StackOnly = []string{"AlarmTopicArn", "MemorySize", "ReserveConcurrency", "SecurityGroupIds", "SubnetIds"}

// ParseExtra reads Name=value for the parameters in StackOnly. CloudFormation judges the values.
func ParseExtra(entries []string) (Parameters, error) {
	extra := Parameters{}
	for _, entry := range entries {
		name, value, ok := strings.Cut(entry, "=")
		if !ok || !slices.Contains(StackOnly, name) {
			return nil, fmt.Errorf("must be Name=value for one of %s; the other parameters come from the settings",
				strings.Join(StackOnly, ", "))
		}
		if err := checkForSAM(value); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		extra[name] = value
	}
	return extra, nil
}

// Environ returns the variables that the template makes of the parameters, except the table's name.
func (p Parameters) Environ() []string {
	// RemoteWriteSecret is a password if there is a user name, and otherwise a token.
	unused := "REMOTE_WRITE__PASSWORD_SECRET"
	if p["RemoteWriteUsername"] != "" {
		unused = "REMOTE_WRITE__BEARER_TOKEN_SECRET"
	}
	environ := []string{config.Variable("SETTINGS") + "=" + p["Settings"]}
	for setting, parameter := range parameterOf {
		value := p[parameter]
		if setting == unused {
			value = ""
		}
		environ = append(environ, config.Variable(setting)+"="+value)
	}
	return environ
}

// parametersFor gives every parameter that stands for a setting a value, even an empty
// one: SAM would keep the deployed value of a parameter that is left out.
func parametersFor(settings map[string]string) (Parameters, error) {
	p := Parameters{}
	for _, parameter := range parameterOf {
		p[parameter] = ""
	}
	var bundle []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		value := config.ForBundle(name, settings[name])
		var err error
		if parameter, hasOwn := parameterOf[name]; hasOwn {
			p[parameter] = value
			err = checkParameter(name, value)
		} else {
			bundle = append(bundle, name+"="+value)
			err = checkEntry(name, value)
		}
		if err != nil {
			return nil, fmt.Errorf("%s cannot be deployed: %w", config.Variable(name), err)
		}
	}
	p["Settings"] = strings.Join(bundle, ";")
	return p, p.checkSize()
}
