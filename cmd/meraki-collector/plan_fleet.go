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

func (p planCommand) runAll(cmd *cobra.Command, a *app.App, pricing preflight.Pricing) error {
	if p.simulation.API != "" {
		if err := p.simulation.Configure(a.Config); err != nil {
			return err
		}
	}
	members, err := surveyFleet(cmd, a, pricing)
	if err != nil {
		return err
	}
	failure := members.Err("these organizations are over budget or could not be planned")
	if p.json {
		return cmp.Or(printFleetPlanJSON(cmd.OutOrStdout(), members), failure)
	}
	printMemberPlans(cmd.OutOrStdout(), members)
	printFleetTotals(cmd.OutOrStdout(), members)
	return failure
}

// surveyFleet reads and sizes every organization that the key sees.
func surveyFleet(cmd *cobra.Command, a *app.App, pricing preflight.Pricing) (preflight.Members, error) {
	stopProgress := showPollingProgress(cmd.ErrOrStderr(), a, "Reading every organization")
	defer stopProgress()
	return preflight.Survey(cmd.Context(), a, pricing)
}

func printFleetPlanJSON(w io.Writer, members preflight.Members) error {
	type memberWithPlan struct {
		preflight.Member
		Report *sizing.Report `json:"plan,omitempty"`
	}
	var organizations []memberWithPlan
	for _, member := range members {
		organizations = append(organizations, memberWithPlan{member, member.Plan})
	}
	return printJSON(w, map[string]any{"organizations": organizations, "total": members.Total()})
}

func printMemberPlans(w io.Writer, members preflight.Members) {
	t := table{align: "llrrrrrrl"}
	t.add(bold, "organization", "name", "networks", "devices", "calls/300s", "series", "MB", "$/month alone", "")
	for _, member := range members {
		rowColour := plain
		note := ""
		if member.Outcome != preflight.OK {
			rowColour = outcomeColours[member.Outcome]
			note = member.Detail
		}
		plan := member.Plan
		if plan == nil {
			t.add(rowColour, member.OrgID, member.Name, "-", "-", "-", "-", "-", "-", note)
			continue
		}
		t.add(rowColour, member.OrgID, member.Name, count(plan.Networks), count(plan.Devices), withCommas("%.0f", plan.Calls),
			count(plan.Series), count(plan.Lambda.MemoryMB), withCommas("%.2f", plan.Cost.Total), note)
	}
	t.print(w)
}

func printFleetTotals(w io.Writer, members preflight.Members) {
	fleet := members.Total()
	if fleet.Organizations == 0 {
		return
	}
	totals := table{align: "ll"}
	totals.addFact("Fleet", "%d of %d organizations: %d networks, %d devices",
		fleet.Organizations, len(members), fleet.Networks, fleet.Devices)
	totals.addFact("API calls", "%.0f per 300 s, or %.1f a second", fleet.Calls, fleet.Calls/sizing.Window.Seconds())
	totals.addFact("Series", "%d", fleet.Series)
	totals.addFact("Samples", "%.0f a second", fleet.SamplesPerSecond)
	addLimits(&totals, fleet.Limits)
	addCost(&totals, fleet.Cost)
	fmt.Fprintln(w)
	totals.print(w)
}
