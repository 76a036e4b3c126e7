package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"meraki-collector/internal/cli/exit"
	"meraki-collector/internal/cli/local"
	"meraki-collector/internal/fixture"
	"meraki-collector/internal/ledger/state"
)

func TestDemo(t *testing.T) {
	w := newWorld(t)
	stdout, _ := w.run(0, "demo --shape tiny --for 3m --metrics demo.prom")
	wantText(t, stdout, "3 ticks", "API calls of a budget of 1440", "groups run", "meraki_device_up{", "Next:")
	saved, err := os.ReadFile("demo.prom")
	if calls, _ := w.seen(); err != nil || strings.Count(string(saved), "\nmeraki_device_up{") != 19 || calls > 0 {
		t.Errorf("%v; %d calls left the process; saved:\n%s", err, calls, saved)
	}
}

func TestDemoNamesTheFlagOfAFileThatItCannotWrite(t *testing.T) {
	w := newWorld(t)
	w.fails(exit.CodeFailed, "demo --shape tiny --for 1m --metrics missing/demo.prom", "--metrics", "missing/demo.prom")
	w.fails(exit.CodeUsage, "demo --shape tiny --for 1m --events missing/events.json", "--events", "missing/events.json")
}

func TestDemoGoesOnFromItsStateAndSends(t *testing.T) {
	w := newWorld(t)
	w.set("REMOTE_WRITE__URL=$URL/write")
	w.run(0, "demo --api $URL --for 1m --state s --send")
	cold, _ := w.seen()
	stdout, _ := w.run(0, "demo --api $URL --for 1m --state s --send")
	wantText(t, stdout, "to the receiver")
	if calls, writes := w.seen(); calls-cold > cold/3 || len(writes) == 0 {
		t.Errorf("%d calls after %d, and %d writes", calls-cold, cold, len(writes))
	}
}

func TestDemoOutlastsTheLeaseOfOneThatWasKilled(t *testing.T) {
	w := newWorld(t)
	w.run(0, "demo --shape tiny --for 1m --state s")
	store, err := local.ClaimStateFolder(t.Context(), "s", fixture.OrgID, state.OwnerDemo)
	if err == nil {
		_, err = store.Acquire(t.Context(), "killed", time.Now(), time.Now().Add(3*time.Minute))
	}
	if err != nil {
		t.Fatal(err)
	}
	stdout, _ := w.run(0, "demo --shape tiny --for 1m --state s")
	wantText(t, stdout, "meraki_device_up{")
}

func TestDemoAppendsEvents(t *testing.T) {
	w := newWorld(t)
	var before []byte
	for range 2 {
		w.run(0, "demo --shape tiny --for 6m --state s --events e.json")
		saved, err := os.ReadFile("e.json")
		added, appended := bytes.CutPrefix(saved, before)
		if err != nil || !appended || !bytes.HasPrefix(added, []byte(`{"time":"`)) || !bytes.Contains(added, []byte(`"event":"meraki.security.event"`)) {
			t.Fatalf("%v; the file has:\n%s", err, saved)
		}
		before = saved
	}
}

func TestDemoSendsNothingUnlessAsked(t *testing.T) {
	w := newWorld(t)
	w.fails(exit.CodeUsage, "demo --send", "--send", "MERAKI_EXPORTER_REMOTE_WRITE__URL")

	// Reading the token from AWS would count as a call.
	settings := "MERAKI_EXPORTER_REMOTE_WRITE__URL=" + w.url + "/write\nMERAKI_EXPORTER_REMOTE_WRITE__BEARER_TOKEN_SECRET=/token\n"
	w.set("OTLP__ENDPOINT=$URL")
	if err := os.WriteFile(".env", []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	stdout, _ := w.run(0, "demo --shape tiny --for 2m")
	wantText(t, stdout, "none sent without --send")
	if calls, writes := w.seen(); calls > 0 || len(writes) > 0 {
		t.Errorf("%d calls and %d writes left the process", calls, len(writes))
	}
}

func TestDemoDatesItsSignedRequests(t *testing.T) {
	w := newWorld(t)
	w.set("REMOTE_WRITE__URL=$URL/write", "REMOTE_WRITE__SIGV4_REGION=eu-west-1", "COLLECTORS__PROFILE=availability")
	var dates []time.Time
	w.handle("/write", func(_ http.ResponseWriter, r *http.Request) {
		date, err := http.ParseTime(r.Header.Get("Date"))
		if err != nil {
			t.Error(err)
		}
		dates = append(dates, date)
		checkSignature(t, r)
	})
	started := time.Now()
	w.run(0, "demo --shape tiny --for 30m --state s --send")
	w.run(0, "demo --shape tiny --for 10m --state s --send")

	w.mu.Lock()
	defer w.mu.Unlock()
	first := slices.MinFunc(dates, time.Time.Compare)
	last := slices.MaxFunc(dates, time.Time.Compare)
	if started.Sub(first).Round(time.Minute) != 30*time.Minute || last.Sub(first).Round(time.Minute) != 39*time.Minute {
		t.Errorf("started at %v, and dated requests from %v to %v", started, first, last)
	}
}

// checkSignature does what AWS does: it signs the headers that the request lists, at a time that must be the real one.
func checkSignature(t *testing.T, r *http.Request) {
	signedAt, err := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
	if err != nil || time.Since(signedAt).Abs() > time.Minute {
		t.Errorf("signed at %v: %v", signedAt, err)
	}
	got := r.Header.Get("Authorization")
	_, names, _ := strings.Cut(got, "SignedHeaders=")
	names, _, _ = strings.Cut(names, ",")
	again := r.Clone(r.Context())
	for name := range again.Header {
		if name == "Content-Length" || !slices.Contains(strings.Split(names, ";"), strings.ToLower(name)) {
			again.Header.Del(name)
		}
	}
	body, _ := io.ReadAll(r.Body)
	digest := sha256.Sum256(body)
	identity := aws.Credentials{AccessKeyID: os.Getenv("AWS_ACCESS_KEY_ID"), SecretAccessKey: os.Getenv("AWS_SECRET_ACCESS_KEY")}
	err = v4.NewSigner().SignHTTP(r.Context(), identity, again, hex.EncodeToString(digest[:]), "aps", "eu-west-1", signedAt)
	if want := again.Header.Get("Authorization"); err != nil || got != want {
		t.Errorf("got the signature %q, want %q: %v", got, want, err)
	}
}

func TestDemoGoesOnThroughFailedTicks(t *testing.T) {
	w := newWorld(t)
	w.set("REMOTE_WRITE__URL=$URL/write", "COLLECTORS__PROFILE=availability")
	backAt := time.Now().Add(-3*time.Minute - 10*time.Second) // between the second tick and the third
	w.handle("/write", func(rw http.ResponseWriter, r *http.Request) {
		date, _ := http.ParseTime(r.Header.Get("Date"))
		if date.Before(backAt) {
			http.Error(rw, "Down", http.StatusServiceUnavailable)
		}
	})
	stdout, stderr := w.run(exit.CodeFailed, "demo --shape tiny --for 5m --state s --metrics demo.prom --send")
	wantText(t, stderr, "2 of 5 ticks failed", "HTTP 503: Down")
	if strings.Count(stdout, "failed: remote write") != 2 {
		t.Errorf("want two failed rows:\n%s", stdout)
	}
	saved, _ := os.ReadFile("demo.prom")
	wantText(t, string(saved), "meraki_device_up{")
	stdout, _ = w.run(0, "status --state s")
	wantText(t, stdout, "Outbox empty")
}
