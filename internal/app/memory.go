package app

import (
	"os"
	"runtime"
	"runtime/debug"
)

// LimitMemory has the garbage collector keep the process small, and work harder as it nears
// limit bytes, unless that is 0. A tick mostly waits, so memory costs more than CPU.
// GOGC and GOMEMLIMIT, if set, have the last word.
func LimitMemory(limit int64) {
	runtime.MemProfileRate = 0 // nothing reads the profile, and its table takes over a megabyte
	AllowGarbage(35)
	if os.Getenv("GOMEMLIMIT") == "" && limit > 0 {
		debug.SetMemoryLimit(limit)
	}
}

// AllowGarbage lets the heap grow by a percentage between two collections, unless GOGC is set.
func AllowGarbage(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
