package app

import (
	"os"
	"runtime/debug"
)

// LimitMemory has the garbage collector keep the process small, and work harder
// as it nears limit bytes. A tick mostly waits, so memory costs more than CPU.
// GOGC and GOMEMLIMIT, if set, have the last word.
func LimitMemory(limit int64) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	if os.Getenv("GOMEMLIMIT") == "" && limit > 0 {
		debug.SetMemoryLimit(limit)
	}
}
