package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"meraki-collector/internal/testing/testrig"
	"meraki-collector/internal/tick"
)

// usage is what a process has used so far.
type usage struct {
	cpu    time.Duration
	peakMB float64
}

var peakLine = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// usageOf reads a running process's figures, and returns zeros once it has gone.
func usageOf(pid int) usage {
	var u usage
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if m := peakLine.FindSubmatch(status); m != nil {
		kilobytes, _ := strconv.Atoi(string(m[1]))
		u.peakMB = float64(kilobytes) * 1024 / 1e6
	}
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > 12 {
		for _, field := range fields[11:13] { // user and system time, in hundredths of a second
			ticks, _ := strconv.Atoi(field)
			u.cpu += time.Duration(ticks) * 10 * time.Millisecond
		}
	}
	return u
}

// An outcome is a finished command.
type outcome struct {
	usage
	wall  time.Duration
	ticks []tick.Summary // from its log
}

// command runs the command-line binary. With a limit, it is interrupted after that long.
func (b *bench) command(env []string, limit time.Duration, args ...string) outcome {
	cmd := exec.Command(filepath.Join(testrig.Root(b.t), "bin", "meraki-collector"), args...)
	var log bytes.Buffer
	cmd.Dir = b.t.TempDir()
	cmd.Stderr = &log
	cmd.Env = slices.Concat(env, settings("LOGGING__LEVEL=debug"))
	began := time.Now()
	b.check(cmd.Start())
	if limit > 0 {
		defer time.AfterFunc(limit, func() { _ = cmd.Process.Signal(os.Interrupt) }).Stop()
	}

	// The peak in the exit status would include this program's own, inherited over exec.
	var o outcome
	var watcher sync.WaitGroup
	exited := make(chan struct{})
	watcher.Go(func() {
		for {
			select {
			case <-exited:
				return
			case <-time.After(5 * time.Millisecond):
				o.peakMB = max(o.peakMB, usageOf(cmd.Process.Pid).peakMB)
			}
		}
	})
	err := cmd.Wait()
	close(exited)
	watcher.Wait()
	if err != nil {
		b.t.Fatalf("%s: %v\n%s", args[0], err, &log)
	}
	o.wall = time.Since(began)
	o.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	for line := range bytes.Lines(log.Bytes()) {
		var entry struct {
			tick.Summary
			Msg    string `json:"msg"`
			Groups int    `json:"groups"`
			Failed int    `json:"failed"`
		}
		if json.Unmarshal(line, &entry) == nil && entry.Msg == "tick" {
			o.ticks = append(o.ticks, entry.Summary)
		}
	}
	if len(o.ticks) == 0 {
		b.t.Fatalf("%s logged no tick:\n%s", args[0], &log)
	}
	return o
}

// over returns the mean and the greatest of a figure of ticks.
func over[T int | float64](ticks []tick.Summary, of func(tick.Summary) T) (mean, most float64) {
	for _, s := range ticks {
		mean = mean + float64(of(s))/float64(len(ticks))
		most = max(most, float64(of(s)))
	}
	return mean, most
}

// values returns a family's values in a file of Prometheus text, by their labels.
func (b *bench) values(path, family string) map[string]float64 {
	text, err := exec.Command("grep", "-E", "^"+family+"[{ ]", path).Output()
	b.check(err)
	values := map[string]float64{}
	for line := range strings.Lines(string(text)) {
		at := strings.LastIndexByte(line, ' ')
		values[line[len(family):at]], err = strconv.ParseFloat(strings.TrimSpace(line[at:]), 64)
		b.check(err)
	}
	return values
}
