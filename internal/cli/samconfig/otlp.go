package samconfig

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"meraki-collector/internal/config"
)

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
	events.URL = metrics.URL // the two differ in their paths, which must not count when the endpoints are compared
	if metricsBase != eventsBase || events.Compression != metrics.Compression || events.Endpoint != metrics.Endpoint {
		return "", errors.New("OTEL_EXPORTER_OTLP_METRICS_* and OTEL_EXPORTER_OTLP_LOGS_* cannot be deployed where they differ, " +
			"as a stack has one OTLP receiver: make them agree, or name one signal in " + config.Variable("OTLP__SIGNALS"))
	}
	return metricsBase, nil
}

// withoutPath takes a signal's path off its URL, and keeps any query.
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
