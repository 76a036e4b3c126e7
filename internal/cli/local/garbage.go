package local

import (
	"os"
	"runtime"
	"runtime/metrics"

	"meraki-collector/internal/app"
	"meraki-collector/internal/tick"
)

// collectGarbageBetweenAnswers has polling stop for each garbage collection, unless GOGC is set.
// In a pass that never rests, one in the background costs more: it slows every write of a
// pointer while it lasts, and keeps whatever is allocated meanwhile.
func collectGarbageBetweenAnswers(collector *tick.Collector) {
	if os.Getenv("GOGC") != "" {
		return
	}
	const garbagePercent = 40
	const leastGarbageBytes = 4 << 20
	app.AllowGarbage(2 * garbagePercent) // the runtime steps in only if one answer makes that much
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
	collector.BetweenAnswers = func() {
		metrics.Read(heap)
		live := heap[0].Value.Uint64()
		used := heap[1].Value.Uint64()
		if used > live+max(leastGarbageBytes, live*garbagePercent/100) {
			runtime.GC()
		}
	}
}
