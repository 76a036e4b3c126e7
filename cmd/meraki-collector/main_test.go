package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"meraki-collector/internal/cli/exit"
	"meraki-collector/internal/fixture"
	"meraki-collector/internal/testing/testrig"
)

// A world is an empty folder and an environment in which Meraki, the receiver
// and AWS are all one loopback server.
type world struct {
	t   *testing.T
	url string

	mu      sync.Mutex
	answers map[string]http.HandlerFunc // by path, in place of the fixture's
	calls   int                         // to the fixture
	writes  [][]byte
}

func newWorld(t *testing.T) *world {
	org, err := fixture.New("tiny")
	if err != nil {
		t.Fatal(err)
	}
	w := &world{t: t, answers: map[string]http.HandlerFunc{}}
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		defer w.mu.Unlock()
		switch answer := w.answers[r.URL.Path]; {
		case answer != nil:
			answer(rw, r)
		case r.URL.Path == "/write":
			body, _ := io.ReadAll(r.Body)
			w.writes = append(w.writes, body)
		default:
			// Each call comes a second after the last, as far as the fixture's rate limit knows.
			w.calls++
			if r.Header.Get("Date") == "" {
				r.Header.Set("Date", time.Now().Add(time.Duration(w.calls)*time.Second).UTC().Format(http.TimeFormat))
			}
			org.ServeHTTP(rw, r)
		}
	}))
	t.Cleanup(server.Close)
	w.quota(1000)
	w.url = server.URL

	t.Chdir(t.TempDir())
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "MERAKI_") || strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
			_ = os.Unsetenv(name)
		}
	}
	for _, variable := range append(testrig.AWSEnv(w.url), "AWS_CONFIG_FILE=none", "AWS_SHARED_CREDENTIALS_FILE=none") {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	w.set("MERAKI__API_BASE_URL="+w.url+"/api/v1", "MERAKI__ALLOW_CUSTOM_API_BASE_URL=true", "MERAKI__API_KEY="+fixture.APIKey,
		"API__MAX_RETRIES=0", "LOGGING__LEVEL=ERROR")
	return w
}

func (w *world) set(settings ...string) {
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		w.t.Setenv("MERAKI_EXPORTER_"+name, strings.ReplaceAll(value, "$URL", w.url))
	}
}

func (w *world) handle(path string, handler http.HandlerFunc) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.answers[path] = handler
}

func (w *world) answer(path string, status int, body string) {
	w.handle(path, func(rw http.ResponseWriter, _ *http.Request) {
		rw.WriteHeader(status)
		fmt.Fprint(rw, body)
	})
}

// quota sets the concurrency that the AWS account has not reserved.
func (w *world) quota(unreserved int) {
	w.answer("/2016-08-19/account-settings", http.StatusOK, fmt.Sprintf(`{"AccountLimit":{"UnreservedConcurrentExecutions":%d}}`, unreserved))
}

func (w *world) seen() (calls int, writes [][]byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.calls, w.writes
}

// run runs a command line, which must end with this exit code.
func (w *world) run(code int, line string) (stdout, stderr string) {
	w.t.Helper()
	var out, errOut bytes.Buffer
	root := newRoot()
	root.SetArgs(strings.Fields(strings.ReplaceAll(line, "$URL", w.url)))
	root.SetOut(&out)
	root.SetErr(&errOut)
	if got := execute(w.t.Context(), root); got != code {
		w.t.Fatalf("%s: exit code %d, want %d\n%s%s", line, got, code, &out, &errOut)
	}
	if all := out.String() + errOut.String(); strings.ContainsAny(all, "\x1b\r") || strings.Contains(all, fixture.APIKey) {
		w.t.Errorf("%s: a pipe got an escape sequence, or the key: %q", line, all)
	}
	return out.String(), errOut.String()
}

// fails runs a command line that must give one line of error, with these words.
func (w *world) fails(code int, line string, words ...string) {
	w.t.Helper()
	_, stderr := w.run(code, line)
	if strings.Count(stderr, "\n") != 1 {
		w.t.Errorf("%s: not one line: %q", line, stderr)
	}
	wantText(w.t, stderr, words...)
}

func (w *world) runJSON(code int, line string, into any) {
	w.t.Helper()
	stdout, _ := w.run(code, line+" --json")
	if err := json.Unmarshal([]byte(stdout), into); err != nil {
		w.t.Fatalf("%s: %v in %s", line, err, stdout)
	}
}

// wantText looks for phrases, however wide the gaps between their words.
func wantText(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), phrase) {
			t.Errorf("no %q in:\n%s", phrase, text)
		}
	}
}

func TestBadCommandLines(t *testing.T) {
	w := newWorld(t)
	for line, words := range map[string]string{
		"plna":                              "unknown command",
		"demo --for 10s":                    "--for",
		"demo --shape huge":                 "large, small, tiny",
		"demo --api ftp://127.0.0.1":        "--api must be a URL",
		"run --once --state x":              "once",
		"run --env-file missing.env":        "missing.env",
		"plan --aps many":                   "--aps",
		"plan --aps -1":                     "counts must be",
		"plan --aps 1 --shape tiny":         "not both",
		"plan --aps 1 --receiver x":         "grafana-cloud",
		"plan --aps 1 --prices missing.txt": "--prices",
		"plan --all --aps 1":                "all",
		"samconfig":                         "no receiver",
		"samconfig --parameter OrgId=1":     "come from the settings",
		"samconfig --stack-name a_b":        "--stack-name",
		"status":                            "--org",
		"status --why=":                     "--why",
		"status --all --why up":             "all",
	} {
		_, stderr := w.run(exit.CodeUsage, line)
		wantText(t, stderr, words)
	}
}

func TestHelpVersionAndCompletion(t *testing.T) {
	w := newWorld(t)
	for line, words := range map[string]string{
		"--version":                          "meraki-collector version",
		"status --help":                      "Examples:",
		"completion bash":                    "__start_meraki-collector",
		"__complete status --why meraki_dev": "meraki_device_up",
	} {
		stdout, _ := w.run(0, line)
		wantText(t, stdout, words)
	}
}
