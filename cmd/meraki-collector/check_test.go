package main

import (
	"bytes"
	"net/http"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"
	"google.golang.org/protobuf/encoding/protowire"

	"meraki-collector/internal/cli/exit"
	"meraki-collector/internal/cli/preflight"
)

func TestCheckPassesWithAFewCallsAndOneSample(t *testing.T) {
	w := newWorld(t)
	w.set("REMOTE_WRITE__URL=$URL/write")
	stdout, _ := w.run(0, "check")
	wantText(t, stdout, "ok settings", "ok key", "ok organization 123456 (Fixture & Co): 3 networks, 19 devices", "ok filter", "ok plan", "ok receiver", "Ready")
	calls, writes := w.seen()
	if calls > 5 || len(writes) != 1 {
		t.Fatalf("%d calls and %d writes", calls, len(writes))
	}
	message, err := snappy.Decode(nil, writes[0])
	if _, _, first := protowire.ConsumeField(message); err != nil || first != len(message) || !bytes.Contains(message, []byte(preflight.TestSeries)) {
		t.Errorf("the write is not that one series: %q (%v)", message, err)
	}
}

func TestCheckSaysWhatToChange(t *testing.T) {
	setting := func(settings ...string) func(*world) { return func(w *world) { w.set(settings...) } }
	answer := func(path string, status int, body string) func(*world) {
		return func(w *world) { w.answer(path, status, body) }
	}
	const organizations, rate = "/api/v1/organizations", "API__RATE_LIMIT_REQUESTS_PER_SECOND=1"
	for name, c := range map[string]struct {
		arrange func(*world)
		code    int
		step    string
		outcome preflight.Outcome
		words   string
	}{
		"misspelt setting": {setting("MERAKI__ORGID=1"), exit.CodeUsage, "settings", preflight.Failed, "did you mean MERAKI_EXPORTER_MERAKI__ORG_ID"},
		"idle setting":     {setting("SERVER__PORT=9099"), 0, "settings", preflight.Warning, "has no effect"},
		"no key":           {setting("MERAKI__API_KEY="), exit.CodeUsage, "key", preflight.Failed, "MERAKI_EXPORTER_MERAKI__API_KEY"},
		"no key, receiver": {setting("MERAKI__API_KEY="), exit.CodeUsage, "receiver", preflight.OK, "one sample"},
		"no key, plan":     {setting("MERAKI__API_KEY="), exit.CodeUsage, "plan", preflight.Skipped, "needs the key"},
		"wrong key":        {answer(organizations, http.StatusUnauthorized, ""), exit.CodeFailed, "key", preflight.Failed, "check MERAKI_EXPORTER_MERAKI__API_KEY"},
		"wrong root":       {answer(organizations, http.StatusOK, "<html>"), exit.CodeFailed, "key", preflight.Failed, "API_BASE_URL"},
		"no organization":  {answer(organizations, http.StatusOK, "[]"), exit.CodeFailed, "organization", preflight.Failed, "sees no organization"},
		"several": {
			answer(organizations, http.StatusOK, `[{"id":"1","name":"A"},{"id":"2","name":"B\u001b"}]`), exit.CodeFailed,
			"organization", preflight.Failed, `1 (A), 2 (B\x1b)`,
		},
		"wrong id":      {setting("MERAKI__ORG_ID=999"), exit.CodeFailed, "organization", preflight.Failed, "ORG_ID to one of: 123456 (Fixture & Co)"},
		"API off":       {answer(orgPath, http.StatusNotFound, ""), exit.CodeFailed, "organization", preflight.Failed, "API access"},
		"empty filter":  {setting("NETWORK_FILTER__INCLUDE_TAGS=west"), exit.CodeFailed, "filter", preflight.Failed, "NETWORK_FILTER__"},
		"idle entry":    {setting("NETWORK_FILTER__INCLUDE_TAGS=north,west"), 0, "filter", preflight.Warning, `2 of 3 networks, with 10 devices, but no network matches "west" in`},
		"over budget":   {setting(rate, "API__RATE_LIMIT_SHARED_FRACTION=0.1"), exit.CodeIncomplete, "plan", preflight.Failed, "COLLECTORS__PROFILE"},
		"on purpose":    {setting(rate, "API__RATE_LIMIT_SHARED_FRACTION=0.1", "COLLECTORS__PROFILE=full"), 0, "plan", preflight.Warning, "deferred"},
		"cancelled out": {setting("COLLECTORS__COLLECT_INSIGHT=true", "COLLECTORS__PROFILE=standard"), 0, "settings", preflight.Warning, "not in the standard profile"},
		"another's allow list": {
			func(w *world) {
				w.set("MERAKI__ORG_ID=123456")
				w.answer(organizations, http.StatusForbidden, `{"errors":["Your client IP address is not within an approved subnet"]}`)
			}, 0, "organization", preflight.OK, "19 devices",
		},
		"its own allow list": {
			func(w *world) {
				w.set("MERAKI__ORG_ID=123456")
				w.answer(organizations, http.StatusForbidden, "")
				w.answer(orgPath, http.StatusForbidden, "")
			}, exit.CodeFailed, "key", preflight.Failed, "allowed source addresses",
		},
		"room to reserve": {func(w *world) { w.quota(101) }, 0, "aws", preflight.OK, "room for 1"},
		"a new account":   {func(w *world) { w.quota(100) }, 0, "aws", preflight.Warning, "ReserveConcurrency=false"},
		"quota denied":    {answer("/2016-08-19/account-settings", http.StatusForbidden, ""), 0, "aws", preflight.Skipped, "lambda:GetAccountSettings"},
		"no receiver":     {setting("REMOTE_WRITE__URL="), exit.CodeUsage, "receiver", preflight.Failed, "REMOTE_WRITE__URL"},
		"credentials":     {answer("/write", http.StatusUnauthorized, ""), exit.CodeFailed, "receiver", preflight.Failed, "credentials"},
		"refused":         {answer("/write", http.StatusBadRequest, "too old"), exit.CodeFailed, "receiver", preflight.Failed, "too old"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.set("REMOTE_WRITE__URL=$URL/write")
			c.arrange(w)
			var report struct {
				OK     bool               `json:"ok"`
				Checks []preflight.Result `json:"checks"`
			}
			w.runJSON(c.code, "check", &report)
			var got preflight.Result
			for _, r := range report.Checks {
				if r.Step == c.step {
					got = r
				}
			}
			wantText(t, got.Detail, c.words)
			if got.Outcome != c.outcome || report.OK != (c.code == 0) {
				t.Errorf("%+v", report)
			}
		})
	}
}

func TestCheckGivesEachNoticeALine(t *testing.T) {
	w := newWorld(t)
	w.set("SERVER__PORT=9099", "SERVER__HOST=x", "WEBHOOKS__ENABLED=true")
	stdout, _ := w.run(0, "check --scraped")
	if strings.Count(stdout, "warning  settings") != 3 || strings.Count(stdout, "has no effect") != 3 {
		t.Errorf("not a line each:\n%s", stdout)
	}
}
