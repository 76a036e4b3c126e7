package config

import "strings"

// ignored lists settings of meraki-dashboard-exporter that mean nothing here. They get a notice rather than an
// error, so that its .env files carry over. A final * stands for any ending.
var ignored = []struct {
	names  []string
	reason string
}{
	{[]string{"SERVER__*"}, "the collector listens only at the address of run --listen, and asks for no token there"},
	{[]string{"MONITORING__LIVENESS_MAX_STALE_SECONDS"}, "/health fails once no tick has finished for 5 minutes"},
	{[]string{"CLIENTS__CACHE_TTL"}, "the collector has no page of clients"},
	{[]string{"WEBHOOKS__*"}, "the collector does not receive webhooks"},
	{[]string{"OTEL__*"}, "the collector sends no traces and no gRPC; for metrics by OTLP/HTTP, set OTLP__ENDPOINT"},
	{[]string{"CLIENTS__DNS_*"}, "client addresses are not looked up in DNS"},
	{
		[]string{
			"API__BATCH_SIZE", "API__DEVICE_BATCH_SIZE", "API__NETWORK_BATCH_SIZE", "API__CLIENT_BATCH_SIZE",
			"API__BATCH_DELAY", "API__SMOOTHING_*",
		},
		"the scheduler packs requests and spreads them over each interval",
	},
	{
		[]string{"API__RATE_LIMIT_RETRY_WAIT", "API__ACTION_BATCH_RETRY_WAIT", "API__VALIDATE_KWARGS", "API__EXECUTOR_WORKERS"},
		"the collector does not use Meraki's Python SDK",
	},
	{[]string{"COLLECTORS__COLLECTOR_TIMEOUT"}, "work that does not fit in a tick waits for the next one"},
	{
		[]string{
			"COLLECTORS__MAX_CONCURRENT_COLLECTORS",
			"API__CONCURRENCY_LIMIT_FAST", "API__CONCURRENCY_LIMIT_MEDIUM", "API__CONCURRENCY_LIMIT_SLOW",
		},
		"the budget and API__CONCURRENCY_LIMIT bound the requests in flight",
	},
	{[]string{"UPDATE_INTERVALS__*"}, "each group has its own interval, which SCHEDULER__GROUP_INTERVAL_OVERRIDES can pin"},
	{
		[]string{"CARDINALITY__MONITOR_INTERVAL_SECONDS", "CARDINALITY__MONITOR_MAX_LABEL_VALUES"},
		"series are counted as they are stored",
	},
	{[]string{"MONITORING__MAX_CONSECUTIVE_FAILURES"}, "failed polls are always tried again"},
	{[]string{"VERSION", "COMMIT"}, "the version is part of the binary"},
}

// ignoredCredentials are those of the ignored settings that hold a secret.
var ignoredCredentials = []string{"SERVER__API_TOKEN", "WEBHOOKS__SHARED_SECRET"}

func whyIgnored(name string) (reason string, ok bool) {
	for _, group := range ignored {
		for _, pattern := range group.names {
			stem, anyEnding := strings.CutSuffix(pattern, "*")
			if name == pattern || (anyEnding && strings.HasPrefix(name, stem)) {
				return group.reason, true
			}
		}
	}
	return "", false
}
