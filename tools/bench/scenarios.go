package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"meraki-collector/internal/fixture"
	"meraki-collector/internal/testing/testrig"
	"meraki-collector/internal/tick"
)

// unlimited lets a first sweep, which is not what is being measured, finish in one tick.
var unlimited = settings("API__RATE_LIMIT_ENABLED=false")

func (b *bench) once(shape string) {
	heading("run --once, %s", shape)
	api := b.startAPI(shape)
	defer api.stop()
	env := api.settings()
	if api.orgID != fixture.OrgID { // which always keeps to the limit
		env = append(env, unlimited...)
	}
	for _, to := range []struct {
		name string
		env  []string
	}{{"as text", nil}, {"by remote write", b.startReceiver(false).setting}} {
		o := b.command(slices.Concat(env, to.env), 0, "run", "--once")
		figure(to.name, "%d series, %d calls: CPU %.2f s, wall %.2f s, peak %.0f MB",
			o.ticks[0].Series, o.ticks[0].Calls, o.cpu.Seconds(), o.wall.Seconds(), o.peakMB)
	}
}

// steady measures demo ticks once the first sweep, and the backlog that it causes, are over.
func (b *bench) steady(shape string, ticks int) {
	heading("demo, %s, %d steady ticks", shape, ticks)
	api := b.startAPI(shape, "-drift")
	if api == nil {
		return
	}
	defer api.stop()
	dir := b.t.TempDir()
	metrics := filepath.Join(dir, "series.prom")
	demo := func(env []string, minutes int, more ...string) outcome {
		return b.command(env, 0, append([]string{"demo", "--api", api.url, "--state", dir, "--for", fmt.Sprint(minutes, "m")}, more...)...)
	}
	warmUp := 40 // the larger shapes are over budget, and never catch up
	if shape == "small" || shape == "large" {
		warmUp = 180
	}
	first := demo(nil, warmUp)
	o := demo(b.startReceiver(false).setting, ticks, "--send")
	calls, _ := over(o.ticks, func(s tick.Summary) int { return s.Calls })
	samples, _ := over(o.ticks, func(s tick.Summary) int { return s.Samples })
	series, _ := over(o.ticks, func(s tick.Summary) int { return s.Series })
	units, mostUnits := over(o.ticks, func(s tick.Summary) int { return s.WriteUnits })
	_, manifest := over(append(first.ticks, o.ticks...), func(s tick.Summary) int { return s.ManifestBytes })
	cpu := o.cpu.Seconds() / float64(ticks)
	figure("live series; samples a tick", "%.0f; %.0f", series, samples)
	figure("calls per 300 s", "%.1f", 5*calls)
	figure("CPU a tick", "%.3f s (%.0f ns a live series)", cpu, cpu/series*1e9)
	figure("peak memory", "%.0f MB (%.0f MB from a cold start)", o.peakMB, first.peakMB)
	figure("write units a tick", "%.0f (at most %.0f)", units, mostUnits)
	figure("largest manifest", "%.1f KB", manifest/1000)

	demo(nil, 1, "--metrics", metrics)
	var stretched, deferred []string
	for labels, shed := range b.values(metrics, "meraki_exporter_scheduler_group_shed") {
		if shed == 1 {
			deferred = append(deferred, labels)
		}
	}
	for labels, factor := range b.values(metrics, "meraki_exporter_scheduler_stretch_factor") {
		if factor > 1 {
			stretched = append(stretched, fmt.Sprintf("%s ×%.2f", strings.Split(labels, `"`)[1], factor))
		}
	}
	slices.Sort(stretched)
	figure("groups deferred; stretched", "%d; %d %v", len(deferred), len(stretched), stretched[:min(len(stretched), 6)])
	ages := b.values(metrics, "meraki_exporter_scheduler_group_data_age_seconds")
	figure("age of availability; alerts; uplinks", "%.0f s; %.0f s; %.0f s",
		ages[`{group="device_availability"}`], ages[`{group="alerts_assurance"}`], ages[`{group="mx_uplink_status"}`])
}

// sweep finds how long a cold start takes to ask for every target once.
func (b *bench) sweep(shape string) {
	heading("demo, %s, first sweep", shape)
	api := b.startAPI(shape)
	dir := b.t.TempDir()
	metrics := filepath.Join(dir, "series.prom")
	for minutes, step := 0, 60; minutes < 240; step = 5 {
		b.command(nil, 0, "demo", "--api", api.url, "--state", dir, "--for", fmt.Sprint(step, "m"), "--metrics", metrics)
		minutes += step
		if b.values(metrics, "meraki_exporter_cold_start_progress_ratio")[""] == 1 {
			figure("every target asked for within", "%d minutes", minutes)
			return
		}
	}
	figure("every target asked for within", "not in 4 hours")
}

// cold runs in real time against the real rate limit and realistic delays.
func (b *bench) cold(shape string) {
	heading("run, %s, from a cold start, in real time", shape)
	api := b.startAPI(shape, "-limit", "-latency", "real")
	receiver := b.startReceiver(true)
	began := time.Now()
	length := time.Duration(b.minutes) * time.Minute
	o := b.command(slices.Concat(api.settings(), receiver.setting), length, "run", "--state", b.t.TempDir())

	scale, err := strconv.ParseFloat(b.scale, 64)
	b.check(err)
	if devices := int(5000 * scale); len(receiver.arrivals) >= devices {
		figure("meraki_device_up complete after", "%.1f s", receiver.arrivals[devices-1].Sub(began).Seconds())
	} else {
		figure("meraki_device_up complete after", "never: %d samples arrived", len(receiver.arrivals))
	}
	calls := 0
	throttled := 0
	for _, s := range o.ticks {
		calls = calls + s.Calls
		throttled = throttled + s.Throttled
	}
	figure("calls; answered 429", "%d; %d", calls, throttled)
	figure("budget used", "%.1f%%", 100*float64(calls)/(8*length.Seconds()))
	figure("peak memory", "%.0f MB", o.peakMB)
}

// lambda invokes the function each minute, in real time, under the emulator.
func (b *bench) lambda(shape string, flags ...string) {
	heading("Lambda of %d MB, %s %v, %d steady ticks in real time", b.megabytes, shape, flags, b.minutes)
	api := b.startAPI(shape, append(flags, "-drift")...)
	db := testrig.StartDynamoDB(b.t)
	bootstrap := filepath.Join(testrig.Root(b.t), "bin", "bootstrap")
	env := slices.Concat(testrig.AWSEnv(db.URL), api.settings(), b.startReceiver(false).setting, settings("STATE__TABLE="+db.Table))
	invoke := func(function *testrig.Lambda, scheduled time.Time) (s tick.Summary) {
		reply, err := function.Invoke(fmt.Sprintf(`{"time":%q}`, scheduled.UTC().Format(time.RFC3339)))
		b.check(err)
		b.check(json.Unmarshal(reply, &s))
		return s
	}
	info, err := os.Stat(bootstrap)
	b.check(err)
	figure("bootstrap", "%.1f MB", float64(info.Size())/1e6)

	// The first sweep is dated back, and followed by ten ticks, to put targets on their phases.
	scheduled := time.Now().Add(-11 * time.Minute)
	warmUp := testrig.StartLambda(b.t, bootstrap, slices.Concat(env, unlimited)...)
	for range 11 {
		invoke(warmUp, scheduled)
		scheduled = scheduled.Add(time.Minute)
	}
	warmUp.Stop()

	// The proxy notes when the first request arrives.
	var firstRequest atomic.Pointer[time.Time]
	target, err := url.Parse(api.url)
	b.check(err)
	forward := httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		now := time.Now()
		firstRequest.CompareAndSwap(nil, &now)
		forward.ServeHTTP(w, r)
	}))
	b.t.Cleanup(proxy.Close)
	env = append(env, fmt.Sprint("AWS_LAMBDA_FUNCTION_MEMORY_SIZE=", b.megabytes))
	function := testrig.StartLambda(b.t, bootstrap, slices.Concat(env, settings("MERAKI__API_BASE_URL="+proxy.URL+"/api/v1"))...)
	defer limitCPU(function, b.megabytes)()

	time.Sleep(2 * time.Second) // for the bucket to fill, as it would between ticks
	began := time.Now()
	cold := invoke(function, scheduled)
	before := usageOf(function.PID())
	figure("cold start on stored state, to Meraki", "%d ms; that tick: %.1f s, CPU %.2f s", firstRequest.Load().Sub(began).Milliseconds(), cold.Seconds, before.cpu.Seconds())
	var ticks []tick.Summary
	for i := range b.minutes {
		minute := time.Duration(i+1) * time.Minute
		time.Sleep(time.Until(began.Add(minute)))
		ticks = append(ticks, invoke(function, scheduled.Add(minute)))
	}
	after := usageOf(function.PID())
	seconds, longest := over(ticks, func(s tick.Summary) float64 { return s.Seconds })
	units, mostUnits := over(ticks, func(s tick.Summary) int { return s.WriteUnits })
	figure("wall time a tick", "%.2f s (at most %.2f)", seconds, longest)
	calls, _ := over(ticks, func(s tick.Summary) int { return s.Calls })
	_, waited := over(ticks, func(s tick.Summary) float64 { return s.OutboxAgeSeconds })
	figure("calls a tick, and the oldest unsent sample", "%.0f; %.0f s", calls, waited)
	figure("problems at the end", "%v", ticks[len(ticks)-1].Problems.Details())
	figure("CPU a tick", "%.3f s", (after.cpu-before.cpu).Seconds()/float64(b.minutes))
	figure("write units a tick", "%.0f (at most %.0f)", units, mostUnits)
	figure("peak memory", "%.0f MB", after.peakMB)
}
