// Package testrig runs the programs that stand in for AWS and for receivers, as
// `make tools` installs them under .tools. Each listens on a free loopback port
// and stops when the test ends. Nothing here is part of the product.
package testrig

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
)

// T is the part of testing.TB that the rig needs. Run supplies one outside tests.
type T interface {
	Helper()
	Cleanup(func())
	TempDir() string
	Fatalf(format string, args ...any)
	Skipf(format string, args ...any)
}

// Root returns the top of the checkout that holds the working directory.
func Root(t T) string {
	t.Helper()
	dir, err := os.Getwd()
	check(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "tools", "rie", "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatalf("run this inside a meraki-collector checkout")
	return ""
}

// Tool returns the path of something under .tools, such as "bin/promtool".
// If that is missing, the test is skipped, or fails when CI=true.
func Tool(t T, name string) string {
	t.Helper()
	path := filepath.Join(Root(t), ".tools", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		skipOrFailInCI(t, ".tools/"+name+" is not installed; run `make tools`")
	}
	return path
}

func nodePath(t T) string {
	t.Helper()
	path, err := exec.LookPath("node")
	if err != nil {
		skipOrFailInCI(t, "Node.js is not on PATH")
	}
	return path
}

// skipOrFailInCI ends a test that lacks a tool.
func skipOrFailInCI(t T, why string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s (nothing is skipped when CI=true)", why)
		return
	}
	fmt.Fprintln(os.Stderr, "*** SKIPPED:", why)
	t.Skipf("SKIPPED: %s", why)
}

func check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Run lets a main program use the rig. It calls f, stops whatever f started,
// and returns the failure or skip that cut f short. As in a test, only f's own
// goroutine may fail.
func Run(f func(T)) error {
	s := &standaloneT{}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			for _, cleanup := range slices.Backward(s.cleanups) {
				cleanup()
			}
		}()
		f(s)
	}()
	<-done
	return s.err
}

// A standaloneT is a T outside a test.
type standaloneT struct {
	cleanups []func()
	err      error
}

func (s *standaloneT) Helper()                          {}
func (s *standaloneT) Cleanup(f func())                 { s.cleanups = append(s.cleanups, f) }
func (s *standaloneT) Skipf(format string, args ...any) { s.Fatalf(format, args...) }

func (s *standaloneT) Fatalf(format string, args ...any) {
	s.err = fmt.Errorf(format, args...)
	runtime.Goexit()
}

func (s *standaloneT) TempDir() string {
	dir, err := os.MkdirTemp("", "meraki-collector-")
	check(s, err)
	s.Cleanup(func() { s.err = errors.Join(s.err, os.RemoveAll(dir)) })
	return dir
}
