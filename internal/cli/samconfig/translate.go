package samconfig

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"meraki-collector/internal/config"
)

// A Translation is the local settings as a stack takes them.
type Translation struct {
	Parameters Parameters // OrgId is empty if the settings name no organization
	ToStore    []SecretToStore
	Notices    []string
}

// Translate returns the parameters that give a function these settings, or says which setting cannot be deployed.
func Translate(cfg *config.Config) (Translation, error) {
	settings := map[string]string{}
	for name, given := range cfg.Given {
		settings[name] = given.Value.Reveal()
	}
	var t Translation
	if cfg.State.Table != "" {
		delete(settings, "STATE__TABLE")
		t.Notices = append(t.Notices, config.Variable("STATE__TABLE")+" is left out, as the stack brings its own table")
	}
	if err := checkDeployable(cfg); err != nil {
		return Translation{}, err
	}
	base, err := otlpBase(cfg)
	if err != nil {
		return Translation{}, err
	}
	if base != "" {
		settings["OTLP__ENDPOINT"] = base
	}
	t.ToStore, err = replaceSecrets(settings, cfg.Given)
	if err != nil {
		return Translation{}, err
	}
	t.Parameters, err = parametersFor(settings)
	return t, err
}

// For returns the parameters of one organization's stack. The extra ones must be among StackOnly.
func (t Translation) For(orgID string, memoryMB int, extra Parameters) (Parameters, error) {
	if err := checkParameter("MERAKI__ORG_ID", orgID); err != nil {
		return nil, fmt.Errorf("organization %q cannot be deployed: %w", orgID, err)
	}
	p := maps.Clone(t.Parameters)
	p["OrgId"] = orgID
	p["MemorySize"] = strconv.Itoa(memoryMB)
	maps.Copy(p, extra)
	return p, nil
}

// checkDeployable returns an error for settings that work on this machine, but not in a stack whose parameters others can read.
func checkDeployable(cfg *config.Config) error {
	cannotDeploy := func(setting, why string) error {
		return fmt.Errorf("%s cannot be deployed: %s", cmp.Or(cfg.Given[setting].Variable, config.Variable(setting)), why)
	}
	const public = "it holds a credential, and a stack's parameters are not private; "
	remoteWrite := cfg.RemoteWrite
	switch {
	case cfg.Fixture != "":
		return cannotDeploy("FIXTURE", "a stack must not send invented series")
	case cfg.API.CertificatePath != "":
		return cannotDeploy("API__CERTIFICATE_PATH", "it names a file on this machine, which the function does not have")
	case urlHoldsCredential(cfg.API.Proxy):
		return cannotDeploy("API__REQUESTS_PROXY", public+"use a proxy that needs none")
	case urlHoldsCredential(remoteWrite.URL):
		return cannotDeploy("REMOTE_WRITE__URL",
			public+"move it to REMOTE_WRITE__USERNAME and REMOTE_WRITE__PASSWORD, or to REMOTE_WRITE__HEADERS")
	case urlHoldsCredential(cfg.OTLP.URL), urlHoldsCredential(cfg.Events.OTLP.URL):
		return cannotDeploy("OTLP__ENDPOINT", public+"move it to OTLP__HEADERS")
	case remoteWrite.Username != "" && remoteWrite.Password == "" && remoteWrite.PasswordSecret == "":
		return cannotDeploy("REMOTE_WRITE__USERNAME", "with no password it is a token, and a stack's parameters are not private; "+
			"set REMOTE_WRITE__PASSWORD, or an Authorization header in REMOTE_WRITE__HEADERS")
	}
	return nil
}

// credentialInQuery matches the names under which receivers take a credential, such as InfluxDB's p.
var credentialInQuery = regexp.MustCompile(`(?i)(^|&)(p|[^&=]*(auth|key|token|secret|pass|sig)[^&=]*)=`)

func urlHoldsCredential(address config.Secret) bool {
	parsed, err := url.Parse(strings.TrimSpace(address.Reveal()))
	return err != nil || parsed.User != nil || credentialInQuery.MatchString(parsed.RawQuery)
}
