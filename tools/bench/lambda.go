package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"meraki-collector/internal/testing/testrig"
	"meraki-collector/internal/tick"
)

// lambda invokes the function each minute, in real time, under the emulator.
func (b *bench) lambda(options apiOptions) {
	printHeading("Lambda of %d MB, %s, answers after %s, %d ticks in real time", b.megabytes, options.shape, options.delay, b.minutes)
	info, err := os.Stat(b.binary("bootstrap"))
	b.check(err)
	printFigure("bootstrap", "%.1f MB", float64(info.Size())/1e6)

	options.drift = true
	api := b.startAPI(options)
	db := testrig.StartDynamoDB(b.t)
	env := slices.Concat(testrig.AWSEnv(db.URL), api.settings(), b.startReceiver(acceptAll), settings("STATE__TABLE="+db.Table))
	scheduled := b.warmUpState(env)

	proxyURL, firstRequest := b.watchFirstRequest(api.url)
	env = append(env, fmt.Sprint("AWS_LAMBDA_FUNCTION_MEMORY_SIZE=", b.megabytes))
	env = append(env, settings("MERAKI__API_BASE_URL="+proxyURL+"/api/v1")...)
	function := testrig.StartLambda(b.t, b.binary("bootstrap"), env...)
	stopLimiting := limitCPU(function, b.megabytes)
	defer stopLimiting()

	time.Sleep(2 * time.Second) // the token bucket fills meanwhile, as it would between ticks
	began := time.Now()
	cold := b.invoke(function, scheduled)
	afterCold := usageOf(function.PID())
	if firstRequest.Load() == nil {
		b.t.Fatalf("the first tick made no request to Meraki:\n%s", function.Log())
	}
	printFigure("cold start on stored state, to Meraki", "%d ms; that tick: %.1f s, CPU %.2f s",
		firstRequest.Load().Sub(began).Milliseconds(), cold.Seconds, afterCold.cpu.Seconds())

	var ticks []tick.Summary
	for i := range b.minutes {
		elapsed := time.Duration(i+1) * time.Minute
		time.Sleep(time.Until(began.Add(elapsed)))
		ticks = append(ticks, b.invoke(function, scheduled.Add(elapsed)))
	}
	atEnd := usageOf(function.PID())
	seconds := statisticOf(ticks, func(s tick.Summary) float64 { return s.Seconds })
	units := statisticOf(ticks, func(s tick.Summary) int { return s.WriteUnits })
	calls := statisticOf(ticks, func(s tick.Summary) int { return s.Calls })
	outboxAge := statisticOf(ticks, func(s tick.Summary) float64 { return s.OutboxAgeSeconds })
	printFigure("wall time a tick", "%.2f s (at most %.2f)", seconds.mean, seconds.most)
	printFigure("calls a tick, and the oldest unsent sample", "%.0f; %.0f s", calls.mean, outboxAge.most)
	printFigure("problems at the end", "%v", ticks[len(ticks)-1].Problems.Details())
	printFigure("CPU a tick", "%.3f s", (atEnd.cpu-afterCold.cpu).Seconds()/float64(b.minutes))
	printFigure("write units a tick", "%.0f (at most %.0f)", units.mean, units.most)
	printFigure("peak memory", "%.0f MB", atEnd.peakMB)
}

// warmUpState fills the table, and returns the next scheduled time. One tick makes the whole first
// sweep, and ten more spread the targets over their intervals. They are dated back, so none has to wait.
func (b *bench) warmUpState(env []string) time.Time {
	const ticks = 11
	function := testrig.StartLambda(b.t, b.binary("bootstrap"), slices.Concat(env, noRateLimit)...)
	defer function.Stop()
	scheduled := time.Now().Add(-ticks * time.Minute)
	for range ticks {
		b.invoke(function, scheduled)
		scheduled = scheduled.Add(time.Minute)
	}
	return scheduled
}

func (b *bench) invoke(function *testrig.Lambda, scheduled time.Time) tick.Summary {
	reply, err := function.Invoke(fmt.Sprintf(`{"time":%q}`, scheduled.UTC().Format(time.RFC3339)))
	b.check(err)
	var summary tick.Summary
	b.check(json.Unmarshal(reply, &summary))
	return summary
}

// watchFirstRequest starts a proxy to a server, which notes when its first request arrives.
func (b *bench) watchFirstRequest(serverURL string) (proxyURL string, arrived *atomic.Pointer[time.Time]) {
	target, err := url.Parse(serverURL)
	b.check(err)
	forward := httputil.NewSingleHostReverseProxy(target)
	arrived = new(atomic.Pointer[time.Time])
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		now := time.Now()
		arrived.CompareAndSwap(nil, &now)
		forward.ServeHTTP(w, r)
	}))
	b.t.Cleanup(proxy.Close)
	return proxy.URL, arrived
}
