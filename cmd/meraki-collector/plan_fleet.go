package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"meraki-collector/internal/app"
	"meraki-collector/internal/cli/preflight"
	"meraki-collector/internal/cli/sizing"
)

func (p *plan) runAll(cmd *cobra.Command, a *app.App, pricing sizing.Input) error {
	if p.api != "" {
		if err := p.configure(a.Config); err != nil {
			return exitError{err, exitUsage}
		}
	}
	members, err := surveyFleet(cmd, a, pricing)
	if err != nil {
		return err
	}
	failure := fleetFailure(members, "these organizations are over budget or could not be planned")
	if !p.json {
		printFleetPlan(cmd.OutOrStdout(), members)
		return failure
	}
	type planned struct {
		preflight.Member
		Report *sizing.Report `json:"plan,omitempty"`
	}
	var organizations []planned
	for _, m := range members {
		organizations = append(organizations, planned{m, m.Plan})
	}
	err = printJSON(cmd.OutOrStdout(), map[string]any{"organizations": organizations, "total": preflight.Total(members)})
	return cmp.Or(err, failure)
}

func printFleetPlan(w io.Writer, members []preflight.Member) {
	t := table{sides: "llrrrrrrl"}
	t.add(bold, "organization", "name", "networks", "devices", "calls/300s", "series", "MB", "$/month alone", "")
	for _, m := range members {
		c := outcomeColours[m.Outcome]
		note := m.Detail
		if m.Outcome == preflight.OK {
			c = plain
			note = ""
		}
		r := m.Plan
		if r == nil {
			t.add(c, m.OrgID, m.Name, "-", "-", "-", "-", "-", "-", note)
			continue
		}
		t.add(c, m.OrgID, m.Name, grouped("%d", r.Networks), grouped("%d", r.Devices), grouped("%.0f", r.Calls), grouped("%d", r.Series),
			grouped("%d", r.Lambda.MemoryMB), grouped("%.2f", r.Cost.Total), note)
	}
	t.print(w)

	fleet := preflight.Total(members)
	if fleet.Organizations == 0 {
		return
	}
	totals := table{sides: "ll"}
	totals.add(plain, "Fleet", grouped("%d of %d organizations: %d networks, %d devices", fleet.Organizations, len(members), fleet.Networks, fleet.Devices))
	totals.add(plain, "API calls", grouped("%.0f per 300 s, or %.1f a second", fleet.Calls, fleet.Calls/sizing.Window.Seconds()))
	totals.add(plain, "Series", grouped("%d", fleet.Series))
	totals.add(plain, "Samples", grouped("%.0f a second", fleet.SamplesPerSecond))
	addLimits(&totals, fleet.Limits)
	addCost(&totals, fleet.Cost)
	fmt.Fprintln(w)
	totals.print(w)
}
