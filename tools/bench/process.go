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

// usageOf reads a running process's figures, and returns zeros once it has gone.
func usageOf(pid int) usage { return usage{cpu: cpuOf(pid), peakMB: peakMBOf(pid)} }

var peakLine = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

func peakMBOf(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	match := peakLine.FindSubmatch(status)
	if match == nil {
		return 0
	}
	kibibytes, _ := strconv.Atoi(string(match[1]))
	return float64(kibibytes) * 1024 / 1e6
}

func cpuOf(pid int) time.Duration {
	// These fields are counted from the end of the program's name, which may hold spaces.
	const userTime, systemTime = 11, 12
	const unit = 10 * time.Millisecond
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
	fields := strings.Fields(string(afterName))
	if len(fields) <= systemTime {
		return 0
	}
	user, _ := strconv.Atoi(fields[userTime])
	system, _ := strconv.Atoi(fields[systemTime])
	return time.Duration(user+system) * unit
}

// watchPeakMB follows a process's peak memory until the returned function is called.
// The peak in its exit status would include this program's own, which is inherited over exec.
func watchPeakMB(pid int) (finish func() float64) {
	result := make(chan float64)
	finished := make(chan struct{})
	go func() {
		peak := 0.0
		for {
			select {
			case <-finished:
				result <- peak
				return
			case <-time.After(5 * time.Millisecond):
				peak = max(peak, peakMBOf(pid))
			}
		}
	}()
	return func() float64 {
		close(finished)
		return <-result
	}
}

// An outcome is what a finished command used and logged.
type outcome struct {
	usage
	wall  time.Duration
	ticks []tick.Summary
}

// settings turns NAME=value into the collector's variables.
func settings(assignments ...string) []string {
	env := make([]string, len(assignments))
	for i, assignment := range assignments {
		env[i] = "MERAKI_EXPORTER_" + assignment
	}
	return env
}

// binary returns the path of a program that `make build` has built.
func (b *bench) binary(name string) string { return filepath.Join(testrig.Root(b.t), "bin", name) }

// runCLI runs the command line to its end, with no variables but env.
func (b *bench) runCLI(env []string, args ...string) outcome { return b.runCLIFor(0, env, args...) }

// runCLIFor is runCLI, but interrupts the program after a time, unless that is 0.
func (b *bench) runCLIFor(limit time.Duration, env []string, args ...string) outcome {
	var log bytes.Buffer
	cmd := exec.Command(b.binary("meraki-collector"), args...)
	cmd.Dir = b.t.TempDir()
	cmd.Stderr = &log
	cmd.Env = slices.Concat(env, settings("LOGGING__LEVEL=debug"))
	began := time.Now()
	b.check(cmd.Start())
	if limit > 0 {
		interrupt := time.AfterFunc(limit, func() { _ = cmd.Process.Signal(os.Interrupt) })
		defer interrupt.Stop()
	}
	finishWatching := watchPeakMB(cmd.Process.Pid)
	err := cmd.Wait()
	peakMB := finishWatching()
	wall := time.Since(began)
	if err != nil {
		b.t.Fatalf("%s: %v\n%s", args[0], err, &log)
	}

	ticks := loggedTicks(log.Bytes())
	if len(ticks) == 0 {
		b.t.Fatalf("%s logged no tick:\n%s", args[0], &log)
	}
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return outcome{usage: usage{cpu: cpu, peakMB: peakMB}, wall: wall, ticks: ticks}
}

func loggedTicks(log []byte) []tick.Summary {
	var ticks []tick.Summary
	for line := range bytes.Lines(log) {
		var entry struct {
			tick.Summary
			Msg string `json:"msg"`
			// The log has these as counts, where a Summary has lists.
			Groups   int `json:"groups"`
			Failed   int `json:"failed"`
			Problems int `json:"problems"`
		}
		err := json.Unmarshal(line, &entry)
		if err == nil && entry.Msg == "tick" {
			ticks = append(ticks, entry.Summary)
		}
	}
	return ticks
}

// A statistic sums up one figure of several ticks.
type statistic struct{ sum, mean, most float64 }

func statisticOf[T int | float64](ticks []tick.Summary, figure func(tick.Summary) T) statistic {
	var result statistic
	for _, s := range ticks {
		result.sum += float64(figure(s))
		result.most = max(result.most, float64(figure(s)))
	}
	result.mean = result.sum / float64(len(ticks))
	return result
}
