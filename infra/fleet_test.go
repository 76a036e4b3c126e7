package infra_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"meraki-collector/internal/config"
	"meraki-collector/internal/testrig"
)

func TestTheExampleFleetIsAcceptedByTheTemplateAndTheFunction(t *testing.T) {
	t.Parallel()
	var sets []parameters
	for _, section := range strings.Split(read(t, "samconfig.toml"), "parameter_overrides")[1:] {
		given := parameters{}
		for _, m := range regexp.MustCompile(`'(\w+)="?(.*?)"?',`).FindAllStringSubmatch(section, -1) {
			given[m[1]] = m[2]
		}
		sets = append(sets, given)
	}
	if len(sets) != 3 {
		t.Fatalf("found %d organizations", len(sets))
	}
	for i, stack := range testrig.Transform(t, "template.yaml", sets...) {
		env := stack.Environment(t)
		for j := range env {
			env[j] = regexp.MustCompile(`<.*>`).ReplaceAllString(env[j], "generated-name")
		}
		if _, _, err := config.Load(env, "", config.Known{}); err != nil {
			t.Errorf("organization %s: %v", sets[i]["OrgId"], err)
		}
	}
}

// fakeSAM logs its command, environment and template, and fails for the environment in FAIL.
const fakeSAM = `#!/bin/sh
echo $1 $5 $7 >> calls
[ "${5:-$1}" != "$FAIL" ]
`

func TestDeployFleet(t *testing.T) {
	const built = " .aws-sam/build/template.yaml"
	everything := []string{"build", "deploy fleet infra/fleet.yaml", "deploy campus" + built, "deploy shops" + built, "deploy depots" + built}
	for name, c := range map[string]struct {
		args      []string
		fail      string
		wantCalls []string
		wantExit  int
		wantText  string
	}{
		"everything":             {wantCalls: everything},
		"the table goes first":   {args: []string{"campus", "fleet"}, wantCalls: everything[:3]},
		"one organization fails": {fail: "shops", wantCalls: everything, wantExit: 1, wantText: "ORGS='shops'"},
		"the table fails":        {fail: "fleet", wantCalls: everything[:2], wantExit: 1},
		"the build fails":        {fail: "build", wantCalls: everything[:1], wantExit: 1},
		"a misspelled name":      {args: []string{"campus", "shop"}, wantExit: 2, wantText: "[shop.deploy.parameters]"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for file, content := range map[string]string{"sam": fakeSAM, "samconfig.toml": read(t, "samconfig.toml"), "calls": ""} {
				if err := os.WriteFile(filepath.Join(dir, file), []byte(content), 0o700); err != nil {
					t.Fatal(err)
				}
			}
			cmd := exec.Command(filepath.Join(testrig.Root(t), "infra", "deploy-fleet.sh"), c.args...)
			cmd.Dir, cmd.Env = dir, []string{"PATH=" + dir + ":" + os.Getenv("PATH"), "FAIL=" + c.fail}
			out, err := cmd.CombinedOutput()
			calls := strings.FieldsFunc(read(t, filepath.Join(dir, "calls")), func(r rune) bool { return r == '\n' })
			if cmd.ProcessState.ExitCode() != c.wantExit || !slices.Equal(calls, c.wantCalls) || !strings.Contains(string(out), c.wantText) {
				t.Errorf("%v after calls %q:\n%s", err, calls, out)
			}
		})
	}
}
