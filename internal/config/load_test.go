package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
)

// hidden marks text that must never be printed.
const (
	hidden  = "hunter2"
	testKey = hidden + "0123456789abcdef0123456789abcdef0"
)

var testKnown = Known{
	Switchable: []string{"device_memory"},
	Groups:     []string{"inventory", "device_memory", "ms_port_usage", "ms_packet_stats"},
	Families:   []string{"meraki_device_up", "meraki_api_requests_total"},
	Labels:     []string{"serial", "org_id"},
}

// env turns space-separated NAME=value settings into an environment.
func env(settings string) (environ []string) {
	for s := range strings.FieldsSeq(settings) {
		environ = append(environ, prefix+s)
	}
	return environ
}

func mustLoad(t *testing.T, environ []string, envFile string) (Config, []string) {
	t.Helper()
	cfg, notices, err := Load(environ, envFile, testKnown)
	if err != nil {
		t.Fatal(err)
	}
	return cfg, notices
}

func checkMessage(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", want)
	}
	msg := err.Error()
	if !strings.Contains(msg, want) || strings.ContainsAny(msg, "\r\n\x1b") || strings.Contains(strings.ToLower(msg), hidden) {
		t.Errorf("got %q, want one line with %q and no secret", msg, want)
	}
}

func TestDefault(t *testing.T) {
	endpoint := Endpoint{Timeout: 15 * time.Second, MaxSamplesPerRequest: 2000, Concurrency: 32}
	otlp := OTLP{Endpoint: endpoint, Signals: []string{"metrics", "events"}, Compression: "gzip", Counters: "sum", StaleMarkers: true}
	want := Config{
		Given:   map[string]Given{},
		Meraki:  Meraki{BaseURL: "https://api.meraki.com/api/v1"},
		Logging: Logging{Level: slog.LevelInfo, Format: "json"},
		API: API{
			MaxRetries: 3, Timeout: 30 * time.Second, PerFetchDeadline: 2 * time.Minute, RetryAfterMax: time.Minute, ConcurrencyLimit: 5,
			RateLimitEnabled: true, RequestsPerSecond: 10, SharedFraction: 0.8, Burst: 10, JitterRatio: 0.1, PortStatusUseOrgEndpoint: true,
		},
		Scheduler: Scheduler{
			Mode: "adaptive", TargetUtilization: 0.9, MaxStretchFactor: 4, MaxInterval: time.Hour, ResolveInterval: 15 * time.Minute,
			FailureRetry: 5 * time.Minute, AIMDEnabled: true, AIMDBackoff: 0.5, AIMDRecoveryPerMinute: 0.5, AIMDHysteresis: 0.2,
			Pins: map[string]time.Duration{},
		},
		Collectors:  Collectors{Enabled: collectorNames, APSignalQuality: true, InsightAppHealth: true, PortSeries: "all"},
		Clients:     Clients{SignalQualityMaxClients: 200, MaxPerNetwork: 10000, MaxTotal: 25000, ApplicationTopN: 20, ApplicationOtherBucket: true},
		Cardinality: Cardinality{Series: "lean", MaxSeriesPerFamily: 50000, Action: "warn"},
		Monitoring:  Monitoring{TTLMultiplier: 2, HistogramBuckets: []float64{0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300}, LicenseWarningDays: 30},
		RemoteWrite: RemoteWrite{
			Endpoint: endpoint, Protocol: "1", JobLabel: "meraki_dashboard", ResendPeriod: 2 * time.Minute, OutboxMaxAge: 30 * time.Minute,
		},
		OTLP:   otlp,
		Events: Events{OTLP: otlp, MaxPerTick: 5000},
		Egress: Egress{RequestsPerSecond: 64},
	}
	if diff := gocmp.Diff(want, Default()); diff != "" {
		t.Errorf("a setting's default must be given here too (-here +declared):\n%s", diff)
	}
}

var accepted = []struct {
	settings string
	change   func(*Config)
}{
	{"API__TIMEOUT= MERAKI__API_KEY= NO_SUCH= SETTINGS=", func(*Config) {}},
	{"meraki__api_key=" + testKey, func(c *Config) { c.Meraki.APIKey = testKey }},
	{"MERAKI__API_KEY_SECRET=/meraki/key", func(c *Config) { c.Meraki.APIKeySecret = "/meraki/key" }},
	{"MERAKI__API_BASE_URL=https://api.meraki.cn/api/v1/", func(c *Config) {
		c.Meraki.BaseURL = chinaRoot
		c.API.Timeout = 45 * time.Second
	}},
	{"MERAKI__API_BASE_URL=http://[::1]:8099/v1/ MERAKI__ALLOW_CUSTOM_API_BASE_URL=Yes", func(c *Config) {
		c.Meraki.BaseURL = "http://[::1]:8099/v1"
		c.Meraki.AllowCustomBaseURL = true
	}},
	{"LOGGING__LEVEL=warning LOGGING__LOG_FORMAT=LogFmt", func(c *Config) { c.Logging = Logging{slog.LevelWarn, "logfmt"} }},
	{"API__MAX_RETRIES=0 API__TIMEOUT=12.5", func(c *Config) {
		c.API.MaxRetries = 0
		c.API.Timeout = 12500 * time.Millisecond
	}},
	{"API__MS_PORT_METRICS_ENABLED=off", func(c *Config) { c.Collectors.PortSeries = "none" }},
	{"API__MS_PORT_METRICS_ENABLED=1 COLLECTORS__PORT_SERIES=connected", func(c *Config) { c.Collectors.PortSeries = "connected" }},
	{"COLLECTORS__PORT_SERIES=uplinks CARDINALITY__SERIES=All CARDINALITY__MAX_SERIES=10000", func(c *Config) {
		c.Collectors.PortSeries = "uplinks"
		c.Cardinality.Series = "all"
		c.Cardinality.MaxSeries = 10000
	}},
	{"COLLECTORS__DISABLE_COLLECTORS=Device_Memory", func(c *Config) { c.Collectors.DisabledGroups = []string{"device_memory"} }},
	{"CARDINALITY__DISABLED_METRICS=meraki_dev*_?p", func(c *Config) { c.Cardinality.DisabledMetrics = []string{"meraki_device_up"} }},
	{"COLLECTORS__PORT_SERIES=none", func(c *Config) { c.Collectors.PortSeries = "none" }},
	{"COLLECTORS__ENABLED_COLLECTORS=network_health,Device,alerts,device COLLECTORS__DISABLE_COLLECTORS=alerts", func(c *Config) {
		c.Collectors.Enabled = []string{"device", "networkhealth"}
	}},
	{`NETWORK_FILTER__INCLUDE_NAMES=["a,b","[AB]",""] NETWORK_FILTER__EXCLUDE_NAMES=[AB]*,,x NETWORK_FILTER__INCLUDE_TAGS=[2024]`, func(c *Config) {
		c.NetworkFilter = NetworkFilter{IncludeNames: []string{"a,b", "[AB]"}, ExcludeNames: []string{"[AB]*", "x"}, IncludeTags: []string{"2024"}}
	}},
	{`API__MS_PORT_USAGE_INTERVAL=100 API__MS_PACKET_STATS_INTERVAL=200 SCHEDULER__GROUP_INTERVAL_OVERRIDES={"ms_port_usage":300}`, func(c *Config) {
		c.Scheduler.Pins = map[string]time.Duration{"ms_port_usage": 300 * time.Second, "ms_packet_stats": 200 * time.Second}
	}},
	{"SCHEDULER__GROUP_INTERVAL_OVERRIDES=device_memory=900", func(c *Config) { c.Scheduler.Pins["device_memory"] = 15 * time.Minute }},
	{"MONITORING__HISTOGRAM_BUCKETS=[0.5,2]", func(c *Config) { c.Monitoring.HistogramBuckets = []float64{0.5, 2} }},
	{"CARDINALITY__DISABLED_METRICS=meraki_api_requests,meraki_device_up_total", func(c *Config) {
		c.Cardinality.DisabledMetrics = []string{"meraki_api_requests_total", "meraki_device_up"}
	}},
	{`REMOTE_WRITE__LABELS={"site":"a,b"}`, func(c *Config) { c.RemoteWrite.Labels = map[string]string{"site": "a,b"} }},
	{"FIXTURE=tiny SETTINGS=fixture=large;;MERAKI_EXPORTER_API__MAX_RETRIES=1;REMOTE_WRITE__LABELS=a=b,c=d=e;", func(c *Config) {
		c.Fixture = "tiny"
		c.API.MaxRetries = 1
		c.RemoteWrite.Labels = map[string]string{"a": "b", "c": "d=e"}
	}},
	{"SETTINGS=REMOTE_WRITE__URL=http://localhost/w?a=b", func(c *Config) { c.RemoteWrite.URL = "http://localhost/w?a=b" }},
}

func TestAccepted(t *testing.T) {
	for _, tc := range accepted {
		t.Run(tc.settings, func(t *testing.T) {
			want := Default()
			tc.change(&want)
			got, notices := mustLoad(t, append(env(tc.settings), "PATH=/bin", "odd"), "")
			want.Given = got.Given // the spelling is what varies
			if !reflect.DeepEqual(got, want) || len(notices) > 0 {
				t.Errorf("got  %+v\nwant %+v\nnotices %q", got, want, notices)
			}
		})
	}
}

var invalid = []struct{ settings, want string }{
	{"API__RATE_LIMIT_RPS=5", "did you mean MERAKI_EXPORTER_API__RATE_LIMIT_REQUESTS_PER_SECOND?"},
	{"API_KEY=" + testKey, "did you mean MERAKI_EXPORTER_MERAKI__API_KEY?"},
	{"API_KEY_FILE=x", "did you mean MERAKI_EXPORTER_MERAKI__API_KEY_FILE?"},
	{"LOG_LEVEL=debug", "did you mean MERAKI_EXPORTER_LOGGING__LEVEL?"},
	{"REMOTE_WRITE__TIMEOUT=5", "REMOTE_WRITE__TIMEOUT_SECONDS?"},
	{"\x1b[2J=1", `\x1b[2J is not a setting`},
	{"API__TIMEOUT=30s", `API__TIMEOUT must be seconds from 10 to 300, not "30s"`},
	{"API__MAX_RETRIES=11", "API__MAX_RETRIES must be an integer from 0 to 10"},
	{"CLIENTS__MAX_CLIENTS_TOTAL=100.000", "must be an integer"},
	{"API__RATE_LIMIT_SHARED_FRACTION=NaN", "SHARED_FRACTION must be"},
	{"CLIENTS__ENABLED=maybe", "true or false"},
	{"LOGGING__LEVEL=loud", "LOGGING__LEVEL must be"},
	{"COLLECTORS__PROFILE=most", "availability, standard or full"},
	{"MERAKI__API_KEY=" + hidden, "30 or more"},
	{"MERAKI__API_KEY_SECRET=" + testKey, "API_KEY_SECRET must be a Secrets Manager ARN"},
	{"MERAKI__API_KEY_SECRET=/k MERAKI__API_KEY=" + testKey, "both set"},
	{"MERAKI__ORG_ID=../1", "ORG_ID must be"},
	{"MERAKI__API_BASE_URL=https://api.meraki.ca", "such as https://api.meraki.ca/api/v1"},
	{"MERAKI__API_BASE_URL=http://localhost.example.com MERAKI__ALLOW_CUSTOM_API_BASE_URL=1", "loopback"},
	{"MERAKI__API_BASE_URL=https://u:hunter2@example.com MERAKI__ALLOW_CUSTOM_API_BASE_URL=1", "no credentials"},
	{"REMOTE_WRITE__URL=https://u:hunter2%zz@example.com", "REMOTE_WRITE__URL must be"},
	{"REMOTE_WRITE__URL=localhost:9090", "REMOTE_WRITE__URL must be"},
	{"REMOTE_WRITE__URL=https://u:hunter2@example.com REMOTE_WRITE__BEARER_TOKEN=hunter2", "keep one"},
	{"REMOTE_WRITE__USERNAME=u REMOTE_WRITE__SIGV4_REGION=eu-west-1", "keep one"},
	{"REMOTE_WRITE__PASSWORD=hunter2", "needs MERAKI_EXPORTER_REMOTE_WRITE__USERNAME"},
	{"REMOTE_WRITE__TENANT=a\x1bb", "control"},
	{"REMOTE_WRITE__LABELS=__name__=x", "label name"},
	{"REMOTE_WRITE__LABELS=job=x", "REMOTE_WRITE__JOB"},
	{"REMOTE_WRITE__LABELS=serial=x", "already use"},
	{"REMOTE_WRITE__LABELS=a=", "no value"},
	{"REMOTE_WRITE__LABELS=a=1,a=2", "twice"},
	{"REMOTE_WRITE__LABELS=a=\xff", "UTF-8"},
	{"REMOTE_WRITE__LABELS={", "JSON"},
	{"NETWORK_FILTER__INCLUDE_NAMES=[AB]", "JSON"},
	{`NETWORK_FILTER__EXCLUDE_NAMES=["a","b"`, "JSON"},
	{"COLLECTORS__DISABLE_COLLECTORS=devices", "did you mean device?"},
	{"COLLECTORS__DISABLE_COLLECTORS=device_memry", "did you mean device_memory?"},
	{"COLLECTORS__DISABLE_COLLECTORS=inventory", "cannot be disabled"},
	{"COLLECTORS__ENABLED_COLLECTORS=device_memory", "takes only collectors"},
	{"CARDINALITY__SERIES=some", "lean or all"},
	{"CARDINALITY__MAX_SERIES=10.000", "an integer from 500"},
	{"COLLECTORS__DISABLE_COLLECTORS=all", "no collector is left"},
	{"API__MS_PORT_METRICS_ENABLED=false COLLECTORS__PORT_SERIES=all", "contradicts"},
	{"API__MS_PORT_METRICS_ENABLED=true COLLECTORS__PORT_SERIES=none", "contradicts"},
	{"SCHEDULER__GROUP_INTERVAL_OVERRIDES=device_mem=60", "did you mean device_memory?"},
	{`SCHEDULER__GROUP_INTERVAL_OVERRIDES={"device_memory":0}`, "must be seconds from 1"},
	{"API__MS_PORT_USAGE_INTERVAL=0", "must be seconds from 1"},
	{"MONITORING__HISTOGRAM_BUCKETS=1,1", "rising"},
	{"SETTINGS=MERAKI__API_KEY=" + testKey, "set MERAKI__API_KEY_SECRET"},
	{"SETTINGS=REMOTE_WRITE__PASSWORD=a;hunter2=b", "set REMOTE_WRITE__PASSWORD_SECRET"},
	{"SETTINGS=REMOTE_WRITE__URL=https://u:hunter2@example.com", "REMOTE_WRITE__PASSWORD_SECRET"},
	{"SETTINGS=API__REQUESTS_PROXY=https://u:a;hunter2=b@example.com", "entry 2 is not a setting"},
	{"SETTINGS=API__TIMEOUT=20;meraki_exporter_remote_write__bearer_token=hunter2", "set REMOTE_WRITE__BEARER_TOKEN_SECRET"},
	{"SETTINGS=WEBHOOKS__SHARED_SECRET=hunter2", "leave it out"},
	{"SETTINGS=server__api_token=hunter2", "leave it out"},
	{"SETTINGS=OTEL__ENDPOINT=https://u:hunter2@example.com", "leave it out"},
	{"SETTINGS=FIXTURE=tiny;hunter2", "entry 2 is not NAME=value"},
	{"SETTINGS=API__TIMEOT=20", "did you mean MERAKI_EXPORTER_API__TIMEOUT?"},
}

func TestInvalid(t *testing.T) {
	for _, tc := range invalid {
		t.Run(tc.settings, func(t *testing.T) {
			_, _, err := Load(env(tc.settings), "", testKnown)
			checkMessage(t, err, tc.want)
			checkMessage(t, err, prefix)
		})
	}
}

func TestNotices(t *testing.T) {
	_, notices := mustLoad(t, env("WEBHOOKS__SHARED_SECRET=hunter2 SERVER__API_TOKEN_FILE=/absent SETTINGS=API__BATCH_SIZE=5 CARDINALITY__DISABLED_METRICS=meraki_devices_up"), "")
	want := []string{"API__BATCH_SIZE has no effect", "SERVER__API_TOKEN_FILE has no effect", "WEBHOOKS__SHARED_SECRET has no effect", "did you mean meraki_device_up?"}
	if len(notices) != len(want) {
		t.Fatalf("got %q", notices)
	}
	for i, notice := range notices {
		if !strings.Contains(notice, want[i]) || strings.Contains(notice, hidden) {
			t.Errorf("got %q, want %q", notice, want[i])
		}
	}
}

func TestNoBreakSpaceIsKeptWithANotice(t *testing.T) {
	cfg, notices := mustLoad(t, []string{prefix + "NETWORK_FILTER__EXCLUDE_NAMES=Lab\u00a0*"}, "")
	if cfg.NetworkFilter.ExcludeNames[0] != "Lab\u00a0*" || len(notices) != 1 {
		t.Errorf("got %q, notices %q", cfg.NetworkFilter.ExcludeNames, notices)
	}
}

func TestRequire(t *testing.T) {
	checkMessage(t, Default().RequireKey(), "MERAKI_EXPORTER_MERAKI__API_KEY")
	checkMessage(t, Default().RequireReceiver(), "MERAKI_EXPORTER_REMOTE_WRITE__URL")
	for _, key := range []string{"MERAKI__API_KEY=" + testKey, "MERAKI__API_KEY_SECRET=arn:aws:secretsmanager:eu-west-1:123456789012:secret:key-AbCdEf"} {
		cfg, _ := mustLoad(t, env(key+" REMOTE_WRITE__URL=http://localhost/write"), "")
		if cfg.RequireKey() != nil || cfg.RequireReceiver() != nil {
			t.Errorf("%s: %v, %v", key, cfg.RequireKey(), cfg.RequireReceiver())
		}
	}
}

func TestSecretsAreRedacted(t *testing.T) {
	cfg, _ := mustLoad(t, env("MERAKI__API_KEY="+testKey+" REMOTE_WRITE__URL=https://u:hunter2@example.com API__REQUESTS_PROXY=http://u:hunter2@example.com"), "")
	var out bytes.Buffer
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%d"} {
		fmt.Fprintf(&out, verb, cfg)
	}
	if err := json.NewEncoder(&out).Encode(cfg); err != nil {
		t.Fatal(err)
	}
	for _, h := range []slog.Handler{slog.NewJSONHandler(&out, nil), slog.NewTextHandler(&out, nil)} {
		slog.New(h).Info("loaded", "all", cfg, "key", cfg.Meraki.APIKey)
	}
	if strings.Contains(out.String(), hidden) || cfg.Meraki.APIKey.Reveal() != testKey {
		t.Error(out.String())
	}
}

func FuzzLoad(f *testing.F) {
	for _, tc := range accepted {
		f.Add(tc.settings, "")
	}
	for _, tc := range invalid {
		f.Add(tc.settings, "")
	}
	for _, tc := range envFiles {
		f.Add("", tc.content)
	}
	f.Fuzz(func(t *testing.T, settings, file string) {
		if strings.Contains(strings.ToUpper(settings+strings.ReplaceAll(file, "\x00", "")), fileSuffix) {
			return // loading would open a path of the fuzzer's choosing
		}
		cfg, lines, err := Load(env(settings), write(t, file), testKnown)
		if err != nil {
			lines = append(lines, err.Error())
		} else {
			cfg.NetworkFilter.Matcher()("N_1", settings, nil)
			if len(cfg.Collectors.Enabled) == 0 || cfg.API.RequestsPerSecond < 1 || strings.HasSuffix(cfg.Meraki.BaseURL, "/") {
				t.Errorf("unusable: %+v", cfg)
			}
		}
		for _, line := range lines {
			if strings.ContainsAny(line, "\r\n\x1b") {
				t.Errorf("not one plain line: %q", line)
			}
		}
	})
}
