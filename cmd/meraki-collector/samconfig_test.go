package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"meraki-collector/internal/cli/exit"
	"meraki-collector/internal/cli/preflight"
	"meraki-collector/internal/cli/sizing"
)

func TestSamconfigForOneOrganization(t *testing.T) {
	w := newWorld(t)
	w.set("REMOTE_WRITE__URL=$URL/write", "NETWORK_FILTER__INCLUDE_NAMES=Head office*")
	var plan sizing.Report
	w.runJSON(0, "plan", &plan)
	stdout, stderr := w.run(0, "samconfig --parameter ReserveConcurrency=false")
	wantText(t, stdout, "[default.deploy.parameters]", "stack_name = 'meraki-collector-123456'", "region = 'us-east-1'", `'OrgId="123456"'`,
		`'ApiKeySecret="/meraki/api-key"'`, `'OtlpEndpoint=""'`, `INCLUDE_NAMES=Head office*"'`, `'ReserveConcurrency="false"'`,
		fmt.Sprintf(`'MemorySize="%d"'`, plan.Lambda.MemoryMB))
	wantText(t, stderr, "MERAKI_EXPORTER_MERAKI__API_KEY", "aws ssm put-parameter --type SecureString --name /meraki/api-key")
	if strings.Contains(stdout, "SubnetIds") {
		t.Error("an upgrade would take the function out of its VPC")
	}

	w.set("EGRESS__GROUP=nat-1")
	stdout, _ = w.run(0, "samconfig --stack-name sam-app")
	wantText(t, stdout, "[fleet.deploy.parameters]", "stack_name = 'sam-app'", `'EgressGroup="nat-1"'`)
}

func TestSamconfigRefusesWhatCannotBeDeployed(t *testing.T) {
	for setting, words := range map[string]string{
		"REMOTE_WRITE__URL=https://me:hunter2@example.com/w":         "REMOTE_WRITE__URL cannot be deployed: it holds a credential",
		"REMOTE_WRITE__URL=https://example.com/w?db=a&p=hunter2":     "REMOTE_WRITE__URL cannot be deployed: it holds a credential",
		"OTLP__ENDPOINT=https://example.com/?api-key=hunter2":        "OTLP__HEADERS",
		"API__REQUESTS_PROXY=http://me:hunter2@127.0.0.1:1":          "REQUESTS_PROXY cannot",
		"REMOTE_WRITE__USERNAME=hunter2":                             "it is a token",
		"API__CERTIFICATE_PATH=/etc/ca.pem":                          "a file on this machine",
		"REMOTE_WRITE__JOB=a;b":                                      "semicolon",
		`REMOTE_WRITE__JOB=a\`:                                       "backslash",
		"FIXTURE=tiny":                                               "invented",
		"NETWORK_FILTER__EXCLUDE_IDS=" + strings.Repeat("N_1,", 700): "a stack holds 2500",
		"REMOTE_WRITE__BEARER_TOKEN_SECRET=arn:aws:secretsmanager:us-east-1:123456789012:secret:token": "six-character suffix",
	} {
		t.Run(words, func(t *testing.T) {
			w := newWorld(t)
			w.set("REMOTE_WRITE__URL=$URL/write", setting)
			stdout, stderr := w.run(exit.CodeUsage, "samconfig")
			wantText(t, stderr, words)
			if stdout != "" || strings.Contains(stderr, "hunter2") {
				t.Errorf("it printed %q and %q", stdout, stderr)
			}
		})
	}
}

func TestAllOrganizations(t *testing.T) {
	w := newWorld(t)
	w.set("REMOTE_WRITE__URL=$URL/write", "MERAKI__ORG_ID=999")
	const listed = `{"id":"123456","name":"Shops\n[x]","api":{"enabled":true}},{"id":"7","name":"Old","api":{"enabled":false}}`
	w.answer("/api/v1/organizations", http.StatusOK, "["+listed+"]")
	stdout, stderr := w.run(0, "samconfig --all")
	wantText(t, stdout, "[org-123456.deploy.parameters]", `Shops\u000a[x]`, `'OrgId="123456"'`)
	wantText(t, stderr, "Left out: 7 (Old): its API access is off")
	stdout, _ = w.run(0, "check --all")
	wantText(t, stdout, "skipped 7 Old: its API access is off", "ok 123456 Shops", "ok fleet 1 of 2 organizations, with 19 devices", "a month")

	w.answer("/api/v1/organizations", http.StatusOK, "["+listed+`,{"id":"8","name":"Locked"}]`)
	w.answer("/api/v1/organizations/8", http.StatusForbidden, "")
	stdout, _ = w.run(exit.CodeIncomplete, "samconfig --all")
	if strings.Count(stdout, ".deploy.parameters]") != 1 {
		t.Errorf("not the one that works:\n%s", stdout)
	}
	_, stderr = w.run(exit.CodeFailed, "check --all")
	wantText(t, stderr, "check failed: organization 8")
	stdout, _ = w.run(exit.CodeIncomplete, "plan --all")
	wantText(t, stdout, "was refused", "Fleet 1 of 3 organizations", "Monthly cost $")
	var plan struct {
		Organizations []preflight.Member `json:"organizations"`
		Total         sizing.Fleet       `json:"total"`
	}
	w.runJSON(exit.CodeIncomplete, "plan --all", &plan)
	if len(plan.Organizations) != 3 || plan.Total.Devices != 19 {
		t.Errorf("%+v", plan)
	}

	w.set("REMOTE_WRITE__INSTANCE=one")
	w.fails(exit.CodeUsage, "samconfig --all", "INSTANCE")
}
