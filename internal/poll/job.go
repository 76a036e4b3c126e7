package poll

import (
	"math"
	"strings"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/schedule"
)

// A job whose fetches keep failing rests for the tick, so that its retries do not eat the budget.
const failuresToRest = 8

// A job is a selected job's part in one tick.
type job struct {
	*schedule.Job
	requires []*job

	survey  *schedule.Survey // nil while the inventory is unknown
	blocked bool             // waiting for the first polls of a job that it requires

	queue    []schedule.Task
	unqueued int              // due requests beyond the queue, which is refilled when it runs dry
	reads    map[string]*read // those under way, by the key of each of their targets
	paused   []*read          // those of them that wait for a token
	running  int              // and the number that wait for an answer
	resting  bool             // it starts nothing more in this tick
	rescuing bool             // a failing target expired in this tick

	unannounced  bool // it has had results that its dependants have not seen
	notesChanged bool
	namesDevices bool // some of its series have a serial
	underivable  int  // targets of a derivation that its own code failed for

	lastRows              int // on its last page
	eventsKept, eventsCut int // within its limit for a tick, and past it

	activity

	estimate  schedule.Load // of its load, while it is blocked
	estimated estimateKey
}

// An activity is what a job has done in this tick.
type activity struct {
	firstRequest, lastAnswer time.Time
	answered, failed         int // fetches
	failedInARow             int
	lastError                error
	cutShort                 bool // the tick ended while a request was unanswered
	warned                   bool // a failure has been logged
}

func (j *job) lane() ledger.Lane {
	if j.Urgent() {
		return ledger.Urgent
	}
	return ledger.Bulk
}

// ready reports whether the job has a request to start.
func (j *job) ready() bool { return !j.resting && len(j.queue)+len(j.paused) > 0 }

func (j *job) busy() bool { return j.running > 0 || j.ready() }

func (j *job) backlog() int { return len(j.paused) + len(j.queue) + j.unqueued }

// next describes the request that the job would start. A read that is under way goes before any other.
func (j *job) next() schedule.Task {
	if len(j.paused) > 0 {
		task := j.paused[0].task
		task.Overdue = math.Inf(1)
		return task
	}
	return j.queue[0]
}

// blocksOthers reports whether its dependants should wait for the job.
func (j *job) blocksOthers() bool {
	return j.blocked || j.survey != nil && j.survey.Untried > 0 && !j.resting
}

func (j *job) countFailure() {
	j.failedInARow++
	if j.failedInARow >= failuresToRest {
		j.resting = true
	}
}

// readsOrgRecord reports whether this is the job that tells if the organization lets us in.
func (j *job) readsOrgRecord() bool { return j.Leaves == group.OrgNote.Topic }

func (j *job) organizationWide() bool {
	return strings.HasPrefix(j.Request.Path, "/organizations/")
}

// usesPagesAtOnce reports whether each page is recorded as it comes, and not gathered with the rest.
func (j *job) usesPagesAtOnce() bool { return j.Kind == group.Listing && !j.Request.Gather }

// reportedUnder returns the groups that the job's work is counted for.
func (j *job) reportedUnder() []*group.Group {
	if len(j.Feeds) == 0 {
		return []*group.Group{j.Lead} // it runs only because another job needs it
	}
	return j.Feeds
}
