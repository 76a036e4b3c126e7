// Package e2e_test runs the real binaries against AWS's Lambda emulator,
// dynalite, real receivers and the fixture organization, all on loopback.
package e2e_test

import (
	"flag"
	"os"
	"sync"
	"testing"

	"meraki-collector/internal/testing/testrig"
)

func TestMain(m *testing.M) {
	// The cases mostly wait, for the rate limit or a lease, so more can run than there are processors.
	if err := flag.Set("test.parallel", "10"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// A suite is what the cases share.
type suite struct {
	bootstrap, cli string

	mu      sync.Mutex
	actions []string // that any case asked of AWS
	allowed []string // by the role of any stack in the policy case
}

func TestEndToEnd(t *testing.T) {
	t.Parallel()
	s := &suite{bootstrap: testrig.Build(t, "./functions/collector"), cli: testrig.Build(t, "./cmd/meraki-collector")}
	t.Run("cases", func(t *testing.T) {
		for name, run := range map[string]func(*testing.T){
			"devices change":         s.devicesChange,
			"VictoriaMetrics":        s.victoriaMetrics,
			"OTLP alone":             s.otlpAlone,
			"events":                 s.eventsFromLambda,
			"wrong settings":         s.wrongSettings,
			"fixture needs no AWS":   s.fixtureNeedsNoAWS,
			"killed while polling":   s.killedWhilePolling,
			"killed before delivery": func(t *testing.T) { s.killedWhileSending(t, false) },
			"killed after delivery":  func(t *testing.T) { s.killedWhileSending(t, true) },
			"overlap":                s.overlap,
			"receiver outage":        s.receiverOutage,
			"key in SSM":             func(t *testing.T) { s.keyRotation(t, parameterName) },
			"key in Secrets Manager": func(t *testing.T) { s.keyRotation(t, secretARN) },
			"SIGTERM":                s.sigterm,
			"policy":                 s.policy,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				run(t)
			})
		}
	})
	s.wantEveryActionAllowed(t)
}
