package testrig

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Build compiles a main package, such as "./functions/collector", and returns the binary.
func Build(t T, pkg string) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), filepath.Base(pkg))
	goCommand(t, "build", "-tags", "lambda.norpc", "-o", binary, pkg)
	// go test reuses a result until something that the test itself read has changed, so read the program's folders.
	ownFolders := goCommand(t, "list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", pkg)
	for dir := range strings.Lines(ownFolders) {
		_, err := os.ReadDir(strings.TrimSpace(dir))
		check(t, err)
	}
	return binary
}

func goCommand(t T, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Dir = Root(t)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}

// Lambda is one execution environment under AWS's Runtime Interface Emulator.
// Two invocations can overlap only in two of them.
type Lambda struct {
	*Server

	invoking sync.Mutex // a second request during an invocation crashes the emulator
}

// StartLambda serves the binary with the template's timeout and memory, and with
// env, whose last value for a name wins. Unless env includes AWSEnv, AWS calls
// go to the emulator's own port and fail there.
func StartLambda(t T, bootstrap string, env ...string) *Lambda {
	t.Helper()
	bootstrap, err := filepath.Abs(bootstrap)
	check(t, err)
	addrs := freeAddrs(t, 2)
	env = slices.Concat(AWSEnv("http://"+addrs[0]), []string{"AWS_LAMBDA_FUNCTION_TIMEOUT=120", "AWS_LAMBDA_FUNCTION_MEMORY_SIZE=256"}, env)

	// The emulator does not tell which process runs the function, so a wrapper does.
	wrapper := filepath.Join(t.TempDir(), "bootstrap")
	check(t, os.Symlink(bootstrap, wrapper+".real"))
	check(t, os.WriteFile(wrapper, []byte("#!/bin/sh\necho $$ > pid\nexec \"$0.real\"\n"), 0o700))

	l := &Lambda{Server: serve(t, addrs[0], "/", env, Tool(t, "bin/aws-lambda-rie"),
		"--runtime-interface-emulator-address", addrs[0], "--runtime-api-address", addrs[1], wrapper)}
	t.Cleanup(l.Stop)
	return l
}

// Invoke sends the event and returns the function's reply. A failed or timed-out
// invocation is an error, although the emulator answers both with 200.
func (l *Lambda) Invoke(event string) ([]byte, error) {
	l.invoking.Lock()
	defer l.invoking.Unlock()
	resp, err := http.Post(l.URL+"/2015-03-31/functions/function/invocations", "application/json", strings.NewReader(event))
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, err
	}
	var failure struct{ ErrorType, ErrorMessage string }
	_ = json.Unmarshal(body, &failure) // a reply need not be an object
	failed := failure.ErrorType != "" || failure.ErrorMessage != ""
	if failed || resp.StatusCode != http.StatusOK || !json.Valid(body) {
		return body, fmt.Errorf("invocation failed: %s", body)
	}
	return body, nil
}

// PID returns the function's process id, or 0 before the first invocation.
func (l *Lambda) PID() int {
	data, _ := os.ReadFile(filepath.Join(l.dir, "pid"))
	pid, _ := strconv.Atoi(strings.TrimSpace(string(data)))
	return pid
}

// Stop kills the function, even in mid-invocation, and the emulator. Start then
// gives a cold environment.
func (l *Lambda) Stop() {
	if pid := l.PID(); pid > 0 {
		if function, err := os.FindProcess(pid); err == nil {
			_ = function.Kill() // it may have exited by itself
		}
		_ = os.Remove(filepath.Join(l.dir, "pid"))
	}
	l.Server.Stop()
}
