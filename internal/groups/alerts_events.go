package groups

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/ledger/event"
)

// This file emits an event when an alert opens, and when it is resolved. The list of open
// alerts does not say when one ended, and never shows one that came and went between two
// polls, so the list of resolved alerts is read as well.

// knownAlerts holds the ids of the alerts that need no further "opened" event.
type knownAlerts struct {
	Since time.Time // when events were turned on; an alert that started earlier gets no "opened" event
	Open  []string
	// Gone holds when each alert left the list of open ones. It is kept for a while: the
	// alert has yet to be read as resolved, or Meraki may have left it out by mistake.
	Gone map[string]time.Time
}

func (k knownAlerts) ids() map[string]bool {
	ids := map[string]bool{}
	for _, id := range k.Open {
		ids[id] = true
	}
	for id := range k.Gone {
		ids[id] = true
	}
	return ids
}

var knownAlertsNote = group.NewNote[knownAlerts]()

// emitOpenedAlerts is given all the alerts that are open now, and emits an event for each new one.
func emitOpenedAlerts(in group.In, open []alertRow, out *group.Out) {
	if !out.Events.Wanted {
		return
	}
	last, polledBefore := knownAlertsNote.Get(in, in.Key)
	next := knownAlerts{Since: last.Since, Gone: map[string]time.Time{}}
	if !polledBefore {
		next.Since = in.Now.Add(-in.Interval)
	}
	remembered := max(time.Hour, 4*in.Interval)
	for id, left := range last.Gone {
		if in.Now.Sub(left) < remembered {
			next.Gone[id] = left
		}
	}
	for _, id := range last.Open {
		next.Gone[id] = in.Now
	}

	known := last.ids()
	newestFirst := func(a, b alertRow) int { return b.StartedAt.Compare(a.StartedAt.Time) }
	for _, row := range slices.SortedStableFunc(slices.Values(open), newestFirst) {
		id := row.identity()
		next.Open = append(next.Open, id)
		delete(next.Gone, id)
		if !known[id] && (polledBefore || row.StartedAt.After(next.Since)) {
			out.AddEvent(row.opened(in), id)
		}
	}
	knownAlertsNote.Write(out, next)
}

var alertsResolved = register(group.Group{
	Name: "alerts_resolved", Priority: group.Health, Floor: 5 * time.Minute, Collector: group.Alerts, When: eventsOn,
})

var resolvedAlertLog = group.Log[alertRow]{
	First: alertsResolved.Floor, CatchUp: day,
	Identify: func(r alertRow) group.LogEntry {
		return group.LogEntry{At: r.LoggedAt(), Digest: group.LogDigest(r.LoggedAt(), r.identity())}
	},
}

var resolvedAlertsNote = group.NewNote[group.LogCursor]()

// Meraki does not say which of an alert's times its filters test, so the list is read from its newest end instead.
var _ = group.Poll(group.Job{
	Group: alertsResolved, Scope: group.Org(), Events: alertsResolved,
	WritesNote: resolvedAlertsNote.NoteKind, ReadsNotes: []group.NoteKind{knownAlertsNote.NoteKind},
	Request: group.Request{
		Operation: "getOrganizationAssuranceAlerts", Path: "/organizations/{organizationId}/assurance/alerts", PerPage: 300,
		Query: url.Values{"active": {"false"}, "resolved": {"true"}, "sortBy": {"resolvedAt"}, "sortOrder": {"descending"}},
		BackTo: func(in group.In) time.Time {
			cursor, _ := resolvedAlertsNote.Get(in, in.Key)
			return resolvedAlertLog.Start(cursor, in.Now)
		},
	},
}, func(in group.In, rows []alertRow, out *group.Out) {
	var resolved []alertRow
	seen := map[string]bool{} // a new row can push one on to the next page as well
	for _, row := range rows {
		if !row.LoggedAt().IsZero() && !seen[row.identity()] && in.Inventory.Allows(row.Network.ID) {
			resolved = append(resolved, row)
		}
		seen[row.identity()] = true
	}
	cursor, _ := resolvedAlertsNote.Get(in, in.Key)
	news, next := resolvedAlertLog.ReadNew(cursor, in.Now, resolved)
	resolvedAlertsNote.Write(out, next)

	alerts, _ := knownAlertsNote.Get(in, in.Key)
	known := alerts.ids()
	for _, row := range news.ForEvents(out) {
		out.AddEvent(row.resolved(in), row.identity())
		if !known[row.identity()] && row.StartedAt.After(alerts.Since) {
			out.AddEvent(row.opened(in), row.identity())
		}
	}
})

// LoggedAt implements group.Logged, for the list of resolved alerts.
func (r alertRow) LoggedAt() time.Time { return r.ResolvedAt.Time }

// identity tells an alert from others, even if Meraki has left out its id.
func (r alertRow) identity() string {
	if r.ID != "" {
		return r.ID
	}
	return fmt.Sprint(r.Type, r.Network.ID, r.serials(), r.StartedAt.Unix())
}

func (r alertRow) opened(in group.In) event.Event {
	e := r.event(in, "opened")
	e.Name = alertOpened
	e.Time = r.StartedAt.Time
	e.Severity = map[string]event.Severity{"critical": event.Error, "warning": event.Warning}[r.Severity]
	return e
}

func (r alertRow) resolved(in group.In) event.Event {
	e := r.event(in, "resolved")
	e.Name = alertResolved
	e.Time = r.ResolvedAt.Time
	if !r.StartedAt.IsZero() {
		e.Fields = append(e.Fields, event.Field{Name: "started_at", Value: r.StartedAt.UTC().Format(time.RFC3339)})
	}
	return e
}

func (r alertRow) event(in group.In, verb string) event.Event {
	serials := r.serials()
	where := siteOf(in, r.Network.ID, serials[0])
	title := maskClients(in, r.Title)
	return event.Event{
		Message: fmt.Sprintf("Alert %s for %s: %s", verb, where, cmp.Or(title, orUnknown(r.Type))),
		Fields: where.fields(
			"alert_id", r.ID, "alert_type", r.Type, "category_type", r.CategoryType, "severity", r.Severity,
			"title", title, "description", maskClients(in, r.Description), "other_serials", strings.Join(serials[1:], ","),
		),
	}
}
