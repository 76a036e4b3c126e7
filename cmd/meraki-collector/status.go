package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"meraki-collector/internal/app"
	"meraki-collector/internal/cli/status"
	"meraki-collector/internal/groups"
	"meraki-collector/internal/ledger/state"
	"meraki-collector/internal/telemetry/logging"
)

type statusCommand struct {
	dir, table, org, why string
	all, json            bool
}

// A condition is what status says about one organization.
type condition struct {
	status.Summary
	Settings *comparison `json:"settings,omitempty"`
}

func newStatus() *cobra.Command {
	var s statusCommand
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show how collection is going, or why a metric is missing",
		Long: `Show each group's interval, age, last error and series, the budget and the outbox,
from a deployed organization's table or a local state folder. It only reads, and
takes no lease. The exit code is 3 if it finds a problem. For a stack, it also
shows how the deployed settings differ from the local ones.

Without --state or a table, it uses ` + defaultStateDir + ` if the organization is there, and
otherwise finds its stack in the current AWS account and region.`,
		Example: `  meraki-collector status --org 123456
  meraki-collector status --state .state --why meraki_mr_clients_connected
  meraki-collector status --org 123456 --why 'Head office'
  meraki-collector status --all`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&s.org, "org", "", "organization id (default: MERAKI_EXPORTER_MERAKI__ORG_ID)")
	flags.StringVar(&s.dir, "state", "", "state folder of run or demo")
	flags.StringVar(&s.table, "table", "", "DynamoDB table (default: MERAKI_EXPORTER_STATE__TABLE)")
	flags.StringVar(&s.why, "why", "", "say in one sentence why series are missing, or how old they are, for the metric, group, device or network with this `name`")
	flags.BoolVar(&s.all, "all", false, "a line for each organization in the AWS account and region, or in --state")
	addJSONFlag(cmd, &s.json)
	cmd.MarkFlagsMutuallyExclusive("state", "table")
	for _, single := range []string{"org", "table", "why"} {
		cmd.MarkFlagsMutuallyExclusive("all", single)
	}
	known := groups.Known()
	completeWith(cmd, "why", slices.Concat(known.Families, known.Groups))
	return cmd
}

func (s statusCommand) run(cmd *cobra.Command) error {
	a, err := loadApp(cmd)
	if err != nil {
		return err
	}
	if cmd.Flag("why").Changed && s.why == "" {
		return exitError{errors.New("--why needs a metric, a group, a device or a network"), exitUsage}
	}
	places, err := s.locate(cmd.Context(), a)
	if err != nil {
		return err
	}
	if s.all {
		return s.runAll(cmd, a, places)
	}
	w := cmd.OutOrStdout()
	stored, err := places[0].read(cmd.Context(), a)
	if err != nil {
		if !s.json && s.why == "" { // a wrong setting may be why there is no state
			s.compareSettings(cmd.Context(), a, places[0]).print(w)
		}
		return err
	}
	if s.why != "" {
		answer, err := stored.Why(s.why)
		if err != nil {
			return exitError{err, exitUsage}
		} else if s.json {
			return printJSON(w, answer)
		}
		_, err = fmt.Fprintln(w, logging.Printable(answer.Sentence))
		return err
	}
	summary := condition{stored.Summary(), s.compareSettings(cmd.Context(), a, places[0])}
	if !s.json {
		printStatus(w, summary.Summary)
		summary.Settings.print(w)
	} else if err := printJSON(w, summary); err != nil {
		return err
	}
	return unwell([]condition{summary})
}

func (s statusCommand) runAll(cmd *cobra.Command, a *app.App, places []place) error {
	summaries := make([]condition, len(places))
	var reads errgroup.Group
	reads.SetLimit(4) // each holds a whole organization's state
	stop := showProgress(cmd.ErrOrStderr(), nil, fmt.Sprintf("Reading %d organizations", len(places)))
	for i, p := range places {
		reads.Go(func() error {
			if stored, err := p.read(cmd.Context(), a); err != nil {
				summaries[i].Summary = status.Summary{OrgID: p.org, Problems: []string{err.Error()}}
			} else {
				summaries[i].Summary = stored.Summary()
				summaries[i].Groups = nil
			}
			summaries[i].Settings = s.compareSettings(cmd.Context(), a, p)
			return cmd.Context().Err()
		})
	}
	err := reads.Wait()
	stop()
	if err != nil {
		return err
	}
	if !s.json {
		printFleet(cmd.OutOrStdout(), summaries)
	} else if err := printJSON(cmd.OutOrStdout(), summaries); err != nil {
		return err
	}
	return unwell(summaries)
}

func unwell(summaries []condition) error {
	var ids []string
	for _, s := range summaries {
		if len(s.Problems) > 0 {
			ids = append(ids, s.OrgID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return exitError{errors.New("found problems in organization " + strings.Join(ids, ", ")), exitIncomplete}
}

// A place is where an organization's state is: a folder, or a table and perhaps the stack that led to it.
type place struct{ org, dir, table, stack string }

func (p place) read(ctx context.Context, a *app.App) (stored *status.State, err error) {
	var store state.Store
	if p.dir != "" {
		store, err = state.OpenDir(p.dir, p.org)
	} else if client, awsErr := a.DynamoDB(ctx); awsErr != nil {
		err = awsErr
	} else {
		store = state.NewDynamo(client, p.table, p.org)
	}
	if err == nil {
		stored, err = status.Read(ctx, store, p.org, groups.All(), a.Clock.Now())
	}
	if errors.Is(err, status.ErrNoState) {
		err = fmt.Errorf("%w for organization %s in %s", err, p.org, cmp.Or(p.dir, "table "+p.table))
	}
	return stored, err
}

// locate returns the one organization asked for or, with --all, each of them.
func (s statusCommand) locate(ctx context.Context, a *app.App) ([]place, error) {
	org := cmp.Or(s.org, a.Config.Meraki.OrgID)
	table := cmp.Or(s.table, a.Config.State.Table)
	dir := cmp.Or(s.dir, defaultStateDir)
	local, err := state.Organizations(dir)
	found := map[string]place{}
	where := "the folder " + dir
	switch {
	case s.dir != "" || !s.all && table == "" && len(local) > 0 && (org == "" || slices.Contains(local, org)):
		if err != nil {
			return nil, err
		}
		if s.org == "" && len(local) == 1 { // a demo's folder need not hold the configured organization
			org = local[0]
		}
		for _, id := range local {
			found[id] = place{org: id, dir: dir}
		}
	case !s.all && org == "":
		return nil, exitError{errors.New("say which organization: --org ID, --state DIR or --all"), exitUsage}
	case !s.all && table != "":
		return []place{{org: org, table: table}}, nil
	default:
		cfg, err := a.AWS(ctx)
		if err != nil {
			return nil, err
		} else if cfg.Region == "" {
			return nil, exitError{errors.New("no AWS region: set AWS_REGION or AWS_PROFILE, or read a local folder with --state"), exitUsage}
		}
		deployments, err := status.Deployed(ctx, cfg)
		if err != nil {
			return nil, err
		}
		where = "this AWS account in " + cfg.Region
		for id, d := range deployments {
			found[id] = place{org: id, table: d.Table, stack: d.StackID}
		}
	}

	ids := slices.Sorted(maps.Keys(found))
	switch p, ok := found[org]; {
	case len(ids) == 0:
		return nil, errors.New("no organization was found in " + where)
	case s.all:
		return slices.SortedFunc(maps.Values(found), func(a, b place) int { return strings.Compare(a.org, b.org) }), nil
	case ok:
		return []place{p}, nil
	}
	return nil, exitError{fmt.Errorf("set --org to one of the organizations in %s: %s", where, strings.Join(ids, ", ")), exitUsage}
}
