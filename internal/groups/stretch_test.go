package groups_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"meraki-collector/internal/meraki/wire"
	"meraki-collector/internal/testing/ticktest"
)

// pinned returns settings that poll little besides one group, at an interval.
func pinned(name string, seconds int) []string {
	return []string{
		"COLLECTORS__ENABLED_COLLECTORS=device", "COLLECTORS__PROFILE=standard", "COLLECTORS__PORT_SERIES=none",
		fmt.Sprintf("SCHEDULER__GROUP_INTERVAL_OVERRIDES=%s=%d", name, seconds),
	}
}

func TestALatePeakIsSeenOnceThroughRestarts(t *testing.T) {
	const bucket, lag = 5 * time.Minute, 10 * time.Minute
	settings := pinned("device_memory", 1800)
	rig := ticktest.New(t, "tiny", settings...)
	now := ticktest.Start
	spike := now.Truncate(bucket).Add(20 * time.Minute)
	rig.AnswerFunc("/memory/usage/history/byInterval", func(r *http.Request) (int, string) {
		span, _ := time.ParseDuration(r.URL.Query().Get("timespan") + "s")
		var intervals []string
		for end := now.Add(-lag).Truncate(bucket); !end.Add(-bucket).Before(now.Add(-span)); end = end.Add(-bucket) {
			percent := 40
			if end.Equal(spike) {
				percent = 99
			}
			intervals = append(intervals, fmt.Sprintf(`{"endTs":%q,"memory":{"used":{"percentages":{"maximum":%d}}}}`, end.Format(time.RFC3339), percent))
		}
		return http.StatusOK, fmt.Sprintf(`{"items":[{"serial":%q,"intervals":[%s]}]}`, wirelessOnline, strings.Join(intervals, ","))
	})
	minutesAtPeak := 0
	for minute := range 100 {
		now = ticktest.Start.Add(time.Duration(minute) * time.Minute)
		if minute%20 == 19 {
			rig.Restart(settings...)
		}
		rig.Ticks(1)
		got := rig.Series("meraki_device_memory_usage_percent", "serial="+wirelessOnline)
		if len(got) != 1 {
			t.Fatalf("minute %d has %d series", minute, len(got))
		}
		if got[0].Value == 99 {
			minutesAtPeak++
		}
	}
	if minutesAtPeak != 30 {
		t.Errorf("the peak showed for %d minutes, want one interval of 30", minutesAtPeak)
	}
}

func TestAStretchedCountKeepsItsDocumentedWindow(t *testing.T) {
	rig := ticktest.New(t, "tiny", pinned("mr_packet_loss", 1200)...)
	rig.AnswerFunc("/packetLoss/byDevice", func(r *http.Request) (int, string) {
		query := r.URL.Query()
		span, _ := time.ParseDuration(query.Get("timespan") + "s")
		if t0, err := time.Parse(time.RFC3339, query.Get("t0")); err == nil {
			t1, _ := time.Parse(time.RFC3339, query.Get("t1"))
			span = t1.Sub(t0)
		}
		return http.StatusOK, fmt.Sprintf(`[{"device":{"serial":%q},"downstream":{"total":%g,"lossPercentage":2}}]`, wirelessOnline, 10*span.Seconds())
	})
	rig.Ticks(45)
	rig.Want("meraki_mr_packets_downstream_count", nil, 3000)
	rig.Want("meraki_mr_packet_loss_downstream_percent", nil, 2)
	requests := rig.Requests("/packetLoss/byDevice")
	last := requests[len(requests)-1].Query()
	before := requests[len(requests)-2].Query()
	if last.Get("t0") == "" || last.Get("t0") != before.Get("t1") {
		t.Errorf("%v does not start where %v ended", last, before)
	}
}

func TestAStretchedRateIsTheMeanOfClosedBuckets(t *testing.T) {
	b := newJobBench(t, "")
	job := b.job("clients_signal_quality")
	in := firstPoll(job, b.in("clients_list", "N_1"))
	in.Resume = b.now.Add(-15 * time.Minute)
	rssi := func(from int, value string) string { return b.bucket(from, from+5, `"snr":1,"rssi":`+value) }
	buckets := []string{rssi(-20, "-90"), rssi(-15, "-60"), rssi(-10, "-50"), rssi(-5, "null"), rssi(0, "-90")}
	page, err := job.Decode(strings.NewReader("["+strings.Join(buckets, ",")+"]"), wire.Options{})
	if err != nil {
		t.Fatal(err)
	}
	out := b.out(job, "N_1")
	page.Emit(in, out)
	if len(out.Samples) != 2 || out.Samples[0].Value != -55 || !out.BucketsUsedUntil.Equal(b.now.Add(-5*time.Minute)) {
		t.Errorf("got %v through %s, want -55 through 5 minutes ago", out.Samples, out.BucketsUsedUntil)
	}
}
