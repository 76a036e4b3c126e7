package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"meraki-collector/internal/cli/status"
)

func printStatus(w io.Writer, s status.Summary) {
	var hidden omitted
	t := table{sides: "lrrrrrl"}
	t.add(bold, "group", "priority", "interval", "age", "targets", "series", "")
	for _, g := range s.Groups {
		age := "-"
		switch {
		case g.Targets == 0 && g.Off != "":
			hidden.off++
			continue
		case g.Targets == 0:
			hidden.idle++
			continue
		case g.AgeSeconds != nil:
			age = seconds(*g.AgeSeconds)
		}
		note, c := groupNote(g)
		t.add(c, g.Name, strconv.Itoa(g.Priority), seconds(g.IntervalSeconds), age, grouped("%d", g.Targets), grouped("%d", g.Series), note)
	}
	if len(t.rows) > 1 {
		t.print(w)
		hidden.print(w)
		fmt.Fprintln(w)
	}

	b := s.Budget
	budget := fmt.Sprintf("%.2f requests a second planned (%.2f at floors), of %.2f", b.Demand, b.AtFloors, b.Rate)
	if b.OverBudget {
		budget += ": over budget"
	}
	if !b.BackedOff.IsZero() {
		budget += "; last slowed by a 429 at " + b.BackedOff.UTC().Format(time.RFC3339)
	}
	totals := table{sides: "ll"}
	totals.add(plain, "Organization", grouped("%s: %d networks, %d devices", strings.TrimSpace(s.OrgID+" "+s.Name), s.Networks, s.Devices))
	totals.add(plain, "Last tick", seconds(s.AgeSeconds)+" ago, at "+s.LastTick.Format(time.RFC3339))
	totals.add(plain, "Series", grouped("%d", s.Series))
	totals.add(plain, "Budget", budget)
	for _, d := range s.Destinations {
		totals.add(plain, "Outbox", outboxText(d.Outbox)+" ("+d.Name+")")
		if d.Notice != "" {
			totals.add(yellow, "Notice", d.Notice)
		}
	}
	for _, problem := range s.Problems {
		totals.add(red, "Problem", problem)
	}
	if len(s.Problems) == 0 {
		totals.add(green, "Problems", "none")
	}
	totals.print(w)
}

func groupNote(g status.Group) (string, colour) {
	var notes []string
	c := plain
	if g.Overdue > 0 {
		c = yellow
	}
	if g.Deferred {
		notes = append(notes, "deferred")
		c = yellow
	}
	for _, n := range []struct {
		count int
		what  string
	}{{g.Unpolled, "not yet polled"}, {g.Unsupported, "not supported"}, {g.Dropped, "series dropped by a cap"}, {g.Overdue, "overdue"}, {g.Failing, "failing"}} {
		if n.count > 0 {
			notes = append(notes, grouped("%d %s", n.count, n.what))
		}
	}
	if g.Error != "" {
		notes = append(notes, "last error: "+g.Error)
		c = red
	}
	return strings.Join(notes, "; "), c
}

func outboxText(o status.Outbox) string {
	if o.Samples == 0 {
		return "empty"
	}
	return grouped("%d samples, %s old", o.Samples, seconds(o.AgeSeconds))
}

func printFleet(w io.Writer, summaries []condition) {
	t := table{sides: "llrrrrll"}
	t.add(bold, "organization", "name", "last tick", "devices", "series", "req/s", "outbox", "state")
	for _, s := range summaries {
		state := "ok"
		c := plain
		if len(s.Problems) > 0 {
			state = strings.Join(s.Problems, "; ")
			c = red
		} else if s.Budget.OverBudget {
			state = "over budget"
			c = yellow
		}
		if note := s.Settings.brief(); note != "" {
			state += "; " + note
			c = cmp.Or(c, yellow)
		}
		if s.LastTick.IsZero() {
			t.add(c, s.OrgID, "-", "-", "-", "-", "-", "-", state)
			continue
		}
		t.add(c, s.OrgID, s.Name, seconds(s.AgeSeconds)+" ago", grouped("%d", s.Devices), grouped("%d", s.Series),
			fmt.Sprintf("%.1f of %.1f", s.Budget.Demand, s.Budget.Rate), outboxText(s.Outbox), state)
	}
	t.print(w)
}
