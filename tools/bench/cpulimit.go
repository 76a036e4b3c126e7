package main

import (
	"syscall"
	"time"

	"meraki-collector/internal/testing/testrig"
)

// megabytesPerCPU is the size at which Lambda gives a function one whole processor.
const megabytesPerCPU = 1769

// limitCPU holds a function to the share of a processor that its size gets, by
// pausing it whenever it has used more. The limit holds until stop is called.
func limitCPU(function *testrig.Lambda, megabytes int) (stop func()) {
	const step, mostCredit = 5 * time.Millisecond, 20 * time.Millisecond
	stopping := make(chan struct{})
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		var pid int
		var credit time.Duration // processor time that the function may still use
		var usedBefore time.Duration
		last := time.Now()
		for {
			select {
			case <-stopping:
				signal(pid, syscall.SIGCONT)
				return
			case <-time.After(step):
			}
			if pid == 0 { // the emulator starts it at the first invocation
				pid = function.PID()
			}
			now := time.Now()
			used := cpuOf(pid)
			earned := now.Sub(last) * time.Duration(megabytes) / megabytesPerCPU
			credit = min(mostCredit, credit+earned-(used-usedBefore))
			last = now
			usedBefore = used
			if credit < 0 {
				signal(pid, syscall.SIGSTOP)
			} else {
				signal(pid, syscall.SIGCONT)
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}

// signal does nothing for a process that has not started, or has gone.
func signal(pid int, s syscall.Signal) {
	if pid > 0 {
		_ = syscall.Kill(pid, s)
	}
}
