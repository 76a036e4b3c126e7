package samconfig

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"meraki-collector/internal/config"
)

// These patterns repeat those of template.yaml, so that the error names the setting and comes before anything is built.
var (
	numericID       = regexp.MustCompile(`^[0-9]{1,32}$`)
	plainURL        = regexp.MustCompile(`^https?://[^/@*?\s]+(/[^*\s]*)?$`)
	secretReference = regexp.MustCompile(
		`^(arn:aws[a-z-]*:secretsmanager:[a-z0-9-]+:\d{12}:secret:[\w/+=.@-]+-[A-Za-z0-9]{6}|` +
			`(arn:aws[a-z-]*:ssm:[a-z0-9-]+:\d{12}:parameter)?/[\w/.-]+)$`)
	credentialLike = regexp.MustCompile(
		`(?i)_(API_KEY|PASSWORD|BEARER_TOKEN|API_TOKEN|SHARED_SECRET|TLS_KEY)(_SECRET)?(_FILE)?\W*=|OTLP__HEADERS|` +
			`//[^/]*@|PRIVATE KEY|__HEADERS\W*=.*(AUTH|KEY|TOKEN|SECRET|PASSWORD|COOKIE)[\w-]*"?[ \t]*[=:]`)
)

// checkParameter checks the value of a setting that has a parameter of its own.
func checkParameter(setting, value string) error {
	switch {
	case setting == "MERAKI__ORG_ID" && !numericID.MatchString(value):
		return errors.New("the template takes only a numeric id")
	case setting == "REMOTE_WRITE__USERNAME" && strings.Contains(value, ":"):
		return errors.New("a user name cannot hold a colon")
	case strings.HasSuffix(setting, "_SECRET") && !secretReference.MatchString(value):
		return errors.New("the template takes an SSM /name or ARN, or a complete Secrets Manager ARN with its six-character suffix")
	case (setting == "REMOTE_WRITE__URL" || setting == "OTLP__ENDPOINT") && !plainURL.MatchString(value):
		return errors.New("the template takes a URL that starts with http:// or https:// in lower case, " +
			"has a / before any query, and has no space or *")
	}
	return checkForSAM(value)
}

// checkEntry checks a setting that goes in the Settings parameter.
func checkEntry(setting, value string) error {
	entry := setting + "=" + value
	switch {
	case strings.HasSuffix(setting, "_SECRET"):
		return errors.New("the template has no parameter for it, so the function would not be allowed to read that secret")
	case strings.HasSuffix(setting, "_URL") && urlHoldsCredential(config.Secret(value)):
		return errors.New("it holds a credential, and a stack's parameters are not private")
	case strings.ContainsAny(entry, ";\r\n"):
		return errors.New("it holds a semicolon or a line break, which would end its entry in the Settings parameter")
	case credentialLike.MatchString(entry):
		return errors.New("part of it looks like a credential, and the template refuses those in its Settings parameter")
	}
	return checkForSAM(entry)
}

// checkSize checks the parameters against what the template and Lambda's environment hold.
func (p Parameters) checkSize() error {
	const (
		mostInSettings = 2500 // the template's limit
		mostForLambda  = 4096
		reserved       = 300 // for the table's name, the organization's id and punctuation
	)
	if size := len(p["Settings"]); size > mostInSettings {
		return fmt.Errorf("the settings take %d bytes, and a stack holds %d: "+
			"shorten the longest list, such as by filtering on tags", size, mostInSettings)
	}
	if size := len(strings.Join(p.Environ(), "")) + reserved; size > mostForLambda {
		return fmt.Errorf("the settings, URLs and secrets' names take about %d bytes, and Lambda holds %d: shorten the longest",
			size, mostForLambda)
	}
	return nil
}
