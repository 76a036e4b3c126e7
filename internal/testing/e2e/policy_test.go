package e2e_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"meraki-collector/internal/fixture"
	"meraki-collector/internal/testing/testrig"
)

// policy runs the function as the template sets it up, and compares its calls
// with its role.
func (s *suite) policy(t *testing.T) {
	const managed = "https://aps-workspaces.us-east-1.amazonaws.com/workspaces/ws-1234/api/v1/remote_write"
	sets := []testrig.Parameters{
		{"ApiKeySecret": parameterName},
		{"ApiKeySecret": secretARN, "RemoteWriteSecret": "/meraki/token", "EgressGroup": "office"},
		{"ApiKeySecret": secretARN, "RemoteWriteUrl": managed},
	}
	for _, p := range sets {
		p["OrgId"] = fixture.OrgID
		if p["RemoteWriteUrl"] == "" {
			p["RemoteWriteUrl"] = "http://127.0.0.1/api/v1/write"
		}
	}
	stacks := testrig.Transform(t, "template.yaml", sets...)

	for i, name := range []string{"alone", "in a fleet", "managed Prometheus"} {
		stack := stacks[i]
		s.allowed = append(s.allowed, stack.Actions(t)...)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := s.newWorld(t, "tiny", testrig.StartPrometheus)
			w.aws.store(sets[i]["ApiKeySecret"], fixture.APIKey)
			w.aws.store("/meraki/token", "token")
			// The world's settings come last, so every address is on loopback.
			settings := []string{quick, "MERAKI__API_KEY="}
			if sets[i]["RemoteWriteUrl"] == managed {
				settings = append(settings, "REMOTE_WRITE__URL="+w.aws.URL+"/api/v1/write", "REMOTE_WRITE__SIGV4_REGION="+testrig.Region)
			}
			fn := w.function(append(stack.Environment(t), w.settings(settings...)...))
			w.settle(fn, 0)
			restart(fn)
			w.settle(fn, 2*time.Minute)
			w.wantTruth()

			// The secret stores call KMS on the function's behalf.
			want := slices.DeleteFunc(stack.Actions(t), func(action string) bool { return action == "kms:Decrypt" })
			if got := w.aws.actions(); !slices.Equal(got, want) {
				t.Errorf("the function called\n%v, and its role allows\n%v", got, want)
			}
			policy := stack.Policy(t)
			for _, call := range w.aws.seen() {
				if !slices.ContainsFunc(policy, call.allowedBy) {
					t.Errorf("no statement allows %v", call)
				}
			}
		})
	}
}

// wantEveryActionAllowed holds the calls of all the cases to the roles, once they have finished.
func (s *suite) wantEveryActionAllowed(t *testing.T) {
	if len(s.allowed) == 0 { // the policy case was left out by -run, or has said why it could not run
		return
	}
	for _, action := range distinct(s.actions) {
		if !slices.Contains(s.allowed, action) {
			t.Errorf("a case called %s, which no role allows", action)
		}
	}
}

// allowedBy judges the action and the condition on partition keys.
func (c awsCall) allowedBy(statement testrig.Statement) bool {
	for operator, condition := range statement.Condition {
		outside := func(key string) bool {
			return !slices.ContainsFunc(condition["dynamodb:LeadingKeys"], func(pattern string) bool {
				prefix, open := strings.CutSuffix(pattern, "*")
				return key == pattern || open && strings.HasSuffix(operator, "StringLike") && strings.HasPrefix(key, prefix)
			})
		}
		if len(c.keys) == 0 || slices.ContainsFunc(c.keys, outside) {
			return false
		}
	}
	return statement.Effect == "Allow" && slices.Contains(statement.Action, c.action)
}
