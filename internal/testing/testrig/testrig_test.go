package testrig

import (
	"os"
	"strings"
	"testing"
	"time"
)

type verdict struct {
	*testing.T
	skipped, failed bool
}

func (v *verdict) Skipf(string, ...any)  { v.skipped = true }
func (v *verdict) Fatalf(string, ...any) { v.failed = true }

func TestMissingToolIsSkippedExceptInCI(t *testing.T) {
	for ci, wantFail := range map[string]bool{"": false, "true": true} {
		t.Setenv("CI", ci)
		v := &verdict{T: t}
		Tool(v, "bin/made-up-for-this-test")
		if v.failed != wantFail || v.skipped == wantFail {
			t.Errorf("CI=%q: failed %v, skipped %v", ci, v.failed, v.skipped)
		}
	}
}

func TestRunCleansUpAfterAFailure(t *testing.T) {
	var dir string
	err := Run(func(rig T) {
		dir = rig.TempDir()
		rig.Fatalf("gave up")
		t.Error("Fatalf returned")
	})
	if _, statErr := os.Stat(dir); err == nil || err.Error() != "gave up" || statErr == nil {
		t.Errorf("Run returned %v; its folder: %v", err, statErr)
	}
}

func TestReceiversAnswerQueries(t *testing.T) {
	for name, start := range map[string]func(T, ...string) *Receiver{"Prometheus": StartPrometheus, "VictoriaMetrics": StartVictoriaMetrics} {
		t.Run(name, func(t *testing.T) {
			r := start(t)
			at := time.Now().Add(-time.Hour).Truncate(time.Second)
			got, err := r.Query("vector(time())", at)
			if err != nil || len(got) != 1 || int64(got[0].Value) != at.Unix() {
				t.Errorf("got %v, %v; want %d", got, err, at.Unix())
			}
			if _, err := r.Query("sum(", at); err == nil {
				t.Error("broken PromQL gave no error")
			}
			r.Stop()
			r.Start()
			if _, err := r.Query("up", time.Time{}); err != nil {
				t.Errorf("after a restart: %v", err)
			}
		})
	}
}

func TestLambda(t *testing.T) {
	t.Setenv("INHERITED", "leaked")
	fn := StartLambda(t, Build(t, "./internal/testing/testrig/testdata/echo"), "GIVEN=given", "AWS_LAMBDA_FUNCTION_TIMEOUT=3")
	expect := func(want string) {
		t.Helper()
		if got, err := fn.Invoke("{}"); err != nil || string(got) != want {
			t.Fatalf("got %s, %v; want %s\n%s", got, err, want, fn.Log())
		}
	}
	expect(`{"calls":1,"env":"given"}`)
	expect(`{"calls":2,"env":"given"}`)
	if fn.PID() == 0 {
		t.Error("no process id")
	}
	fn.Stop()
	fn.Start()
	expect(`{"calls":1,"env":"given"}`)
	for do, want := range map[string]string{"fail": "asked to fail", "hang": "timed out"} {
		if _, err := fn.Invoke(`{"do":"` + do + `"}`); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", do, err, want)
		}
	}
}
