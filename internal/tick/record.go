package tick

import (
	"bytes"
	"math"
	"net/http"
	"slices"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/meraki"
	"meraki-collector/internal/schedule"
)

// record puts a fetch's outcome in the ledger.
func (r *run) record(res result) {
	j := res.job
	r.inFlight--
	j.running--
	j.last = r.Clock.Now()
	for _, t := range res.targets {
		delete(j.inFlight, t.Key)
	}

	failure := meraki.AsError(res.err)
	switch {
	case r.refuses(res):
		return
	case res.err == nil:
		r.noteSpeed(res)
		r.succeed(res)
	case failure.Kind == "": // the tick ran out of time, and the work stays due
		r.summary.Backlog++
		j.failedInARow = failuresToTrip
		return
	case failure.Status == http.StatusBadRequest && len(res.targets) > 1:
		// One target can spoil a batch, so the halves are asked for apart.
		for half := range slices.Chunk(res.targets, (len(res.targets)+1)/2) {
			j.queue = slices.Insert(j.queue, 0, schedule.Task{Targets: half, Overdue: math.Inf(1)})
		}
		if j.failedInARow++; !j.tripped() {
			return
		}
		r.fail(res, res.targets, res.err)
	case !j.Essential && !r.midListing(j) &&
		(failure.Kind == meraki.NotAvailable || failure.Status == http.StatusBadRequest && j.Request.AbsentOn400):
		res.rows = nil
		r.succeed(res)
	default:
		r.fail(res, res.targets, res.err)
	}

	j.unannounced = true
	r.urgentResults = r.urgentResults || j.Urgent()
	if j.running == 0 && (len(j.queue) == 0 || j.tripped()) {
		r.announce(j)
	}
}

func (r *run) midListing(j *job) bool {
	listing := r.ledger.Record(j.Name, schedule.ListingKey)
	return listing != nil && listing.Cursor != nil
}

func (r *run) noteSpeed(res result) {
	const slow = 3 * time.Second
	if res.took < slow {
		delete(r.ledger.Slow, res.job.Name)
		return
	}
	if r.ledger.Slow == nil {
		r.ledger.Slow = map[string]int{}
	}
	r.ledger.Slow[res.job.Name] = int(math.Ceil(res.took.Seconds()))
}

// succeed records an answer, which may be that the feature is not there.
func (r *run) succeed(res result) {
	j := res.job
	j.succeeded++
	j.failedInARow = 0
	record := schedule.Record{
		Polled: res.asked.UnixMilli(), Minute: r.agenda.Minute, Seconds: int32(r.ledger.Plan.Interval(j.Job).Seconds()), Cost: res.pages,
	}
	if j.Listing() {
		r.recordPage(res, record)
		return
	}
	for i, t := range res.targets {
		record.Stamp = res.stamps[i]
		// One 404 does not write off a target that had data: it gets another try at its usual time.
		old := r.ledger.Get(j.Name, t.Key)
		record.Absent = res.err != nil && (old == nil || old.Tally.Kept() == 0 && old.Note == nil)
		r.out.Reset()
		if res.rows != nil {
			res.rows.Emit(r.input(j, t, res.asked), r.out)
		}
		r.keep(res, t, record)
	}
}

// keep stores what was just emitted for a target.
func (r *run) keep(res result, t group.Target, record schedule.Record) {
	j := res.job
	if r.out.Err != nil {
		r.fail(res, []group.Target{t}, res.fault(meraki.Invalid, r.out.Err.Error()))
		return
	}
	// An answer can know of a move before the inventory does; followMoves then asks again.
	if t.Device == nil && t.Network != nil && r.inventory != nil && j.namesDevices() {
		r.out.Samples = slices.DeleteFunc(r.out.Samples, r.elsewhere(t.Network))
	}
	before, expired := r.ledger.Note(j.Name, t.Key)
	if record.Note = r.out.Note; before != nil && record.Note != nil && bytes.Equal(before.JSON, record.Note.JSON) {
		record.Note = before // already decoded
	}
	j.notesChanged = j.notesChanged || record.Note != before || expired
	r.ledger.Put(j.Name, t.Key, j.lane(), record, r.out.Samples)
}

// recordPage stores the targets on one page of a listing. Only when the last
// page is in are the targets that it never reached ended.
func (r *run) recordPage(res result, record schedule.Record) {
	j := res.job
	var listing schedule.Record
	if old := r.ledger.Record(j.Name, schedule.ListingKey); old != nil {
		listing = *old
	}
	cursor := schedule.Cursor{Minute: r.agenda.Minute}
	if listing.Cursor != nil {
		cursor = *listing.Cursor
	}
	cursor.Next, cursor.Pages = res.next, cursor.Pages+res.pages
	record.Minute, record.Cost = cursor.Minute, 0
	if res.rows != nil && j.survey != nil {
		for _, t := range j.survey.Targets {
			if r.out.Reset(); res.rows.Emit(r.input(j, t, res.asked), r.out) {
				r.keep(res, t, record)
			}
		}
	}

	switch {
	case cursor.Next != "" && cursor.Pages >= MaxPages:
		r.fail(res, res.targets, res.endless())
		return
	case cursor.Next != "":
		listing.Cursor, listing.Trouble = &cursor, nil
		j.queue = append(j.queue[:0:0], schedule.Task{Targets: res.targets, First: listing.Polled == 0, Overdue: math.Inf(1)})
	default:
		hadTargets := len(r.ledger.Entries(j.Name)) > 1
		for key, e := range r.ledger.Entries(j.Name) {
			if key != schedule.ListingKey && e.Minute != cursor.Minute && e.Trouble == nil {
				r.ledger.End(j.Name, key)
				j.notesChanged = j.notesChanged || e.Note != nil
			}
		}
		listing = record
		listing.Stamp, listing.Cost, listing.Absent = res.stamps[0], cursor.Pages, res.err != nil && !hadTargets
	}
	r.ledger.Put(j.Name, schedule.ListingKey, j.lane(), listing, nil)
}

// fail records a failure. The targets keep their series until those expire.
func (r *run) fail(res result, targets []group.Target, err error) {
	j, kind := res.job, meraki.AsError(err).Kind
	if j.failed == 0 {
		r.Log.Warn("a fetch failed and will be retried", "group", j.Lead.Name, "target", targets[0].Key, "error", err)
	}
	j.failed++
	j.failedInARow++
	j.lastError = err
	r.metrics.CollectorErrors.WithLabelValues(j.Lead.Collector.Label, string(kind)).Inc()
	for _, t := range targets {
		var record schedule.Record
		if old := r.ledger.Record(j.Name, t.Key); old != nil {
			record = *old
		}
		trouble := schedule.Trouble{Since: res.asked.UnixMilli()}
		if record.Trouble != nil {
			trouble = *record.Trouble
		}
		// A single failure must not cost a fast group more than one poll.
		wait := r.Config.Scheduler.FailureRetry
		if trouble.Failures == 0 && j.Essential {
			wait = schedule.TickPeriod
		} else if trouble.Failures == 0 {
			wait = min(wait, r.ledger.Plan.Interval(j.Job))
		}
		trouble.Failures, trouble.Error = trouble.Failures+1, err.Error()
		trouble.RetryMinute = r.agenda.Minute + int64(math.Ceil(wait.Minutes()))
		record.Trouble = &trouble
		// A listing resumes after a passing fault, but its cursor may be the cause of any other.
		if trouble.Failures > 1 || !meraki.AsError(err).Retryable() {
			record.Cursor = nil
		}
		r.ledger.Amend(j.Name, t.Key, j.lane(), record)
	}
}
