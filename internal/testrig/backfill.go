package testrig

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Feed is the command line, writing the fixture organization to a receiver.
type Feed struct {
	t           T
	binary, dir string
	env         []string
}

// Feed prepares a collector with a state of its own. binary is from Build, and settings
// are NAME=value without the prefix. Nothing of the user's environment or .env reaches it.
func (r *Receiver) Feed(binary string, settings ...string) *Feed {
	f := &Feed{t: r.t, binary: binary, dir: r.t.TempDir()}
	for _, setting := range append([]string{"REMOTE_WRITE__URL=" + r.WriteURL}, settings...) {
		f.env = append(f.env, "MERAKI_EXPORTER_"+setting)
	}
	return f
}

func (f *Feed) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, f.binary, append(args, "--state", "state")...)
	cmd.Dir, cmd.Env = f.dir, slices.Clone(f.env)
	dieWithParent(cmd)
	return cmd
}

// Backfill writes history that ends now.
func (f *Feed) Backfill(ctx context.Context, shape string, length time.Duration) {
	f.t.Helper()
	if out, err := f.command(ctx, "demo", "--shape", shape, "--for", length.String()).CombinedOutput(); err != nil && ctx.Err() == nil {
		f.t.Fatalf("demo: %v\n%s", err, out)
	}
}

// Continue ticks in real time from where Backfill ended, until ctx is cancelled.
func (f *Feed) Continue(ctx context.Context, shape string) {
	f.t.Helper()
	cmd := f.command(ctx, "run")
	cmd.Env, cmd.Stderr = append(cmd.Env, "MERAKI_EXPORTER_FIXTURE="+shape), os.Stderr
	if err := cmd.Run(); err != nil && ctx.Err() == nil {
		f.t.Fatalf("run: %v", err)
	}
}

// RuleFiles returns the alert rules that ship in infra/alerts.
func RuleFiles(t T) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(Root(t), "infra", "alerts", "*.yaml"))
	check(t, err)
	return files
}

// Replace restarts the receiver as another build of the same program.
func (r *Receiver) Replace(binary string) {
	r.t.Helper()
	binary, err := exec.LookPath(binary)
	check(r.t, err)
	r.Stop()
	r.argv[0], err = filepath.Abs(binary)
	check(r.t, err)
	r.Start()
}

// LoadRules restarts a Prometheus with RuleFiles. Backfill first: the rules would
// take history that is still arriving for a collector that has gone silent.
func (r *Receiver) LoadRules() {
	r.t.Helper()
	config, err := json.Marshal(map[string][]string{"rule_files": RuleFiles(r.t)}) // JSON is YAML
	check(r.t, err)
	path := filepath.Join(r.dir, "prometheus.yaml")
	check(r.t, os.WriteFile(path, config, 0o600))

	const flag = "--config.file="
	r.Stop()
	r.argv = append(slices.DeleteFunc(r.argv, func(arg string) bool { return strings.HasPrefix(arg, flag) }), flag+path)
	r.Start()
}
