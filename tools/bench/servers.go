package main

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/s2"

	"meraki-collector/internal/fixture"
)

// An api is a simulated Meraki organization.
type api struct {
	url, orgID string
	stop       func()
}

// startAPI serves a shape, or returns nil if only the mock has it and there is no mock.
func (b *bench) startAPI(shape string, flags ...string) *api {
	if _, err := os.Stat(b.mockSource); err != nil {
		org, err := fixture.New(shape)
		if err != nil {
			figure("skipped", "this shape needs the mock API")
			return nil
		}
		figure("API", "the fixture organization, with no delay")
		server := httptest.NewServer(org)
		b.t.Cleanup(server.Close)
		return &api{server.URL, fixture.OrgID, server.Close}
	}
	binary := filepath.Join(b.t.TempDir(), "mockapi")
	if out, err := exec.Command("go", "build", "-C", b.mockSource, "-o", binary, ".").CombinedOutput(); err != nil {
		b.t.Fatalf("building the mock: %v\n%s", err, out)
	}
	cmd := exec.Command(binary, slices.Concat([]string{"-shape", shape, "-seed", b.seed, "-scale", b.scale}, flags)...)
	cmd.Dir = b.mockSource
	cmd.Stderr = os.Stderr
	stdout, err := cmd.StdoutPipe()
	b.check(err)
	b.check(cmd.Start())
	stop := sync.OnceFunc(func() {
		_ = cmd.Process.Kill() // it may have exited
		_ = cmd.Wait()
	})
	b.t.Cleanup(stop)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	b.check(err)
	return &api{strings.TrimSpace(strings.TrimPrefix(line, "listening ")), "1000001", stop}
}

func (a *api) settings() []string {
	return settings("MERAKI__API_BASE_URL="+a.url+"/api/v1", "MERAKI__ALLOW_CUSTOM_API_BASE_URL=true",
		"MERAKI__API_KEY="+fixture.APIKey, "MERAKI__ORG_ID="+a.orgID)
}

func settings(assignments ...string) []string {
	env := make([]string, len(assignments))
	for i, assignment := range assignments {
		env[i] = "MERAKI_EXPORTER_" + assignment
	}
	return env
}

// A receiver accepts every write. It does no more than that, so that it leaves
// the processors to the program being measured.
type receiver struct {
	setting []string

	mu       sync.Mutex
	watching bool
	arrivals []time.Time // of each meraki_device_up sample, while watching
}

func (b *bench) startReceiver(watch bool) *receiver {
	r := &receiver{watching: watch}
	server := httptest.NewServer(r)
	b.t.Cleanup(server.Close)
	r.setting = settings("REMOTE_WRITE__URL=" + server.URL)
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err == nil && r.watching {
		body, err = s2.Decode(nil, body)
		r.mu.Lock()
		r.arrivals = append(r.arrivals, slices.Repeat([]time.Time{time.Now()}, bytes.Count(body, []byte("meraki_device_up")))...)
		r.mu.Unlock()
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}
