// Command explore runs a Prometheus on loopback that holds the fixture
// organization and the alert rules, until it is interrupted. `make explore` runs it.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"syscall"
	"time"

	"meraki-collector/internal/testing/testrig"
)

const example = `meraki_device_status_info{status="offline"} * on (network_id) group_left (network_name) meraki_network_info`

var (
	shape   = flag.String("shape", "small", "size of the fixture organization")
	history = flag.Duration("for", time.Hour, "history to start with")
	binary  = flag.String("prometheus", "", "a released Prometheus to run in place of the one in .tools, which has no web pages")
)

func main() {
	log.SetFlags(0)
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := testrig.Run(func(t testrig.T) { explore(ctx, t) })
	interrupted := ctx.Err() != nil // Ctrl-C stops the child processes too, so their failures mean nothing
	stop()
	if err != nil && !interrupted {
		log.Fatal("explore: ", err)
	}
}

func explore(ctx context.Context, t testrig.T) {
	fmt.Printf("Filling a Prometheus with %.0f minutes of the %s fixture organization...\n", history.Minutes(), *shape)
	prometheus := testrig.StartPrometheus(t)
	if *binary != "" {
		prometheus.Replace(*binary)
	}
	queryPath := "/api/v1/query?query="
	alertsPath := "/api/v1/alerts"
	if hasWebPages(prometheus.URL) {
		queryPath = "/graph?g0.expr="
		alertsPath = "/alerts"
	}
	feed := prometheus.Feed(testrig.Build(t, "./cmd/meraki-collector"), "LOGGING__LEVEL=WARNING")
	feed.Backfill(ctx, *shape, *history)
	if ctx.Err() != nil {
		return
	}
	prometheus.LoadRules()
	fmt.Printf(`
Which devices are offline, and where?
  %[1]s
  %[2]s%[3]s

Alerts, which are pending for their first 5 to 15 minutes:
  %[2]s%[4]s

For dashboards, add %[2]s to Grafana as a Prometheus
data source and import infra/dashboards/json/*.json.

A tick runs each minute. Ctrl-C stops everything and deletes the data.
`, example, prometheus.URL, queryPath+url.QueryEscape(example), alertsPath)
	feed.Continue(ctx, *shape)
}

// hasWebPages is false for a Prometheus that was compiled without its assets.
func hasWebPages(base string) bool {
	resp, err := http.Get(base + "/graph")
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	return resp.StatusCode == http.StatusOK
}
