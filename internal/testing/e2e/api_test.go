package e2e_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"meraki-collector/internal/fixture"
)

// fakeMeraki serves the fixture organization over HTTP.
type fakeMeraki struct {
	*fixture.Org
	url string

	mu      sync.Mutex
	keys    []string // of each request, in order
	revoked string
	gate    *gate
}

// A gate holds up the requests for one path until it is opened.
type gate struct {
	suffix  string
	reached atomic.Bool
	opened  chan struct{}
}

func startMeraki(t *testing.T, shape string) *fakeMeraki {
	org, err := fixture.New(shape)
	if err != nil {
		t.Fatal(err)
	}
	m := &fakeMeraki{Org: org}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL + "/api/v1"
	return m
}

func (m *fakeMeraki) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	m.mu.Lock()
	m.keys = append(m.keys, key)
	revoked := m.revoked
	g := m.gate
	m.mu.Unlock()
	if key == revoked {
		http.Error(w, `{"errors":["`+key+` is not a key"]}`, http.StatusUnauthorized)
		return
	}
	if g != nil && strings.HasSuffix(r.URL.Path, g.suffix) {
		g.reached.Store(true)
		select {
		case <-g.opened:
		case <-r.Context().Done():
			return
		}
	}
	m.Org.ServeHTTP(w, r)
}

func (m *fakeMeraki) hold(suffix string) *gate {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.gate = &gate{suffix: suffix, opened: make(chan struct{})}
	return m.gate
}

func (m *fakeMeraki) revoke(key string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.revoked = key
}

func (m *fakeMeraki) keysSeen() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.keys)
}

func (m *fakeMeraki) setStatus(serial, status string) {
	m.Edit(serial, func(d *fixture.Device) { d.Status = status })
}
