package e2e_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	parameterName = "/meraki/key"
	secretARN     = "arn:aws:secretsmanager:us-east-1:123456789012:secret:meraki/key-AbC123"
)

// An awsCall is a request as IAM would see it.
type awsCall struct {
	action string
	keys   []string // DynamoDB's partition keys
}

// fakeAWS is the function's only AWS endpoint. It records calls, answers for the
// secret stores, and passes the rest to the server that stands in for the service.
type fakeAWS struct {
	*httptest.Server
	backends map[string]string // URLs, by service

	mu      sync.Mutex
	secrets map[string]string
	calls   []awsCall
}

var (
	signedService = regexp.MustCompile(`/([a-z]+)/aws4_request`)
	partitionKey  = regexp.MustCompile(`"pk":\{"S":"([^"]*)"`)
)

func (s *suite) startAWS(t *testing.T, backends map[string]string) *fakeAWS {
	a := &fakeAWS{backends: backends, secrets: map[string]string{}}
	a.Server = httptest.NewServer(a)
	t.Cleanup(func() {
		a.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.actions = append(s.actions, a.actions()...)
	})
	return a
}

func (a *fakeAWS) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body := peek(r)
	service := "unsigned"
	if m := signedService.FindStringSubmatch(r.Header.Get("Authorization")); m != nil {
		service = m[1]
	}
	_, operation, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	if r.Header.Get("X-Prometheus-Remote-Write-Version") != "" {
		operation = "RemoteWrite"
	}
	call := awsCall{action: service + ":" + operation}
	for _, m := range partitionKey.FindAllSubmatch(body, -1) {
		call.keys = append(call.keys, string(m[1]))
	}
	var asked struct{ Name, SecretID string }
	_ = json.Unmarshal(body, &asked) // only the secret stores' requests have these

	a.mu.Lock()
	a.calls = append(a.calls, call)
	secret, stored := a.secrets[cmp.Or(asked.Name, asked.SecretID)]
	a.mu.Unlock()

	switch {
	case a.backends[service] != "":
		forward(a.backends[service], w, r)
	case stored && call.action == "ssm:GetParameter":
		_ = json.NewEncoder(w).Encode(map[string]any{"Parameter": map[string]string{"Value": secret}})
	case stored && call.action == "secretsmanager:GetSecretValue":
		_ = json.NewEncoder(w).Encode(map[string]string{"SecretString": secret})
	default:
		http.Error(w, `{"__type":"ResourceNotFoundException","message":"nothing is stored there"}`, http.StatusBadRequest)
	}
}

func (a *fakeAWS) store(reference, secret string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.secrets[reference] = secret
}

func (a *fakeAWS) seen() []awsCall {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.calls)
}

// actions returns the distinct actions so far, sorted.
func (a *fakeAWS) actions() []string {
	var actions []string
	for _, call := range a.seen() {
		actions = append(actions, call.action)
	}
	return distinct(actions)
}

func (a *fakeAWS) count(matches func(awsCall) bool) int {
	return len(slices.DeleteFunc(a.seen(), func(c awsCall) bool { return !matches(c) }))
}

func distinct(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }

// peek returns a request's body, and leaves it to be read again.
func peek(r *http.Request) []byte {
	body, _ := io.ReadAll(r.Body) // a killed function cuts it short
	r.Body = io.NopCloser(bytes.NewReader(body))
	return body
}

func forward(server string, w http.ResponseWriter, r *http.Request) {
	(&httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			p.SetURL(&url.URL{Scheme: "http", Host: strings.TrimPrefix(server, "http://")})
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	}).ServeHTTP(w, r)
}
