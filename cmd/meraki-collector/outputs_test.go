package main

import (
	"net/http"
	"strings"
	"testing"

	"meraki-collector/internal/cli/exit"
)

// bothReceivers sets a receiver that lacks remote write 2.0, and one for OTLP.
func (w *world) bothReceivers(otlpStatus int) {
	w.set("REMOTE_WRITE__URL=$URL/write", "REMOTE_WRITE__PROTOCOL=2", "OTLP__ENDPOINT=$URL", "COLLECTORS__PROFILE=availability")
	w.answer("/v1/metrics", otlpStatus, "")
	w.answer("/v1/logs", otlpStatus, "")
}

func TestCheckTriesEachReceiver(t *testing.T) {
	w := newWorld(t)
	stdout, _ := w.run(0, "check --scraped")
	wantText(t, stdout, "ok receiver none is set", "run --listen")

	w.bothReceivers(http.StatusOK)
	stdout, _ = w.run(0, "check")
	wantText(t, stdout, "warning receiver took one sample", "gets 1.0", "ok otlp took one sample", "ok events took one event")

	w.bothReceivers(http.StatusUnauthorized)
	stdout, _ = w.run(exit.CodeFailed, "check")
	wantText(t, stdout, "failed otlp", "MERAKI_EXPORTER_OTLP__* credentials")

	w.bothReceivers(http.StatusOK)
	w.answer("/v1/logs", http.StatusNotFound, "")
	stdout, _ = w.run(exit.CodeFailed, "check")
	wantText(t, stdout, "failed events", "set MERAKI_EXPORTER_OTLP__SIGNALS=metrics")
}

func TestStatusShowsEachReceiver(t *testing.T) {
	w := newWorld(t)
	w.bothReceivers(http.StatusNotFound)
	w.set("LOGGING__LEVEL=WARNING")
	_, stderr := w.run(0, "demo --shape tiny --for 3m --state s --send")
	if count := strings.Count(stderr, "gets 1.0"); count != 1 {
		t.Errorf("the fall back was logged %d times:\n%s", count, stderr)
	}
	stdout, _ := w.run(exit.CodeIncomplete, "status --state s")
	wantText(t, stdout, "empty (remote_write)", "Notice the receiver does not take remote write 2.0", "old (otlp)", "delivery to the OTLP receiver is behind")
}

func TestRunOnceFailsIfEitherReceiverDoes(t *testing.T) {
	w := newWorld(t)
	w.bothReceivers(http.StatusNotFound)
	w.fails(exit.CodeFailed, "run --once", "MERAKI_EXPORTER_OTLP__ENDPOINT")
}

func TestRunOnceKeepsEventsOutOfItsText(t *testing.T) {
	w := newWorld(t)
	w.set("EVENTS__STDOUT=true", "LOGGING__LEVEL=WARNING", "COLLECTORS__ENABLED_COLLECTORS=config")
	stdout, stderr := w.run(0, "run --once")
	if strings.Contains(stdout, `{"time"`) || !strings.Contains(stderr, "EVENTS__STDOUT has no effect") {
		t.Errorf("standard output:\n%.500s\nstandard error:\n%s", stdout, stderr)
	}
}

func TestABadListenAddressIsNamed(t *testing.T) {
	w := newWorld(t)
	w.fails(exit.CodeUsage, "run", "--listen")
	w.fails(exit.CodeUsage, "run --listen 9099", "HOST:PORT")
	w.fails(exit.CodeFailed, "run --listen "+strings.TrimPrefix(w.url, "http://"), "--listen") // it is taken
}
