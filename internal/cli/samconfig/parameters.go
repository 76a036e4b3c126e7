// Package samconfig turns local settings into the parameters of template.yaml and
// a samconfig.toml, and compares them with those of a deployed stack.
package samconfig

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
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

// Environ returns the variables that the template makes of the parameters, but for the table's name.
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
		parameter, hasOwn := parameterOf[name]
		var err error
		if hasOwn {
			p[parameter] = value
			err = checkParameter(name, value)
		} else {
			bundle = append(bundle, name+"="+value)
			err = checkEntry(name + "=" + value)
		}
		if err != nil {
			return nil, fmt.Errorf("%s cannot be deployed: %w", config.Variable(name), err)
		}
	}
	p["Settings"] = strings.Join(bundle, ";")
	return p, p.checkSize()
}

// These repeat the template's patterns, so that a refusal names the setting and comes before anything is built.
var (
	numericID       = regexp.MustCompile(`^[0-9]{1,32}$`)
	plainURL        = regexp.MustCompile(`^https?://[^/@*?\s]+(/[^*\s]*)?$`)
	secretReference = regexp.MustCompile(
		`^(arn:aws[a-z-]*:secretsmanager:[a-z0-9-]+:\d{12}:secret:[\w/+=.@-]+-[A-Za-z0-9]{6}|(arn:aws[a-z-]*:ssm:[a-z0-9-]+:\d{12}:parameter)?/[\w/.-]+)$`)
	credentialLike = regexp.MustCompile(`(?i)_(API_KEY|PASSWORD|BEARER_TOKEN|API_TOKEN|SHARED_SECRET|TLS_KEY)(_SECRET)?(_FILE)?\W*=|OTLP__HEADERS|` +
		`//[^/]*@|PRIVATE KEY|__HEADERS\W*=.*(AUTH|KEY|TOKEN|SECRET|PASSWORD|COOKIE)[\w-]*"?[ \t]*[=:]`)
)

func checkParameter(setting, value string) error {
	switch {
	case setting == "MERAKI__ORG_ID" && !numericID.MatchString(value):
		return errors.New("the template takes only a numeric id")
	case setting == "REMOTE_WRITE__USERNAME" && strings.Contains(value, ":"):
		return errors.New("a user name cannot hold a colon")
	case strings.HasSuffix(setting, "_SECRET") && !secretReference.MatchString(value):
		return errors.New("the template takes an SSM /name or ARN, or a complete Secrets Manager ARN with its six-character suffix")
	case (setting == "REMOTE_WRITE__URL" || setting == "OTLP__ENDPOINT") && !plainURL.MatchString(value):
		return errors.New("the template takes a URL that starts with http:// or https:// in lower case, has a / before any query, and has no space or *")
	}
	return checkForSAM(value)
}

func checkEntry(entry string) error {
	switch {
	case strings.ContainsAny(entry, ";\r\n"):
		return errors.New("it holds a semicolon or a line break, which would end its entry in the Settings parameter")
	case credentialLike.MatchString(entry):
		return errors.New("part of it looks like a credential, and the template refuses those in its Settings parameter")
	}
	return checkForSAM(entry)
}

func (p Parameters) checkSize() error {
	const (
		mostInSettings = 2500 // the template's limit
		mostForLambda  = 4096
		reserved       = 300 // for the table's name, the organization's id and punctuation
	)
	if size := len(p["Settings"]); size > mostInSettings {
		return fmt.Errorf("the settings take %d bytes, and a stack holds %d: shorten the longest list, such as by filtering on tags", size, mostInSettings)
	}
	if size := len(strings.Join(p.Environ(), "")) + reserved; size > mostForLambda {
		return fmt.Errorf("the settings, URLs and secrets' names take about %d bytes, and Lambda holds %d: shorten the longest", size, mostForLambda)
	}
	return nil
}
