package meraki

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"meraki-collector/internal/budget"
	"meraki-collector/internal/config"
	"meraki-collector/internal/config/secret"
	"meraki-collector/internal/fixture"
	"meraki-collector/internal/meraki/wire"
)

const (
	testKey = "made-up-key-that-opens-nothing-000000000"
	apiHost = "api.meraki.com"
	shard   = "n42.meraki.com"
	rows    = `[{"serial":"A"}]`
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// A reply stands in for the network, so no host named in these tests is ever looked up.
type reply func(*http.Request) (*http.Response, error)

func (f reply) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// answer takes headers as names and values in turn.
func answer(status int, body string, headers ...string) reply {
	return func(r *http.Request) (*http.Response, error) {
		header := http.Header{}
		for i := 0; i < len(headers); i += 2 {
			header.Add(headers[i], headers[i+1])
		}
		return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(body)), Request: r}, nil
	}
}

func fault(err error) reply { return func(*http.Request) (*http.Response, error) { return nil, err } }

// inTurn repeats the last reply once the others are used.
func inTurn(replies ...reply) reply {
	return func(r *http.Request) (*http.Response, error) {
		next := replies[0]
		if len(replies) > 1 {
			replies = replies[1:]
		}
		return next(r)
	}
}

// A rig is a session with a minute of fast-forward time.
type rig struct {
	*Session
	t        *testing.T
	requests []*http.Request
	attempts []Attempt
}

func newRig(t *testing.T, transport http.RoundTripper, changes ...func(*config.Config)) *rig {
	t.Helper()
	r := &rig{t: t}
	cfg := config.Default()
	clk := fixture.NewClock(start)
	for _, change := range changes {
		change(&cfg)
	}
	client, err := New(&cfg, secret.Literal(testKey), reply(func(request *http.Request) (*http.Response, error) {
		r.requests = append(r.requests, request)
		return transport.RoundTrip(request)
	}), clk)
	if err != nil {
		t.Fatal(err)
	}
	r.Session = &Session{
		Client: client, Bucket: budget.Open(&cfg, clk, budget.State{}, budget.Configured(&cfg)),
		RetryUntil: start.Add(time.Minute), Deadline: start.Add(time.Minute),
		Observe: func(a Attempt) { r.attempts = append(r.attempts, a) },
	}
	return r
}

func base(url string) func(*config.Config) { return func(c *config.Config) { c.Meraki.BaseURL = url } }

// get returns the serials on a page. Whatever happens, the key must not be in the error.
func (r *rig) get(uri string) (serials string, page Page, err error) {
	r.t.Helper()
	page, err = r.Get(r.t.Context(), Call{Operation: "getThings", URI: uri, Decode: func(body io.Reader) error {
		rows, err := wire.Rows[struct{ Serial string }](body)
		serials = ""
		for _, row := range rows {
			serials += row.Serial
		}
		return err
	}})
	if err != nil && strings.Contains(err.Error(), testKey) {
		r.t.Errorf("the key is in %q", err)
	}
	return serials, page, err
}

func (r *rig) wantRows(uri, want string) Page {
	r.t.Helper()
	got, page, err := r.get(uri)
	if err != nil || got != want {
		r.t.Errorf("got rows %q, %v; want %q", got, err, want)
	}
	return page
}

func (r *rig) wantFailure(kind Kind, words string) error {
	r.t.Helper()
	_, _, err := r.get("/things")
	if err == nil || AsError(err).Kind != kind || !strings.Contains(err.Error(), words) {
		r.t.Fatalf("got %q: %v; want %q with %q", AsError(err).Kind, err, kind, words)
	}
	return err
}

// wantHosts checks where the requests since its last call went.
func (r *rig) wantHosts(want ...string) {
	r.t.Helper()
	var got []string
	for _, request := range r.requests {
		got = append(got, request.URL.Host)
	}
	r.requests = nil
	if strings.Join(got, " ") != strings.Join(want, " ") {
		r.t.Errorf("requests went to %v, want %v", got, want)
	}
}

func (r *rig) waited() time.Duration { return r.Client.clock.Now().Sub(start) }
