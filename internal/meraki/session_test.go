package meraki

import (
	"context"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"meraki-collector/internal/budget"
	"meraki-collector/internal/config"
	"meraki-collector/internal/config/secret"
)

func TestRequestHeaders(t *testing.T) {
	r := newRig(t, answer(200, rows))
	r.wantRows("/things?serials%5B%5D=A", "A")
	request := r.requests[0]
	if got := request.Method + " " + request.URL.String(); got != "GET https://api.meraki.com/api/v1/things?serials%5B%5D=A" {
		t.Error(got)
	}
	if request.Header.Get("Authorization") != "Bearer "+testKey || !regexp.MustCompile(`^[A-Za-z]+/\S+ [A-Za-z]+$`).MatchString(request.UserAgent()) {
		t.Errorf("headers: %v", request.Header)
	}
}

func TestEmptyBodyIsSuccessWithNoData(t *testing.T) {
	for _, empty := range []reply{answer(204, ""), answer(200, ""), answer(200, "null")} {
		if page := newRig(t, empty).wantRows("/things", ""); !page.Empty {
			t.Error("the page is not marked empty")
		}
	}
	if page := newRig(t, answer(200, "[]")).wantRows("/things", ""); page.Empty {
		t.Error("an empty list was taken for no answer")
	}
}

func TestFailures(t *testing.T) {
	const retried = 4
	for name, c := range map[string]struct {
		reply    reply
		kind     Kind
		words    string
		requests int
	}{
		"bad key":          {answer(401, `{"errors":["bad credentials"]}`), AuthFailed, "HTTP 401: bad credentials", 1},
		"key echoed":       {answer(401, `{"errors":["`+testKey+` is bad"]}`), AuthFailed, "[redacted] is bad", 1},
		"address refused":  {answer(403, `{"errors":["source address refused"]}`), AuthFailed, "source address refused", 1},
		"no such feature":  {answer(404, `{"errors":["no mesh","here"]}`), NotAvailable, "no mesh; here", 1},
		"no licence":       {answer(402, ""), NotAvailable, "HTTP 402: Payment Required", 1},
		"bad request":      {answer(400, `{"errors":["wrong model"]}`), BadRequest, "wrong model", 1},
		"errors as object": {answer(400, `{"errors":[{"message":"wrong model"}]}`), BadRequest, "wrong model", 1},
		"HTML 404":         {answer(404, "<html><p>nothing here</p></html>"+strings.Repeat("x", 9000)), NotAvailable, "HTTP 404: <html><p>nothing here", 1},
		"terminal codes":   {answer(404, "a\x1b[2J\nb"), NotAvailable, `a\x1b[2J b`, 1},
		"HTML 200":         {answer(200, "<html>", "Content-Type", "text/html"), Parsing, "text/html", 1},
		"errors in a 200":  {answer(200, `{"errors":["not now"]}`), BadRequest, "getThings: not now", 1},
		"429 in a 200":     {answer(200, `{"errors":["API rate limit exceeded"]}`), RateLimited, "rate limit", retried},
		"lasting 429":      {answer(429, `{"errors":["slow down"]}`), RateLimited, "slow down", retried},
		"lasting 503":      {answer(503, ""), ServerError, "HTTP 503", retried},
		"request timeout":  {answer(408, ""), Timeout, "HTTP 408", retried},
		"cut-off list":     {answer(200, `[{"serial":"A"},`), Connectivity, "cut off", retried},
		"reset":            {fault(errors.New("reset while sending " + testKey)), Connectivity, "reset while", retried},
		"lost redirect":    {answer(308, ""), BadRequest, "HTTP 308", 1},
		"broken page link": {answer(200, rows, "Link", "<https://%zz>; rel=next"), Parsing, "next page", 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.reply)
			if err := r.wantFailure(c.kind, c.words); len(err.Error()) > 250 || len(r.requests) != c.requests {
				t.Errorf("%d requests, want %d: %v", len(r.requests), c.requests, err)
			}
		})
	}
}

func TestErrorObjectNeverReachesTheDecoder(t *testing.T) {
	_, err := newRig(t, answer(429, `{"errors":["slow down"]}`)).Get(t.Context(), Call{URI: "/things", Decode: func(io.Reader) error {
		t.Error("decoded a 429")
		return nil
	}})
	if AsError(err).Kind != RateLimited {
		t.Error(err)
	}
}

func TestPassingFaultIsRetriedAfterAPause(t *testing.T) {
	const jittered, token = 800 * time.Millisecond, 700 * time.Millisecond
	for name, c := range map[string]struct {
		first reply
		least time.Duration
	}{
		"502":                    {answer(502, "<html>"), jittered},
		"503":                    {answer(503, ""), jittered},
		"530":                    {answer(530, ""), jittered},
		"cut off":                {answer(200, `[{"serial":"B"},{`), jittered},
		"429":                    {answer(429, ""), jittered},
		"429 for 7 s":            {answer(429, "", "Retry-After", "7"), 7 * time.Second},
		"503 for 7 s":            {answer(503, "", "Retry-After", "7"), 7 * time.Second},
		"429 until a date":       {answer(429, "", "Retry-After", start.Add(9*time.Second).Format(http.TimeFormat)), 9 * time.Second},
		"429 with nonsense":      {answer(429, "", "Retry-After", "-5"), jittered},
		"429 beyond the setting": {answer(429, "", "Retry-After", "1e30"), 20 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, inTurn(c.first, answer(200, rows)), func(c *config.Config) { c.API.RetryAfterMax = 20 * time.Second })
			r.wantRows("/things", "A")
			if r.waited() < c.least || r.waited() > c.least+token {
				t.Errorf("the simulated pause was %v, want about %v", r.waited(), c.least)
			}
			if len(r.attempts) != 2 || r.attempts[1].RetryOf == nil || r.attempts[1].RetryOf.Kind != r.attempts[0].Kind {
				t.Errorf("attempts: %+v", r.attempts)
			}
		})
	}
}

func TestRetryThatDoesNotFitIsNotAwaited(t *testing.T) {
	for status, kind := range map[int]Kind{429: RateLimited, 503: ServerError} {
		r := newRig(t, answer(status, "", "Retry-After", "30"))
		r.RetryUntil = start.Add(10 * time.Second)
		_ = r.wantFailure(kind, "")
		r.wantHosts(apiHost)
		if r.waited() > 0 {
			t.Errorf("%d: waited %v for nothing", status, r.waited())
		}
		if free, _ := r.Bucket.TryTake(); free != (status == 503) {
			t.Errorf("%d: another call may go at once: %v", status, free)
		}
	}
}

func TestEveryRequestTakesAToken(t *testing.T) {
	r := newRig(t, inTurn(answer(308, "", "Location", "/api/v1/moved"), answer(200, rows)))
	before := r.Bucket.Read().Tokens
	r.wantRows("/things", "A")
	if spent := before - r.Bucket.Read().Tokens; spent != 2 {
		t.Errorf("a redirect and its answer took %v tokens", spent)
	}
}

func TestRunningOutOfTimeIsNotTheOperationsFailure(t *testing.T) {
	r := newRig(t, answer(200, rows))
	r.Deadline = start.Add(-time.Second)
	if _, err := r.Get(t.Context(), Call{URI: "/things", Granted: r.Deadline}); !errors.Is(err, budget.ErrNoTime) {
		t.Errorf("past the deadline: %v", err)
	}
	r.wantHosts()

	ctx, cancel := context.WithCancel(t.Context())
	r = newRig(t, reply(func(request *http.Request) (*http.Response, error) { cancel(); return nil, request.Context().Err() }))
	if _, err := r.Get(ctx, Call{URI: "/things"}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestHangIsATimeout(t *testing.T) {
	hang := reply(func(r *http.Request) (*http.Response, error) { <-r.Context().Done(); return nil, r.Context().Err() })
	_ = newRig(t, hang, func(c *config.Config) { c.API.Timeout = time.Millisecond }).wantFailure(Timeout, "no answer in time")
}

func TestUnreadableKeyNamesTheSetting(t *testing.T) {
	r := newRig(t, answer(200, rows))
	r.Client.key = secret.Stored("/key", func(context.Context) (aws.Config, error) { return aws.Config{}, errors.New("no role") })
	if err := r.wantFailure("", "MERAKI__API_KEY_SECRET"); !errors.As(err, new(*KeyError)) {
		t.Errorf("%T", err)
	}
	r.wantHosts()
}

func TestExplainGivesMerakisReasonAndTheSetting(t *testing.T) {
	for setting, replies := range map[string][]reply{
		"MERAKI__API_KEY":      {answer(401, `{"errors":["the reason"]}`)},
		"MERAKI__ORG_ID":       {answer(403, `{"errors":["the reason"]}`), answer(404, `{"errors":["the reason"]}`)},
		"MERAKI__API_BASE_URL": {fault(errors.New("the reason"))},
	} {
		for _, reply := range replies {
			_, err := newRig(t, reply).Organizations(t.Context())
			if text := Explain(err, "1").Error(); !strings.Contains(text, "the reason") || !strings.Contains(text, setting) {
				t.Errorf("%q lacks the reason or %s", text, setting)
			}
		}
	}
}
