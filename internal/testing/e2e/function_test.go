package e2e_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"meraki-collector/internal/fixture"
	"meraki-collector/internal/testing/testrig"
)

// devicesChange runs every group, with the default settings.
func (s *suite) devicesChange(t *testing.T) {
	w := s.newWorld(t, "tiny", testrig.StartPrometheus)
	fn := w.function(w.settings())
	summary := w.settle(fn, 0)
	w.wantTruth()
	w.wantStatus(time.Now(), "online")
	w.want(time.Now(), `count({job="meraki_dashboard"})`, "", map[string]float64{"": float64(summary.Series)})

	w.meraki.setStatus(accessPoint, "offline")
	restart(fn)
	w.settle(fn, 2*time.Minute)
	w.wantTruth()
	w.wantStatus(time.Now(), "offline")

	const removed = "QFMS-0000-0002"
	families := `count by (__name__) ({serial="` + removed + `"})`
	if before := w.query(time.Now(), families, "__name__"); len(before) < 10 {
		t.Fatalf("the switch has only %v to lose", before)
	}
	w.meraki.Remove(removed)
	w.settle(fn, 15*time.Minute)
	w.wantTruth()
	w.want(time.Now(), families, "__name__", nil)
}

func (s *suite) victoriaMetrics(t *testing.T) {
	w := s.newWorld(t, "small", testrig.StartVictoriaMetrics)
	fn := w.function(w.settings(quick))
	w.settle(fn, 0)
	w.meraki.setStatus(accessPoint, "offline")
	summary := w.settle(fn, 2*time.Minute)
	// It acknowledges samples before it can show them.
	eventually(t, "every live series and no other", func() bool {
		return w.query(time.Now(), `count({job="meraki_dashboard"})`, "")[""] == float64(summary.Series) &&
			w.query(time.Now(), `meraki_device_up`, "serial")[accessPoint] == 0
	})
	w.wantTruth()
	w.wantStatus(time.Now(), "offline")
}

func (s *suite) wrongSettings(t *testing.T) {
	w := s.newWorld(t, "tiny", testrig.StartPrometheus)
	w.receiver.Stop()
	for _, c := range []struct {
		settings     []string
		cause, names string
	}{
		{[]string{"MERAKI__API_KEY="}, "no Meraki API key", "MERAKI__API_KEY"},
		{[]string{"MERAKI__API_KEY=", "MERAKI__API_KEY_SECRET=/absent"}, "nothing is stored there", "MERAKI__API_KEY_SECRET"},
		{[]string{"MERAKI__ORG_ID=999"}, `organization "999" was not found`, "MERAKI__ORG_ID"},
		{[]string{"STATE__TABLE=absent"}, `"absent"`, "STATE__TABLE"},
		{[]string{"REMOTE_WRITE__URL=" + strings.Replace(w.receiver.WriteURL, "//", "//user:hunter2@", 1)}, "connection refused", "REMOTE_WRITE__URL"},
	} {
		fn := w.function(w.settings(append(c.settings, quick)...))
		reply, err := fn.Invoke(w.event(time.Minute))
		var failure struct{ ErrorMessage string }
		_ = json.Unmarshal(reply, &failure) // an empty message fails below
		line := failure.ErrorMessage
		if err == nil || !strings.Contains(line, c.cause) || !strings.Contains(line, "MERAKI_EXPORTER_"+c.names) || strings.Contains(line, "\n") {
			t.Errorf("%v: got %s; want one line with %q and %s", c.settings, reply, c.cause, c.names)
		}
		wantNoSecret(t, line+fn.Log(), fixture.APIKey, "hunter2")
		fn.Stop()
	}
}

func wantNoSecret(t *testing.T, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(text, secret) {
			t.Errorf("%s is in:\n%s", secret, text)
		}
	}
}

// fixtureNeedsNoAWS is `make invoke`: the variables of testdata/env.json over those of a stack.
func (s *suite) fixtureNeedsNoAWS(t *testing.T) {
	w := &world{suite: s, t: t, aws: s.startAWS(t, nil)}
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(testrig.Root(t), "testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	var variables struct{ Collector map[string]string }
	if err := json.Unmarshal(read("env.json"), &variables); err != nil {
		t.Fatal(err)
	}
	env := slices.Concat(testrig.AWSEnv(w.aws.URL), prefixed("MERAKI__ORG_ID=42", "MERAKI__API_KEY_SECRET="+parameterName, "STATE__TABLE=table"))
	for name, value := range variables.Collector {
		env = append(env, name+"="+value)
	}
	fn := w.function(env)
	for _, event := range []string{"events/schedule.json", "events/now.json"} {
		summary, err := invoke(fn, string(read(event)))
		if err != nil || len(summary.Failed) > 0 || summary.Series == 0 || !slices.Contains(summary.Groups, "device_availability") {
			t.Errorf("%s: %+v, %v", event, summary, err)
		}
	}
	if actions := w.aws.actions(); len(actions) > 0 {
		t.Errorf("it called %v", actions)
	}
}

func (s *suite) keyRotation(t *testing.T, reference string) {
	w := s.newWorld(t, "tiny", testrig.StartPrometheus)
	w.aws.store(reference, fixture.APIKey)
	fn := w.function(w.settings(quick, "MERAKI__API_KEY=", "MERAKI__API_KEY_SECRET="+reference))
	w.settle(fn, 0)
	w.settle(fn, 2*time.Minute)
	if reads := w.aws.count(func(c awsCall) bool { return !strings.HasPrefix(c.action, "dynamodb:") }); reads != 1 {
		t.Errorf("a key that works was read %d times", reads)
	}
	process := fn.PID()

	w.meraki.revoke(fixture.APIKey)
	reply, err := fn.Invoke(w.event(2 * time.Minute))
	if err == nil || !strings.Contains(err.Error(), "the API key was rejected") {
		t.Errorf("with a revoked key: %s", reply)
	}
	w.want(time.Now(), "up", "instance", map[string]float64{fixture.OrgID: 0})

	w.aws.store(reference, otherKey)
	w.meraki.setStatus(accessPoint, "offline")
	w.settle(fn, 2*time.Minute)
	w.wantTruth()
	if fn.PID() != process {
		t.Error("it took a new process to read the new key")
	}
	wantNoSecret(t, string(reply)+fn.Log(), fixture.APIKey, otherKey)
}
