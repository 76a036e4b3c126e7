package samconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"meraki-collector/internal/config"
)

// A Translation is the local settings as a stack takes them.
type Translation struct {
	Parameters Parameters // OrgId is empty if the settings name no organization
	ToStore    []Unstored
	Notices    []string
}

// Translate returns the parameters that give a function these settings, or says which setting cannot reach it.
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
	base, err := otlpBase(cfg)
	if err := cmp.Or(refuseLocalOnly(cfg), err); err != nil {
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

// For returns the parameters of one organization's stack. Extra ones are of those in StackOnly.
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

// refuseLocalOnly finds settings that work on this machine, but not in a stack whose parameters others can read.
func refuseLocalOnly(cfg *config.Config) error {
	refuse := func(setting, why string) error {
		return fmt.Errorf("%s cannot be deployed: %s", cmp.Or(cfg.Given[setting].Variable, config.Variable(setting)), why)
	}
	const public = "it holds a credential, and a stack's parameters are not private; "
	w := cfg.RemoteWrite
	switch {
	case cfg.Fixture != "":
		return refuse("FIXTURE", "a stack must not send invented series")
	case cfg.API.CertificatePath != "":
		return refuse("API__CERTIFICATE_PATH", "it names a file on this machine, which the function does not have")
	case urlHoldsCredential(cfg.API.Proxy):
		return refuse("API__REQUESTS_PROXY", public+"use a proxy that needs none")
	case urlHoldsCredential(w.URL):
		return refuse("REMOTE_WRITE__URL", public+"move it to REMOTE_WRITE__USERNAME and REMOTE_WRITE__PASSWORD, or to REMOTE_WRITE__HEADERS")
	case urlHoldsCredential(cfg.OTLP.URL), urlHoldsCredential(cfg.Events.OTLP.URL):
		return refuse("OTLP__ENDPOINT", public+"move it to OTLP__HEADERS")
	case w.Username != "" && w.Password == "" && w.PasswordSecret == "":
		return refuse("REMOTE_WRITE__USERNAME", "with no password it is a token, and a stack's parameters are not private; "+
			"set REMOTE_WRITE__PASSWORD, or an Authorization header in REMOTE_WRITE__HEADERS")
	}
	return nil
}

// credentialInQuery matches the names under which receivers take a credential, such as InfluxDB's p.
var credentialInQuery = regexp.MustCompile(`(?i)(^|&)(p|[^&=]*(auth|key|token|secret|pass|sig)[^&=]*)=`)

func urlHoldsCredential(address config.Secret) bool {
	u, _ := url.Parse(address.Reveal()) // it was checked when it was read
	return u.User != nil || credentialInQuery.MatchString(u.RawQuery)
}

// otlpBase returns the one base URL that a stack has for both signals. OpenTelemetry's
// variables can give each signal a receiver of its own, which a stack cannot repeat.
func otlpBase(cfg *config.Config) (string, error) {
	metrics := cfg.OTLP
	events := cfg.Events.OTLP
	metricsBase, metricsErr := withoutPath(metrics.URL, "/v1/metrics")
	eventsBase, eventsErr := withoutPath(events.URL, "/v1/logs")
	if err := cmp.Or(metricsErr, eventsErr); err != nil {
		return "", err
	}
	if metricsBase == "" || eventsBase == "" {
		return cmp.Or(metricsBase, eventsBase), nil
	}
	events.URL = metrics.URL
	if metricsBase != eventsBase || events.Compression != metrics.Compression || !reflect.DeepEqual(events.Endpoint, metrics.Endpoint) {
		return "", errors.New("OTEL_EXPORTER_OTLP_METRICS_* and OTEL_EXPORTER_OTLP_LOGS_* cannot be deployed where they differ, " +
			"as a stack has one OTLP receiver: make them agree, or name one signal in " + config.Variable("OTLP__SIGNALS"))
	}
	return metricsBase, nil
}

func withoutPath(address config.Secret, path string) (string, error) {
	if address == "" {
		return "", nil
	}
	whole, query, hasQuery := strings.Cut(address.Reveal(), "?")
	base, found := strings.CutSuffix(whole, path)
	if !found {
		return "", fmt.Errorf("an OTLP URL that does not end in %s cannot be deployed, as a stack adds that to a base URL: set %s",
			path, config.Variable("OTLP__ENDPOINT"))
	}
	if hasQuery {
		base += "/?" + query
	}
	return base, nil
}
