package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"meraki-collector/internal/cli/sizing"
)

func printPlan(w io.Writer, name string, r sizing.Report) {
	printPlanGroups(w, r.Groups)
	printPlanFamilies(w, r)
	printLeftOut(w, r)

	verdict := "fits, with every group at its floor"
	verdictColour := green
	if r.OverBudget {
		verdict = grouped("OVER BUDGET by %.0f calls, even with intervals stretched", r.Excess)
		verdictColour = red
	} else if r.AtFloors > r.Target {
		verdict = "fits, with intervals stretched"
		verdictColour = yellow
	}
	totals := table{sides: "ll"}
	totals.add(plain, "Organization", strings.TrimPrefix(grouped("%s: %d networks, %d devices", name, r.Networks, r.Devices), ": "))
	totals.add(plain, "API calls", grouped("%.0f per 300 s, of a budget of %.0f (%.0f%%)", r.Calls, r.Budget, 100*r.Calls/r.Budget))
	totals.add(plain, "Demand", grouped("%.0f at floors, %.0f as planned; a plan may fill %.0f", r.AtFloors, r.Demand, r.Target))
	totals.add(verdictColour, "", verdict)
	totals.add(plain, "One sweep", grouped("%.0f calls to poll everything once: %s with the whole budget", r.Sweep, seconds(int(r.SweepSeconds))))
	totals.add(plain, "Series", grouped("%d, of which %d are the collector's own", r.Series, r.OwnSeries))
	if r.MaxSeries > 0 {
		totals.add(plain, "", grouped("%.0f%% of a budget of %d", 100*float64(r.Series)/float64(r.MaxSeries), r.MaxSeries))
	}
	totals.add(plain, "Samples", grouped("%.0f a second", r.SamplesPerSecond))
	addLimits(&totals, r.Limits)
	for _, d := range r.Destinations {
		totals.add(plain, "Sent", grouped("by %s to %s, about %.0f kB a second", d.Name, d.PricedAs, r.SamplesPerSecond*d.BytesPerSample/1000))
	}
	totals.add(plain, "Lambda", grouped("%d MB (peak about %d MB), about %.0f s a tick", r.Lambda.MemoryMB, r.Lambda.PeakMB, r.Lambda.TickSeconds))
	addCost(&totals, r.Cost)
	fmt.Fprintln(w)
	totals.print(w)

	printCostLevers(w, r.CostLevers)
	if len(r.Levers) > 0 {
		fmt.Fprintln(w, "\nLevers, by calls saved per 300 s (settings start with MERAKI_EXPORTER_):")
		levers := table{sides: "rlll"}
		levers.add(bold, "saves", "fits", "setting", "effect")
		for _, l := range r.Levers {
			levers.add(plain, grouped("%.0f", l.Saves), map[bool]string{true: "yes", false: "no"}[l.Fits], shortSetting(l), l.Effect)
		}
		levers.print(w)
	}
}

func addLimits(totals *table, limits []sizing.Limit) {
	for _, l := range limits {
		limit := grouped("%d series, %d samples a second", l.Series, l.SamplesPerSecond)
		if l.Exceeded {
			totals.add(yellow, "", "OVER the default limits of "+l.Receiver+" ("+limit+")")
		} else {
			totals.add(plain, "", "within the default limits of "+l.Receiver+" ("+limit+")")
		}
	}
}

func addCost(totals *table, c sizing.Cost) {
	totals.add(plain, "Monthly cost", grouped("$%.2f: Lambda $%.2f, DynamoDB $%.2f, egress $%.2f, receiver (%s) $%.2f",
		c.Total, c.Lambda, c.DynamoDB, c.Egress, c.PricedAs, c.Receiver))
	totals.add(faint, "", c.Note+"; change them with --prices and --receiver")
}

func shortSetting(l sizing.Lever) string { return strings.TrimPrefix(l.Setting, "MERAKI_EXPORTER_") }

func printCostLevers(w io.Writer, levers []sizing.Lever) {
	if len(levers) == 0 {
		return
	}
	fmt.Fprintln(w, "\nLevers, by dollars saved a month (settings start with MERAKI_EXPORTER_):")
	t := table{sides: "rrrll"}
	t.add(bold, "dollars", "series", "calls/300s", "setting", "effect")
	for _, l := range levers {
		t.add(plain, grouped("%.2f", l.Dollars), grouped("%d", l.Series), grouped("%d", int(math.Round(l.Saves))), shortSetting(l), l.Effect)
	}
	t.print(w)
}

func printLeftOut(w io.Writer, r sizing.Report) {
	if len(r.LeftOut) == 0 {
		return
	}
	fmt.Fprintln(w, grouped("\nLeft out to stay within %d series, the most valuable first:", r.MaxSeries))
	t := table{sides: "rll"}
	for _, l := range r.LeftOut {
		note := ""
		c := plain
		if l.AccessOnly {
			note = "kept for uplinks"
		} else if l.Priority1 {
			note = "priority 1"
			c = red
		}
		t.add(c, grouped("%d", l.Series), l.Family, note)
	}
	t.print(w)
}

func printPlanFamilies(w io.Writer, r sizing.Report) {
	const largest = 15
	shown := r.Families[:min(largest, len(r.Families))]
	t := table{sides: "llrr"}
	row := func(c colour, name, group string, series int) {
		t.add(c, name, group, grouped("%d", series), grouped("%.1f%%", 100*float64(series)/float64(max(r.Series, 1))))
	}
	t.add(bold, "family", "group", "series", "share")
	rest := r.Series - r.OwnSeries
	for _, f := range shown {
		row(plain, f.Name, f.Group, f.Series)
		rest -= f.Series
	}
	if smaller := len(r.Families) - len(shown); smaller > 0 {
		row(faint, fmt.Sprintf("%d smaller ones; --json lists them", smaller), "", max(rest, smaller))
	}
	fmt.Fprintln(w)
	t.print(w)
}

func printPlanGroups(w io.Writer, groups []sizing.Group) {
	var hidden omitted
	t := table{sides: "lrrrrrrl"}
	t.add(bold, "group", "priority", "calls/sweep", "floor", "interval", "calls/300s", "series", "")
	for _, g := range groups {
		note := ""
		c := plain
		switch idle := g.Sweep == 0 && g.Series == 0 && g.FedBy == ""; {
		case idle && g.Off != "":
			hidden.off++
			continue
		case idle:
			hidden.idle++
			continue
		case g.Deferred:
			note = "deferred"
			c = red
		case g.Pinned:
			note = "pinned"
		case g.Stretched:
			note = "stretched"
			c = yellow
		case g.Off != "":
			note = "off, but another group needs it"
		case g.FedBy != "":
			note = "counted in " + g.FedBy
		}
		t.add(c, g.Name, strconv.Itoa(g.Priority), grouped("%.0f", g.Sweep), seconds(g.FloorSeconds),
			seconds(cmp.Or(g.IntervalSeconds, g.FloorSeconds)), grouped("%.1f", g.Calls), grouped("%d", g.Series), note)
	}
	t.print(w)
	hidden.print(w)
}
