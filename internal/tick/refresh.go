package tick

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"time"

	"meraki-collector/internal/budget"
	"meraki-collector/internal/group"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/schedule"
	"meraki-collector/internal/telemetry"
)

// A job is a selected job's part in one tick.
type job struct {
	*schedule.Job
	requires []*job

	survey   *schedule.Survey // nil while the inventory is unknown
	held     bool             // waiting for the first polls of a job that it requires
	queue    []schedule.Task
	unqueued int             // due requests beyond the queue, which is refilled when it runs dry
	inFlight map[string]bool // by target key
	running  int

	unannounced  bool // it has had results that its dependants have not seen
	notesChanged bool

	first, last       time.Time // request and answer
	succeeded, failed int       // fetches
	failedInARow      int
	lastError         error
}

func (j *job) lane() ledger.Lane {
	if j.Urgent() {
		return ledger.Urgent
	}
	return ledger.Bulk
}

// begin sets up the tick's jobs, and ends the series of those no longer selected.
func (r *run) begin() {
	l := r.ledger
	r.agenda = schedule.Agenda{
		View: &group.View{Config: r.Config, Notes: l.Note}, Records: l.Record, Plan: &l.Plan, Minute: schedule.MinuteOf(r.summary.Time),
	}
	r.out = group.NewOut(r.Config.Meraki.OrgID, r.selection.Families)
	byName := map[string]*job{}
	for _, selected := range r.selection.Jobs {
		j := &job{Job: selected, inFlight: map[string]bool{}}
		for _, need := range selected.Requires {
			j.requires = append(j.requires, byName[need.Name])
		}
		r.jobs, byName[j.Name] = append(r.jobs, j), j
	}
	for _, name := range l.Jobs() {
		if byName[name] == nil && name != telemetry.Job {
			r.endAll(name)
		}
	}
	r.refresh(r.jobs)
	r.resumeAccess()
}

func (r *run) endAll(job string) {
	for key := range r.ledger.Entries(job) {
		r.ledger.End(job, key)
	}
}

// refresh brings jobs, given in dependency order, up to date with the notes: it
// ends what has expired or left the scope, derives, plans, and queues what is due.
func (r *run) refresh(jobs []*job) {
	r.agenda.Now, r.agenda.View.Listed = r.Clock.Now(), map[string][]group.Target{}
	if before := r.agenda.View.Inventory; r.loadInventory() {
		if jobs = r.jobs; before != nil && r.inventory != nil {
			r.followMoves(before)
		}
	}
	for _, j := range jobs {
		j.survey = nil
		if r.inventory != nil || j.ReadsInventory() {
			j.survey = r.agenda.Survey(j.Job)
		}
		j.held = slices.ContainsFunc(j.requires, (*job).blocks)
		if j.Derived() {
			r.derive(j)
		} else {
			r.retire(j)
		}
	}
	if r.replan() {
		jobs = r.jobs
	}
	for _, j := range jobs {
		if j.queue, j.unqueued = nil, 0; j.survey != nil && !j.Derived() && !j.held {
			j.queue, j.unqueued = r.agenda.Due(j.survey, j.inFlight)
		}
	}
}

// blocks reports whether dependants should wait for the job.
func (j *job) blocks() bool { return j.held || j.survey != nil && j.survey.Untried > 0 && !j.tripped() }

// announce refreshes a job that has run dry, and those that depend on what it found.
func (r *run) announce(done *job) {
	affected := []*job{done}
	for _, j := range r.jobs {
		if slices.ContainsFunc(j.requires, func(need *job) bool {
			return slices.Contains(affected, need) && (j.held || j.Derived() || need.notesChanged || need.Derived())
		}) {
			affected = append(affected, j)
		}
	}
	done.unannounced, done.notesChanged = false, false
	r.refresh(affected)
}

// loadInventory rebuilds the inventory if its notes have changed, and reports whether they had.
func (r *run) loadInventory() bool {
	var from [3]*group.StoredNote
	for i, topic := range []group.Topic{group.OrgNote.Topic, group.NetworksNote.Topic, group.DevicesNote.Topic} {
		from[i], _ = r.ledger.Note(topic.Job(), group.OrgKey)
	}
	changed := from != r.inventoryFrom
	if changed {
		r.inventory, r.inventoryFrom = r.agenda.View.BuildInventory(), from
	}
	r.agenda.View.Inventory = r.inventory
	return changed
}

// retire ends the series of targets that have been held too long or have left the scope.
func (r *run) retire(j *job) {
	expire := func(t group.Target, e *ledger.Entry) {
		if !r.once && t.Key != schedule.ListingKey && r.agenda.Outlived(j.Job, t, &e.Record) {
			record := e.Record
			record.Expired = true
			r.ledger.Put(j.Name, t.Key, j.lane(), record, nil)
		}
	}
	for _, key := range r.visit(j, expire) {
		if j.survey == nil || j.held { // its scope cannot be trusted yet
			expire(group.Target{Key: key}, r.ledger.Get(j.Name, key))
		} else {
			r.ledger.End(j.Name, key)
		}
	}
}

// visit calls each for the targets in a job's scope that have an entry, and returns the keys of its other entries.
func (r *run) visit(j *job, each func(group.Target, *ledger.Entry)) (strays []string) {
	var targets []group.Target
	if j.survey != nil {
		targets = j.survey.Targets
	}
	if j.Listing() && len(targets) > 0 {
		targets = append(slices.Clip(targets), group.Target{Key: schedule.ListingKey})
	}
	found := 0
	for _, t := range targets {
		if e := r.ledger.Get(j.Name, t.Key); e != nil {
			found++
			each(t, e)
		}
	}
	entries := r.ledger.Entries(j.Name)
	if found == len(entries) {
		return nil
	}
	inScope := make(map[string]bool, len(targets))
	for _, t := range targets {
		inScope[t.Key] = true
	}
	for key := range entries {
		if !inScope[key] {
			strays = append(strays, key)
		}
	}
	return strays
}

// derive recomputes a derivation, and stores the targets whose series have changed.
func (r *run) derive(j *job) {
	unfinished := func(need *job) bool {
		listing := r.ledger.Record(need.Name, schedule.ListingKey)
		return need.Listing() && (listing == nil || listing.Polled == 0)
	}
	if j.survey == nil || slices.ContainsFunc(j.requires, unfinished) { // half a listing would give a wrong total
		r.endAll(j.Name)
		return
	}
	for _, key := range r.visit(j, func(group.Target, *ledger.Entry) {}) {
		r.ledger.End(j.Name, key)
	}
	var content []byte
	for _, t := range j.survey.Targets {
		r.out.Reset()
		j.Derive(r.input(j, t, r.agenda.Now), r.out)
		if r.out.Err != nil {
			r.Log.Warn("a derived target was left out", "job", j.Name, "target", t.Key, "error", r.out.Err)
		}
		if r.out.Err != nil || len(r.out.Samples) == 0 && r.out.Note == nil {
			r.ledger.End(j.Name, t.Key)
			continue
		}
		content = content[:0]
		for _, s := range r.out.Samples {
			content = binary.LittleEndian.AppendUint64(append(append(content, s.Name...), s.Labels...), math.Float64bits(s.Value))
		}
		if r.out.Note != nil {
			content = append(content, r.out.Note.JSON...)
		}
		record := schedule.Record{
			Polled: r.agenda.Now.UnixMilli(), Seconds: int32(schedule.Sweep.Seconds()), Stamp: crc32.ChecksumIEEE(content), Note: r.out.Note,
		}
		if old := r.ledger.Get(j.Name, t.Key); old == nil || old.Stamp != record.Stamp {
			r.ledger.Put(j.Name, t.Key, j.lane(), record, r.out.Samples)
		}
	}
}

func (r *run) input(j *job, t group.Target, now time.Time) group.In {
	return group.In{View: r.agenda.View, Target: t, Now: now, Interval: r.ledger.Plan.Interval(j.Job)}
}

// replan solves the plan again if what it was solved for has moved, and reports
// whether it did. Solving on every tick would keep shifting the due times.
func (r *run) replan() bool {
	l, cfg, now := r.ledger, r.Config.Scheduler, r.agenda.Now
	if r.inventory == nil && l.Plan.Groups != nil {
		return false
	}
	loads := make([]schedule.Load, 0, len(r.jobs))
	settings := fmt.Append(nil, cfg, budget.Configured(r.Config))
	for _, j := range r.jobs {
		load := schedule.Load{Job: j.Job}
		if j.survey != nil {
			load = j.survey.Load
		}
		if j.held && r.inventory != nil && len(r.ledger.Entries(j.Name)) == 0 {
			load = schedule.Estimate(j.Job, r.agenda.View, r.agenda.ChangeLogReadable())
		}
		loads, settings = append(loads, load), append(settings, j.Name...)
	}
	solved := ledger.Solved{At: now, Settings: crc32.ChecksumIEEE(settings)}
	spendable, full := schedule.Spendable(r.bucket.Read().Limits), schedule.Spendable(budget.Configured(r.Config))
	const demandDrift = 0.02
	if solved.Settings == l.Solved.Settings && now.Sub(l.Solved.At).Abs() < cfg.ResolveInterval &&
		math.Abs(spendable-l.Plan.Budget) <= cfg.AIMDHysteresis*l.Plan.Budget && (spendable < full || l.Plan.Budget == full) &&
		math.Abs(schedule.AtFloors(loads, cfg)-l.Plan.AtFloors) <= demandDrift*l.Plan.AtFloors {
		return false
	}
	wasOver, since := l.Plan.OverBudget, now.Sub(l.Solved.At)
	l.Plan, l.Solved = schedule.Solve(loads, spendable, cfg), solved
	if l.Plan.OverBudget && r.inventory != nil && (!wasOver || since >= cfg.ResolveInterval) {
		attributes := []any{
			"demand_at_floors_rps", round(l.Plan.AtFloors), "demand_rps", round(l.Plan.Demand), "target_rps", round(l.Plan.Target),
		}
		if r.Config.Collectors.Profile == "" {
			profile := schedule.ProfileThatFits(r.agenda.View, r.Groups, spendable)
			attributes = append(attributes, "profile_that_fits", cmp.Or(profile, "none"))
		}
		r.Log.Warn("the plan is over budget even when stretched, so the least important groups are deferred; `meraki-collector plan` ranks the levers", attributes...)
	}
	return true
}

func round(v float64) float64 { return math.Round(v*1000) / 1000 }
