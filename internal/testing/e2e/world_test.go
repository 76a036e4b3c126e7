package e2e_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/common/model"

	"meraki-collector/internal/fixture"
	"meraki-collector/internal/testing/testrig"
	"meraki-collector/internal/tick"
)

const (
	// Priority 1 alone makes a tick a handful of requests.
	quick = "COLLECTORS__PROFILE=availability"

	accessPoint = "QFMR-0000-0001" // online in every shape
	otherKey    = "another-key-that-opens-nothing-real-0000"
)

// A world is all that one organization's function talks to.
type world struct {
	*suite
	t        *testing.T
	meraki   *fakeMeraki
	receiver *testrig.Receiver
	aws      *fakeAWS
	table    string

	scheduled time.Time
}

func (s *suite) newWorld(t *testing.T, shape string, receiver func(testrig.T, ...string) *testrig.Receiver) *world {
	db := testrig.StartDynamoDB(t)
	w := &world{suite: s, t: t, meraki: startMeraki(t, shape), receiver: receiver(t), table: db.Table, scheduled: time.Now().Truncate(time.Minute)}
	w.aws = s.startAWS(t, map[string]string{"dynamodb": db.URL, "aps": w.receiver.URL})
	return w
}

func prefixed(settings ...string) (env []string) {
	for _, setting := range settings {
		env = append(env, "MERAKI_EXPORTER_"+setting)
	}
	return env
}

// settings returns variables that point a collector at this world, and then the given settings.
func (w *world) settings(settings ...string) []string {
	return slices.Concat(testrig.AWSEnv(w.aws.URL), prefixed(
		"MERAKI__API_KEY="+fixture.APIKey, "MERAKI__ORG_ID="+fixture.OrgID,
		"MERAKI__API_BASE_URL="+w.meraki.url, "MERAKI__ALLOW_CUSTOM_API_BASE_URL=true",
		"REMOTE_WRITE__URL="+w.receiver.WriteURL, "STATE__TABLE="+w.table,
	), prefixed(settings...))
}

func (w *world) function(env []string) *testrig.Lambda {
	fn := testrig.StartLambda(w.t, w.bootstrap, env...)
	w.t.Cleanup(func() {
		if w.t.Failed() {
			w.t.Logf("the function's log:\n%s", fn.Log())
		}
	})
	return fn
}

// event is scheduled this long after the one before. Work falls due by these times, not by the clock.
func (w *world) event(after time.Duration) string {
	w.scheduled = w.scheduled.Add(after)
	return fmt.Sprintf(`{"time":%q}`, w.scheduled.Format(time.RFC3339))
}

func invoke(fn *testrig.Lambda, event string) (summary tick.Summary, err error) {
	reply, err := fn.Invoke(event)
	if err == nil {
		err = json.Unmarshal(reply, &summary)
	}
	return summary, err
}

// settle ticks until nothing is left to poll or to send, which on a busy machine can take more than once.
func (w *world) settle(fn *testrig.Lambda, after time.Duration) (summary tick.Summary) {
	w.t.Helper()
	eventually(w.t, "a tick that leaves no work", func() bool {
		var err error
		summary, err = invoke(fn, w.event(after))
		if err != nil || len(summary.Failed) > 0 {
			w.t.Fatalf("tick: %v; failed groups: %v", err, summary.Failed)
		}
		after = time.Second
		return summary.Skipped == "" && summary.Backlog == 0 && summary.OutboxAgeSeconds == 0
	})
	return summary
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for limit := time.Now().Add(3 * time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func restart(fn *testrig.Lambda) {
	fn.Stop()
	fn.Start()
}

// query evaluates PromQL at a time, and returns the values by one label.
func (w *world) query(at time.Time, expr string, by model.LabelName) map[string]float64 {
	w.t.Helper()
	vector, err := w.receiver.Query(expr, at)
	if err != nil {
		w.t.Fatal(err)
	}
	values := map[string]float64{}
	for _, sample := range vector {
		values[string(sample.Metric[by])] = float64(sample.Value)
	}
	if len(values) != len(vector) {
		w.t.Errorf("%s has several series for one %s:\n%v", expr, by, vector)
	}
	return values
}

func (w *world) want(at time.Time, expr string, by model.LabelName, want map[string]float64) {
	w.t.Helper()
	if got := w.query(at, expr, by); !maps.Equal(got, want) {
		w.t.Errorf("%s by %s:\n got %v\nwant %v", expr, by, got, want)
	}
}

// wantStatus checks that the access point has exactly one status series.
func (w *world) wantStatus(at time.Time, status string) {
	w.t.Helper()
	w.want(at, `meraki_device_status_info{serial="`+accessPoint+`"}`, "status", map[string]float64{status: 1})
}

// wantTruth checks that the receiver shows the organization as it now is, and that no counter ever went back.
func (w *world) wantTruth() {
	w.t.Helper()
	up := map[string]float64{}
	one := map[string]float64{}
	for _, d := range w.meraki.Devices() {
		up[d.Serial] = 0
		one[d.Serial] = 1
		if d.Status == "online" {
			up[d.Serial] = 1
		}
	}
	now := time.Now()
	w.want(now, `meraki_device_up{job="meraki_dashboard",instance="`+fixture.OrgID+`"}`, "serial", up)
	w.want(now, `meraki_device_status_info`, "serial", one)
	w.want(now, `up`, "instance", map[string]float64{fixture.OrgID: 1})
	w.want(now, `resets(meraki_exporter_ticks_total[1h])`, "instance", map[string]float64{fixture.OrgID: 0})
	// The fixture has rows about no device on purpose.
	w.want(now, `{__name__=~"meraki_exporter_.*dropped.*",reason!~"replayed|no_owner"} > 0`, "reason", nil)
}
