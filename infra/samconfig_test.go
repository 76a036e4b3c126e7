package infra_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.yaml.in/yaml/v3"

	"meraki-collector/internal/cli/samconfig"
	"meraki-collector/internal/config"
	"meraki-collector/internal/testing/testrig"
)

const (
	secretText = "s3cr3t"
	testKey    = secretText + "-0123456789abcdef0123456789abcdef"
	testPEM    = "-----BEGIN CERTIFICATE-----\nczNjcjN0\n-----END CERTIFICATE-----"
)

var (
	ordinaryPieces = []string{"Head", "office", " ", "  ", ",", `"`, "'", "Zürich", "é", "東京", "🙂", "=", "#", "$HOME", "`id`", "*", "[a-z]", "{", "&", "%20"}
	awkwardPieces  = []string{";", `\`, `\"`, `\ `, "\n", "\t", "\x7f", "\u2028", " OrgId=1", "ParameterKey=A,ParameterValue=b", "//me@", "_PASSWORD="}
)

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) text() string {
	text := "x"
	for range 1 + g.IntN(4) {
		if g.IntN(12) == 0 {
			text += g.pick(awkwardPieces...)
		} else {
			text += g.pick(ordinaryPieces...)
		}
	}
	return text
}

func (g generator) asJSON(value any) string {
	encoded, _ := json.MarshalIndent(value, "", g.pick("", " "))
	return g.pick(string(encoded), strings.ReplaceAll(string(encoded), "\n", ""))
}

// environ returns random settings. A name that starts with OTEL_ is one of the standard variables.
func (g generator) environ() []string {
	list := func() string { return g.pick(g.text()+","+g.text(), g.asJSON([]string{g.text(), g.text()})) }
	settings := []string{"MERAKI__ORG_ID=42", g.pick("MERAKI__API_KEY="+testKey, "MERAKI__API_KEY_SECRET="+secretARN)}
	settings = append(settings, "REMOTE_WRITE__URL="+g.pick(plainURL, managedURL, plainURL+"?db=x&label=a%20b"))
	for _, choices := range [][][]string{
		{{"NETWORK_FILTER__INCLUDE_NAMES=" + list()}},
		{{"NETWORK_FILTER__EXCLUDE_TAGS=" + list()}},
		{{"REMOTE_WRITE__JOB=" + g.text()}, {"REMOTE_WRITE__TENANT=" + g.text()}},
		{{"REMOTE_WRITE__LABELS=" + g.asJSON(map[string]string{"site": g.text(), "team": g.text()})}},
		{{"REMOTE_WRITE__HEADERS=X-Site=" + g.text()}, {"REMOTE_WRITE__HEADERS=X-Api-Key=" + secretText}},
		{
			{"REMOTE_WRITE__USERNAME=" + g.text(), "REMOTE_WRITE__PASSWORD=" + secretText},
			{"REMOTE_WRITE__USERNAME=me", "REMOTE_WRITE__PASSWORD_SECRET=/password"},
			{"REMOTE_WRITE__BEARER_TOKEN=" + secretText}, {"REMOTE_WRITE__BEARER_TOKEN_SECRET=" + parameterARN},
		},
		{{"REMOTE_WRITE__TLS_CA=" + testPEM}, {"REMOTE_WRITE__TLS_CERT=" + testPEM, "REMOTE_WRITE__TLS_KEY=" + testPEM}},
		{{"SETTINGS=COLLECTORS__PROFILE=standard;API__TIMEOUT=20"}, {"SCHEDULER__GROUP_INTERVAL_OVERRIDES=" + g.asJSON(map[string]int{"device_memory": 900})}},
		{{"EVENTS__STDOUT=yes", "EVENTS__MAX_PER_TICK=7"}, {"EGRESS__GROUP=nat-1"}, {"STATE__TABLE=mine"}},
		{
			{"OTLP__ENDPOINT=" + otlpURL + g.pick("", "/", "/otlp", "/?a=b"), "OTLP__HEADERS=api-key=" + secretText, "OTLP__TLS_CA_SECRET=/ca"},
			{
				"OTLP__SIGNALS=" + g.pick("metrics", "events", "metrics,events"), "OTEL_ENDPOINT=" + otlpURL, "OTEL_HEADERS=k=" + secretText,
				g.pick("OTEL_TIMEOUT=2500", "OTEL_LOGS_COMPRESSION=none", "OTEL_METRICS_TEMPORALITY_PREFERENCE=delta",
					"OTEL_METRICS_ENDPOINT="+otlpURL+"/m/v1/metrics", "OTEL_LOGS_ENDPOINT="+otlpURL+"/logs"),
			},
		},
	} {
		if g.IntN(2) == 0 {
			settings = append(settings, choices[g.IntN(len(choices))]...)
		}
	}
	for i, setting := range settings {
		settings[i] = config.Variable(setting)
		if rest, standard := strings.CutPrefix(setting, "OTEL_"); standard {
			settings[i] = "OTEL_EXPORTER_OTLP_" + rest
		}
	}
	return settings
}

var quotedOverride = regexp.MustCompile(`^(\w+)="((?:[^"\\]|\\.)*)"$`)

// readAsSAM returns the default environment's parameters. SAM ends a value at the first
// quote that no backslash covers, and then drops each backslash before a space or a quote.
func readAsSAM(t *testing.T, file string) parameters {
	var document struct {
		Default struct {
			Deploy struct {
				Parameters struct {
					Overrides []string `toml:"parameter_overrides"`
				}
			}
		}
	}
	if _, err := toml.Decode(file, &document); err != nil {
		t.Fatalf("%v in\n%s", err, file)
	}
	p := parameters{}
	for _, override := range document.Default.Deploy.Parameters.Overrides {
		m := quotedOverride.FindStringSubmatch(override)
		if m == nil {
			t.Fatalf("SAM would cut %s short", override)
		}
		p[m[1]] = regexp.MustCompile(`\\([ "'])`).ReplaceAllString(m[2], "$1")
	}
	return p
}

// withSecretsStored is the configuration that a function must have: the local one, with references for secrets.
func withSecretsStored(cfg config.Config) config.Config {
	store := func(value *config.Secret, reference *string, name string) {
		if *value != "" {
			*value = ""
			*reference = name
		}
	}
	store(&cfg.Meraki.APIKey, &cfg.Meraki.APIKeySecret, "/meraki/api-key")
	w := &cfg.RemoteWrite
	store(&w.Password, &w.PasswordSecret, "/meraki/remote-write/password")
	store(&w.BearerToken, &w.BearerTokenSecret, "/meraki/remote-write/token")
	store(&w.CA, &w.CASecret, "/meraki/remote-write/ca")
	store(&w.Certificate, &w.CertificateSecret, "/meraki/remote-write/certificate")
	w.Key = ""
	if strings.Contains(w.Headers.Reveal(), secretText) {
		store(&w.Headers, &w.HeadersSecret, "/meraki/remote-write/headers")
	}
	store(&cfg.OTLP.Headers, &cfg.OTLP.HeadersSecret, "/meraki/otlp/headers")
	store(&cfg.Events.OTLP.Headers, &cfg.Events.OTLP.HeadersSecret, "/meraki/otlp/headers")
	return cfg
}

// effective leaves out how a configuration was spelt, and what it does not use.
func effective(cfg config.Config) config.Config {
	cfg.Given = nil
	cfg.State.Table = ""
	cfg.RemoteWrite.Headers = config.Secret(strings.TrimSpace(cfg.RemoteWrite.Headers.Reveal()))
	cfg.Events.OTLP.Counters = ""
	for _, signal := range []*config.OTLP{&cfg.OTLP, &cfg.Events.OTLP} {
		if signal.URL == "" {
			*signal = config.OTLP{}
		}
	}
	return cfg
}

func TestSettingsReachTheFunctionUnchangedOrAreRefused(t *testing.T) {
	t.Parallel()
	type trial struct {
		environ     []string
		local       config.Config
		translation samconfig.Translation
	}
	var trials []trial
	var sets []parameters
	refused := 0
	for seed := range uint64(250) {
		environ := generator{rand.New(rand.NewPCG(seed, 0))}.environ()
		local, _, err := config.Load(environ, "", config.Known{})
		if err != nil {
			continue // check would not have passed them either
		}
		translation, err := samconfig.Translate(&local)
		if err != nil {
			refused++
			if !regexp.MustCompile(`(MERAKI_EXPORTER|OTEL_EXPORTER)_`).MatchString(err.Error()) || strings.Contains(err.Error(), secretText) {
				t.Errorf("seed %d: the refusal names no setting, or shows a secret: %v", seed, err)
			}
			continue
		}
		given, err := translation.For("42", 512, nil)
		if err != nil {
			t.Fatal(err)
		}
		comment := generator{rand.New(rand.NewPCG(seed, 1))}.text() + "\n[broken"
		file := samconfig.File{Stacks: []samconfig.Stack{{Environment: "default", Name: "s", Comment: comment, Parameters: given}}}.String()
		if everything := file + fmt.Sprint(translation); strings.Contains(everything, secretText) || strings.Contains(everything, "BEGIN") {
			t.Errorf("seed %d: a secret is in\n%s", seed, everything)
		}
		trials = append(trials, trial{environ, local, translation})
		sets = append(sets, readAsSAM(t, file))
	}
	t.Logf("%d deployed, %d refused", len(trials), refused)
	if len(trials) < 150 || refused == 0 {
		t.Errorf("%d deployed and %d refused: the generator or the refusals are off", len(trials), refused)
	}

	for i, stack := range testrig.Transform(t, "template.yaml", sets...) {
		trial := trials[i]
		if stack.Refused != "" {
			t.Fatalf("%q: the template refuses %s", trial.environ, stack.Refused)
		}
		running, _, err := config.Load(stack.Environment(t), "", config.Known{})
		if err != nil {
			t.Fatalf("%q: %v", trial.environ, err)
		}
		if diff := cmp.Diff(effective(withSecretsStored(trial.local)), effective(running), cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("%q (-checked +running):\n%s", trial.environ, diff)
		}
		if differences, err := trial.translation.Compare(sets[i]); len(differences) > 0 || err != nil {
			t.Fatalf("%q: status would show %v (%v)", trial.environ, differences, err)
		}
	}
}

func TestSamconfigKnowsEveryParameterOfTheTemplate(t *testing.T) {
	cfg := config.Default()
	translation, err := samconfig.Translate(&cfg)
	if err != nil {
		t.Fatal(err)
	}
	known := slices.Clone(samconfig.StackOnly)
	for name := range translation.Parameters {
		known = append(known, name)
	}
	var template struct {
		Parameters map[string]any `yaml:"Parameters"`
	}
	if err := yaml.Unmarshal([]byte(read(t, "../template.yaml")), &template); err != nil {
		t.Fatal(err)
	}
	slices.Sort(known)
	if declared := slices.Sorted(maps.Keys(template.Parameters)); !slices.Equal(known, declared) {
		t.Errorf("samconfig knows %v, and the template declares %v", known, declared)
	}
}
