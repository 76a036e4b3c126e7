package status

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/schedule"
)

// Evidence is what the state holds about some series. The lists are of group names.
type evidence struct {
	series, dropped int
	families        []string
	oldest          time.Duration

	failing, deferred, unpolled, absent, offGroups []string
	err                                            string // of the first in failing
	outsideProfile                                 string // the profile that those in offGroups are not in

	possible      []string // the families that the targets' jobs can yield
	statusDropped bool     // a target is without its meraki_device_up
}

func (e evidence) String() string {
	if e.series == 0 {
		return "no series"
	}
	return fmt.Sprintf("%d series, at most %s old", e.series, Span(e.oldest))
}

func include(names *[]string, name string) {
	if !slices.Contains(*names, name) {
		*names = append(*names, name)
	}
}

// count adds a target's series of the wanted families, and reports whether it has any.
func (e *evidence) count(entry *ledger.Entry, wanted func(family string) bool) (found bool) {
	for _, c := range entry.Counts.Families {
		if wanted(c.Family) {
			e.series = e.series + c.Kept
			e.dropped = e.dropped + c.Dropped
			found = true
			include(&e.families, c.Family)
		}
	}
	return found
}

func (e *evidence) fail(g *group.Group, err string) {
	e.err = cmp.Or(e.err, err)
	include(&e.failing, g.Name)
}

func (s *State) since(unixMilli int64) time.Duration { return s.now.Sub(time.UnixMilli(unixMilli)) }

// age returns how long ago a target's series were last known to be right.
func (s *State) age(j *group.Job, key string, entry *ledger.Entry) time.Duration {
	if j.Kind == group.Derived { // it is stored only when it changes, and is as old as its inputs
		return s.silence() + time.Duration(s.report.Groups[j.Group.Name].Oldest)*time.Second
	}
	id, item, _ := strings.Cut(key, "/")
	t := group.Target{Key: key, Network: s.view.Inventory.Network(id), Device: s.view.Inventory.Device(id), Item: item}
	if t.Device != nil {
		t.Network = s.view.Inventory.Network(t.Device.NetworkID)
	}
	if t.Network == nil && id != group.OrgKey {
		return s.since(entry.PolledAt)
	}
	agenda := schedule.Scheduler{View: s.view, Now: s.now}
	return s.now.Sub(agenda.Confirmed(&schedule.SelectedJob{Job: j}, t, &entry.Record))
}

// jobs returns the declared jobs that pass a test. Of variants, which share their state, it returns one.
func (s *State) jobs(keep func(*group.Job) bool) []*group.Job {
	var jobs []*group.Job
	for _, g := range s.groups {
		for _, j := range g.Jobs {
			if keep(j) && !slices.ContainsFunc(jobs, func(other *group.Job) bool { return other.Name == j.Name }) {
				jobs = append(jobs, j)
			}
		}
	}
	return jobs
}

func (s *State) jobsOf(g *group.Group) []*group.Job {
	return s.jobs(func(j *group.Job) bool { return slices.Contains(j.Groups(), g) })
}

// groupEvidence covers the wanted families of a group.
func (s *State) groupEvidence(g *group.Group, wanted func(family string) bool) evidence {
	var e evidence
	report := s.report.Groups[g.Name]
	for _, j := range s.jobsOf(g) {
		entries := s.ledger.Entries(j.Name)
		yields := false
		err := ""
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			entry := entries[key]
			if e.count(entry, wanted) {
				yields = true
				e.oldest = max(e.oldest, s.age(j, key, entry))
			}
			if entry.Failing != nil {
				err = cmp.Or(err, entry.Failing.Error)
			}
		}
		if j.Kind == group.Derived {
			err = report.Error
		}
		if yields && err != "" { // another job's failure takes nothing from this family
			e.fail(g, err)
		}
	}
	if e.series == 0 && report.Error != "" {
		e.fail(g, report.Error)
	}
	if report.Deferred {
		e.deferred = []string{g.Name}
	}
	if report.Unpolled > 0 || e.series == 0 && s.awaitsInput(g) {
		e.unpolled = []string{g.Name}
	}
	if report.Absent > 0 {
		e.absent = []string{g.Name}
	}
	return e
}

// awaitsInput reports whether a group is waiting for the first polls of another.
func (s *State) awaitsInput(g *group.Group) bool {
	return slices.ContainsFunc(s.jobsOf(g), func(j *group.Job) bool {
		return slices.ContainsFunc(j.ReadsNotes, func(need group.NoteKind) bool { return s.report.Groups[need.Jobs()[0].Group.Name].Unpolled > 0 })
	})
}

// filterHides reports whether a group has targets only outside the network filter.
func (s *State) filterHides(g *group.Group) bool {
	cfg := *s.view.Config
	cfg.NetworkFilter = config.NetworkFilter{}
	unfiltered := &group.View{Config: &cfg, Notes: s.view.Notes}
	unfiltered.Inventory = unfiltered.BuildInventory()
	applies := func(v *group.View) bool {
		return slices.ContainsFunc(s.jobsOf(g), func(j *group.Job) bool {
			targets, _ := j.Scope.Assume(v)
			return len(targets) > 0
		})
	}
	return !applies(s.view) && applies(unfiltered)
}

// targetEvidence covers some targets in every job that has them.
func (s *State) targetEvidence(wanted func(group.Target) bool) evidence {
	var e evidence
	for _, j := range s.jobs(func(*group.Job) bool { return true }) {
		applies := false
		for _, t := range j.Scope.Targets(s.view) {
			if wanted(t) {
				applies = true
				s.addTarget(&e, j, t.Key)
			}
		}
		if applies {
			for f := range j.AllFills() {
				include(&e.possible, f.Name)
			}
		}
	}
	return e
}

func (s *State) addTarget(e *evidence, j *group.Job, key string) {
	g := j.Group
	report := s.report.Groups[g.Name]
	entry := s.ledger.Get(j.Name, key)
	if entry != nil && e.count(entry, func(string) bool { return true }) {
		e.oldest = max(e.oldest, s.age(j, key, entry))
	}
	if entry != nil && j.Name == group.StatusNote.Job() && entry.Counts.Dropped() > 0 {
		e.statusDropped = true
	}
	polled := entry
	if j.Kind == group.Listing {
		polled = s.ledger.Get(j.Name, schedule.ListingKey)
	}
	switch {
	case polled != nil && polled.Failing != nil:
		e.fail(g, polled.Failing.Error)
	case polled != nil && polled.Absent:
		include(&e.absent, g.Name)
	case polled != nil && polled.PolledAt > 0 && (entry == nil || !entry.Expired):
	case report.Off.Profile() != "":
		e.outsideProfile = report.Off.Profile()
		include(&e.offGroups, g.Name)
	case report.Deferred:
		include(&e.deferred, g.Name)
	case report.Unpolled > 0 || entry != nil:
		include(&e.unpolled, g.Name)
	}
}
