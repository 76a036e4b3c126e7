package groups_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"meraki-collector/internal/group"
)

// A lateLog is one of Meraki's logs as a job sees it: a row shows only after its lag.
type lateLog struct {
	*jobBench
	job     string
	rows    []lateRow
	counted float64
}

type lateRow struct {
	at, shown time.Time
	json      string
}

var logRowFields = map[string]string{
	"mx_security_events":       `"eventType":"IDS Alert"`,
	"org_availability_history": `"network":{"id":"N_1"},"device":{"serial":"S1","productType":"switch"},"details":{"new":[{"name":"status","value":"offline"}]}`,
	"change_log":               `"networkId":"N_1","page":"Firewall","label":"Rules"`,
}

func eachLog(t *testing.T, test func(t *testing.T, log *lateLog)) {
	for job := range logRowFields {
		t.Run(job, func(t *testing.T) { test(t, &lateLog{jobBench: newWiredBench(t), job: job}) })
	}
}

func (l *lateLog) add(at time.Time, lag time.Duration) { l.addFields(at, lag, logRowFields[l.job]) }

func (l *lateLog) addFields(at time.Time, lag time.Duration, fields string) {
	l.rows = append(l.rows, lateRow{at, at.Add(lag), fmt.Sprintf(`{"ts":%q,%s}`, at.Format(time.RFC3339Nano), fields)})
}

// read answers the job's query with the rows after t0, and adds up what the job has counted.
func (l *lateLog) read() {
	l.Helper()
	query := l.query(l.job, group.OrgKey)
	t0, err := time.Parse(time.RFC3339, query.Get("t0"))
	if err != nil {
		span, _ := time.ParseDuration(query.Get("timespan") + "s")
		t0 = l.now.Add(-span)
	}
	if !t0.Before(l.now) {
		l.Errorf("at %v, t0 is %v", l.now, t0)
	}
	var shown []string
	for _, row := range l.rows {
		if row.at.After(t0) && !row.shown.After(l.now) {
			shown = append(shown, row.json)
		}
	}
	l.answer("[" + strings.Join(shown, ",") + "]")
}

func (l *lateLog) answer(body string) {
	l.Helper()
	got := l.pollOrg(l.job, body)
	if l.job == "change_log" { // its family is the whole day's count
		l.counted = 0
		got = l.pollOrg("config_org/changes", "")
	}
	for _, sample := range got.samples {
		l.counted += sample.Value
	}
}

func (l *lateLog) readFor(d time.Duration) {
	l.Helper()
	for range d / (5 * time.Minute) {
		l.wait(5 * time.Minute)
		l.read()
	}
}

func (l *lateLog) note() *group.StoredNote { return l.notes[[2]string{l.job, group.OrgKey}] }

func (l *lateLog) setNote(json string) {
	l.notes[[2]string{l.job, group.OrgKey}] = &group.StoredNote{JSON: []byte(json)}
}

func TestLogRowsCountOnceHoweverLate(t *testing.T) {
	eachLog(t, func(t *testing.T, log *lateLog) {
		log.read()
		for second := 0; second < 1800; second += 20 {
			// Identical rows, some of them exactly on the edge of a window.
			for _, lag := range []time.Duration{0, 0, 330 * time.Second, 10 * time.Minute, 15 * time.Minute} {
				log.add(log.now.Add(time.Duration(second)*time.Second), lag)
			}
		}
		log.readFor(time.Hour)
		wantEqual(t, "rows counted", int(log.counted), len(log.rows))
	})
}

func TestLogOutlivesAStrayEmptyAnswer(t *testing.T) {
	eachLog(t, func(t *testing.T, log *lateLog) {
		log.add(log.now.Add(-time.Minute), 0)
		log.read()
		log.add(log.now.Add(time.Minute), 0)
		log.wait(5 * time.Minute)
		log.answer("[]")
		log.readFor(10 * time.Minute)
		wantEqual(t, "rows counted", log.counted, 2)

		log.add(log.now.Add(time.Minute), 0)
		log.wait(50 * time.Minute)
		log.answer("[]")
		log.readFor(30 * time.Minute)
		wantEqual(t, "rows counted after a pause", log.counted, 3)
	})
}

func TestLogCatchesUpAfterAPause(t *testing.T) {
	eachLog(t, func(t *testing.T, log *lateLog) {
		log.read()
		log.readFor(30 * time.Minute)
		for minute := -10; minute < 60; minute++ {
			log.add(log.now.Add(time.Duration(minute)*time.Minute), 11*time.Minute)
		}
		log.wait(55 * time.Minute)
		log.readFor(30 * time.Minute)
		wantEqual(t, "rows counted", log.counted, 70)
	})
}

func TestLogWindowsKeepTheirLength(t *testing.T) {
	eachLog(t, func(t *testing.T, log *lateLog) {
		first := 1.0
		afterOutage := 2.0 // an interval, and then an hour
		if log.job == "change_log" {
			first = 2
			afterOutage = 4
		}
		log.add(log.now.Add(-4*time.Minute), 0)
		log.add(log.now.Add(-6*time.Minute), 0)
		log.read()
		log.readFor(10 * time.Minute)
		wantEqual(t, "rows counted from a cold start", log.counted, first)

		log.wait(5 * time.Hour)
		log.add(log.now.Add(-59*time.Minute), 0)
		log.add(log.now.Add(-61*time.Minute), 0)
		log.read()
		log.readFor(10 * time.Minute)
		wantEqual(t, "rows counted after an outage", log.counted, afterOutage)
	})
}

func TestLogGoesOnWhenTheClockStepsBack(t *testing.T) {
	eachLog(t, func(t *testing.T, log *lateLog) {
		log.add(log.now.Add(-time.Minute), 0)
		log.read()
		log.readFor(2 * time.Hour)
		log.wait(-2 * time.Hour)
		log.read()
		log.add(log.now.Add(time.Minute), 6*time.Minute)
		log.readFor(20 * time.Minute)
		wantEqual(t, "rows counted", log.counted, 2)
	})
}

func TestLogStormIsCountedInASmallNote(t *testing.T) {
	eachLog(t, func(t *testing.T, log *lateLog) {
		log.read()
		for i := range 30_000 { // in 10 minutes, and shown out of order
			log.add(log.now.Add(time.Duration(i)*20*time.Millisecond), time.Duration(i%11)*time.Minute)
		}
		largest := 0
		for range 7 {
			log.readFor(5 * time.Minute)
			largest = max(largest, len(log.note().JSON))
		}
		wantEqual(t, "rows counted", int(log.counted), len(log.rows))
		t.Logf("the note was at most %d bytes", largest)
		if largest > 50_000 { // half of the change log's is its count for each second
			t.Errorf("the note grew to %d bytes", largest)
		}
	})
}

func TestLateChangeInAStormMarksItsNetwork(t *testing.T) {
	log := &lateLog{jobBench: newWiredBench(t), job: "change_log"}
	log.read()
	log.addFields(log.now.Add(time.Second), 7*time.Minute, `"networkId":"N_2"`)
	for range 3000 {
		log.add(log.now.Add(30*time.Second), 0)
	}
	for _, want := range []string{"N_1", "N_1 N_2", ""} {
		log.readFor(5 * time.Minute)
		wantEqual(t, "marked", log.marked(), want)
	}
	wantEqual(t, "rows counted", log.counted, 3001)
}

// The first release wrote these notes at 00:00, from the rows that the test adds.
var firstReleaseNotes = map[string]string{
	"change_log":               `{"Read":"2030-01-01T00:00:00Z","Networks":{"N_1":"2030-01-01T00:00:00Z"},"Templates":"2030-01-01T00:00:00Z","Org":"2030-01-01T00:00:00Z","Seen":[9251941291089805508,9251941291089805508,9627014763383532410,4392686210216669640,18020962699730242887,669703146082514431],"Recent":[{"At":1893445200,"Network":"N_1","Rows":1},{"At":1893455070,"Network":"N_1","Rows":1},{"At":1893455160,"Network":"N_1","Rows":1},{"At":1893455820,"Network":"","Rows":1},{"At":1893455880,"Network":"L_template","Rows":1},{"At":1893455940,"Network":"N_1","Rows":2}]}`,
	"mx_security_events":       `"2030-01-01T00:00:00Z"`,
	"org_availability_history": `{"End":"2030-01-01T00:00:00Z","Counted":[{"Product":"switch","Status":"offline"},{"Product":"unknown","Status":"unknown"}]}`,
}

func TestNotesOfTheFirstReleaseCarryOn(t *testing.T) {
	eachLog(t, func(t *testing.T, log *lateLog) {
		for _, age := range []time.Duration{time.Minute, time.Minute, 14 * time.Minute, 15*time.Minute + 30*time.Second, 3 * time.Hour} {
			log.add(log.now.Add(-age), 0)
		}
		log.addFields(log.now.Add(-2*time.Minute), 0, `"networkId":"L_template"`)
		log.addFields(log.now.Add(-3*time.Minute), 0, `"label":"POST /api/v1/organizations/1/actionBatches"`)
		log.setNote(firstReleaseNotes[log.job])
		written := log.now
		already := 0.0
		if log.job == "change_log" {
			already = 7
		}

		log.wait(time.Minute)
		log.answer("[]")
		log.readFor(10 * time.Minute)
		wantEqual(t, "rows counted", log.counted, already)
		if changes, ok := group.ChangesNote.Get(group.In{View: log.view}, group.OrgKey); ok {
			wantEqual(t, "the organization's mark", changes.Org.UTC(), written)
			wantEqual(t, "the templates' mark", changes.Templates.UTC(), written)
			wantEqual(t, "N_1's mark", changes.LastChange(log.in("ms_stp/settings", "N_1").Target).UTC(), written)
			wantEqual(t, "N_2 is unmarked", changes.LastChange(log.in("ms_stp/settings", "N_2").Target).IsZero(), true)
		}

		log.add(written.Add(time.Second), 12*time.Minute)
		log.readFor(30 * time.Minute)
		wantEqual(t, "rows counted with a late one", log.counted, already+1)
	})
}

func TestStatusCountOfTheFirstReleaseFallsToZero(t *testing.T) {
	log := &lateLog{jobBench: newWiredBench(t), job: "org_availability_history"}
	log.setNote(firstReleaseNotes[log.job])
	log.wait(5 * time.Minute)
	log.pollOrg(log.job, "[]").want("org_devices_availability_changes_count", "switch offline 0", "unknown unknown 0")
}
