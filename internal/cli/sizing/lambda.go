package sizing

import (
	"meraki-collector/internal/budget"
	"meraki-collector/internal/schedule"
)

// What a tick takes besides its calls. docs/sizing.md repeats these.
const (
	baseMemoryMB         = 35
	memoryBytesPerSeries = 30
	memoryBytesPerDevice = 8000
	tickOverheadSeconds  = 1.5
)

const (
	smallestMemoryMB = 128
	largestMemoryMB  = 10240
	// usableMemory is the share of its memory that the function can fill before it works harder at freeing some.
	usableMemory = 0.75
)

// Lambda is the function's size and running time.
type Lambda struct {
	MemoryMB    int     `json:"memory_mb"` // to configure
	PeakMB      int     `json:"peak_mb"`
	TickSeconds float64 `json:"tick_seconds"`
}

func lambdaFor(f flow, devices int, limits budget.Limits) Lambda {
	dataBytes := int(f.series*memoryBytesPerSeries) + devices*memoryBytesPerDevice
	peakMB := baseMemoryMB + dataBytes/(1<<20)
	memoryMB := smallestMemoryMB
	for float64(peakMB) > usableMemory*float64(memoryMB) && memoryMB < largestMemoryMB {
		memoryMB = min(2*memoryMB, largestMemoryMB)
	}
	// Waiting for tokens is billed like any other time.
	callsPerTick := f.calls * schedule.TickPeriod.Seconds()
	waitSeconds := max(0, callsPerTick-float64(limits.Burst)) / limits.Rate
	return Lambda{MemoryMB: memoryMB, PeakMB: peakMB, TickSeconds: round(waitSeconds + tickOverheadSeconds)}
}
