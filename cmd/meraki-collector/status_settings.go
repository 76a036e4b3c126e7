package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"meraki-collector/internal/app"
	"meraki-collector/internal/cli/samconfig"
	"meraki-collector/internal/cli/status"
	"meraki-collector/internal/telemetry"
	"meraki-collector/internal/telemetry/logging"
)

// A comparison is between a stack's settings and the local ones.
type comparison struct {
	Differences []samconfig.Difference `json:"differences"`
	Error       string                 `json:"error,omitempty"` // why they could not be compared
}

// compareSettings returns nil unless there is both a stack and local settings that are meant for it.
func (s statusCommand) compareSettings(ctx context.Context, a *app.App, p place) *comparison {
	localOrg := a.Config.Meraki.OrgID
	forAnother := !s.all && localOrg != "" && localOrg != p.org
	if p.stack == "" || forAnother || !samconfig.Describes(a.Config) {
		return nil
	}
	differences, err := settingsDifferences(ctx, a, p.stack)
	if err != nil {
		return &comparison{Error: err.Error()}
	}
	return &comparison{Differences: differences}
}

func settingsDifferences(ctx context.Context, a *app.App, stackID string) ([]samconfig.Difference, error) {
	local, err := samconfig.Translate(a.Config)
	if err != nil {
		return nil, err
	}
	cfg, err := a.AWS(ctx)
	if err != nil {
		return nil, err
	}
	deployed, err := status.StackParameters(ctx, cfg, stackID)
	if err != nil {
		return nil, err
	}
	return local.Compare(deployed)
}

// brief fits on an organization's line, and is empty if there is nothing to say.
func (c *comparison) brief() string {
	switch {
	case c == nil:
		return ""
	case c.Error != "":
		return "settings not compared"
	case len(c.Differences) == 0:
		return ""
	}
	var names []string
	for _, d := range c.Differences {
		names = append(names, d.Setting)
	}
	return "settings differ: " + telemetry.FirstFew(names)
}

func (c *comparison) print(w io.Writer) {
	switch {
	case c == nil:
	case c.Error != "":
		paintLine(w, yellow, "\nThe stack's settings were not compared with the local ones: "+logging.Printable(c.Error))
	case len(c.Differences) == 0:
		fmt.Fprintln(w, "\nThe stack runs with the local settings.")
	default:
		fmt.Fprintln(w, "\nThe stack's settings differ from the local ones:")
		t := table{sides: "lll"}
		t.add(bold, "setting", "deployed", "local")
		for _, d := range c.Differences {
			t.add(yellow, d.Setting, cmp.Or(d.Deployed, "(unset)"), cmp.Or(d.Local, "(unset)"))
		}
		t.print(w)
	}
}
