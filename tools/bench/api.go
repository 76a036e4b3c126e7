package main

import (
	"bufio"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"meraki-collector/internal/fixture"
	"meraki-collector/internal/inventory"
)

const apiCommandHelp = `The -api command is split at spaces, and started for each measurement with more flags:
  -shape NAME   small (100 devices), large (5,000), branches (8,000 in 2,000 networks) or xlarge (50,000)
  -scale N      a factor on that size
  -drift        if values should change over time
  -limit        if it should keep to Meraki's rate limit
  -latency D    if answers should take that long; "real" asks for Meraki's own times
Its first line of output must be "listening URL". It must accept any key, serve one
organization under URL/api/v1, and take the time from a request's Date header.
`

// apiOptions describe the organization that a measurement needs.
type apiOptions struct {
	shape string
	drift bool // values change over time, as the fixture's always do
	delay time.Duration
	// realistic asks for Meraki's rate limit, and its delays in place of delay.
	realistic bool
}

// An api is a simulated Meraki organization that is being served.
type api struct {
	url, orgID string
	stop       func()
}

// startAPI serves an organization until it is stopped, or the scenario ends.
func (b *bench) startAPI(options apiOptions) api {
	if b.apiCommand != "" {
		return b.startAPICommand(options)
	}
	return b.startFixture(options)
}

// layoutOf knows the fixture's shapes, and two larger ones that only the benchmark uses.
func (b *bench) layoutOf(shape string) fixture.Layout {
	switch shape {
	case "xlarge":
		return b.layoutOf("large").Times(10)
	case "branches":
		oneBranch := fixture.Layout{Networks: 1, PortsPerSwitch: 10, Spreads: []fixture.Spread{
			{Product: inventory.Appliance, Networks: 1, Devices: 1},
			{Product: inventory.Switch, Networks: 1, Devices: 1},
			{Product: inventory.Wireless, Networks: 1, Devices: 2},
		}}
		return oneBranch.Times(2000 * b.scale)
	}
	layout, err := fixture.LayoutOf(shape)
	b.check(err)
	return layout.Times(b.scale)
}

func (b *bench) startFixture(options apiOptions) api {
	org, err := fixture.Build(b.layoutOf(options.shape))
	b.check(err)
	delay := options.delay
	if options.realistic {
		delay = 300 * time.Millisecond // the usual time of a call; the fixture has no slow operations
	} else {
		org.LiftRateLimit()
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The request is judged by the rate limit on arrival, and its answer is then held back.
		org.ServeHTTP(delayedWriter{ResponseWriter: w, delay: delay}, r)
	}))
	b.t.Cleanup(server.Close)
	return api{url: server.URL, orgID: fixture.OrgID, stop: server.Close}
}

// A delayedWriter waits before it starts an answer.
type delayedWriter struct {
	http.ResponseWriter
	delay time.Duration
}

func (w delayedWriter) WriteHeader(status int) {
	time.Sleep(w.delay)
	w.ResponseWriter.WriteHeader(status)
}

func (b *bench) startAPICommand(options apiOptions) api {
	argv := append(strings.Fields(b.apiCommand), "-shape", options.shape, "-scale", strconv.Itoa(b.scale))
	if options.drift {
		argv = append(argv, "-drift")
	}
	if options.realistic {
		argv = append(argv, "-limit", "-latency", "real")
	} else if options.delay > 0 {
		argv = append(argv, "-latency", options.delay.String())
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stderr = os.Stderr
	stdout, err := cmd.StdoutPipe()
	b.check(err)
	b.check(cmd.Start())
	stop := sync.OnceFunc(func() {
		_ = cmd.Process.Kill() // it may have exited
		_ = cmd.Wait()
	})
	b.t.Cleanup(stop)

	line, _ := bufio.NewReader(stdout).ReadString('\n') // a missing line is reported as a wrong one
	url, ok := strings.CutPrefix(strings.TrimSpace(line), "listening ")
	if !ok {
		b.t.Fatalf(`%s printed %q, and not "listening URL"`, argv[0], line)
	}
	return api{url: url, orgID: b.firstOrganization(url), stop: stop}
}

func (b *bench) firstOrganization(url string) string {
	request, err := http.NewRequest(http.MethodGet, url+"/api/v1/organizations", nil)
	b.check(err)
	request.Header.Set("Authorization", "Bearer "+fixture.APIKey)
	response, err := http.DefaultClient.Do(request)
	b.check(err)
	defer response.Body.Close()
	var organizations []struct {
		ID string `json:"id"`
	}
	err = json.UnmarshalRead(response.Body, &organizations)
	if err != nil || len(organizations) == 0 {
		b.t.Fatalf("%s lists no organization: %s, %v", request.URL, response.Status, err)
	}
	return organizations[0].ID
}

// settings returns the variables that point a collector at the API.
func (a api) settings() []string {
	return settings("MERAKI__API_BASE_URL="+a.url+"/api/v1", "MERAKI__ALLOW_CUSTOM_API_BASE_URL=true",
		"MERAKI__API_KEY="+fixture.APIKey, "MERAKI__ORG_ID="+a.orgID)
}
