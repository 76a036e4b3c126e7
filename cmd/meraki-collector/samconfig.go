package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"meraki-collector/internal/app"
	"meraki-collector/internal/cli/preflight"
	"meraki-collector/internal/cli/samconfig"
	"meraki-collector/internal/cli/sizing"
	"meraki-collector/internal/groups"
	"meraki-collector/internal/telemetry/logging"
)

type samconfigCommand struct {
	all        bool
	stackName  string
	parameters []string
}

func newSamconfig() *cobra.Command {
	var s samconfigCommand
	cmd := &cobra.Command{
		Use:   "samconfig",
		Short: "Print a samconfig.toml that deploys these settings",
		Long: `Print a samconfig.toml that deploys the settings that check reads, with the memory
that plan suggests. Secrets appear only by reference: for one that is set as a
value, it uses a default name and says on standard error how to store it. A
setting that cannot reach the function unchanged is refused.`,
		Example: `  meraki-collector samconfig >samconfig.toml && make deploy
  meraki-collector samconfig --all >samconfig.toml && make deploy-fleet
  meraki-collector samconfig --parameter ReserveConcurrency=false >samconfig.toml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.run(cmd) },
	}
	addAllFlag(cmd, &s.all)
	cmd.Flags().StringVar(&s.stackName, "stack-name", "", "`name` of the stack, to upgrade one that has another (default: meraki-collector-<org id>)")
	cmd.Flags().StringArrayVar(&s.parameters, "parameter", nil, "`Name=value` for "+strings.Join(samconfig.StackOnly, ", ")+"; may be repeated")
	cmd.MarkFlagsMutuallyExclusive("all", "stack-name")
	return cmd
}

func (s samconfigCommand) run(cmd *cobra.Command) error {
	extra, err := samconfig.ParseExtra(s.parameters)
	if err != nil {
		return exitError{fmt.Errorf("--parameter %w", err), exitUsage}
	}
	a, err := loadApp(cmd)
	if err != nil {
		return err
	}
	translation, err := samconfig.Translate(a.Config)
	if err := cmp.Or(err, s.checkUsage(a)); err != nil {
		return exitError{err, exitUsage}
	}
	awsConfig, err := a.AWS(cmd.Context())
	if err != nil {
		return fmt.Errorf("finding the AWS region: %w", err)
	}
	members, err := s.members(cmd, a)
	if err != nil {
		return err
	}

	file := samconfig.File{Region: awsConfig.Region}
	for _, m := range members {
		title := fmt.Sprintf("%s (%s)", m.OrgID, m.Name)
		if m.Outcome == preflight.Skipped || m.Outcome == preflight.Failed {
			file.LeftOut = append(file.LeftOut, "Left out: "+title+": "+m.Detail)
			continue
		}
		parameters, err := translation.For(m.OrgID, m.Plan.Lambda.MemoryMB, extra)
		if err != nil {
			return exitError{err, exitUsage}
		}
		file.Stacks = append(file.Stacks, samconfig.Stack{
			Environment: s.environment(m.OrgID), Name: cmp.Or(s.stackName, "meraki-collector-"+m.OrgID), Comment: title, Parameters: parameters,
		})
	}
	if a.Config.Egress.Group != "" {
		file.Stacks = slices.Insert(file.Stacks, 0, samconfig.SharedTable)
	}
	if _, err := fmt.Fprint(cmd.OutOrStdout(), file); err != nil {
		return err
	}
	printDeployAdvice(cmd.ErrOrStderr(), file, translation)
	return fleetFailure(members, "the file leaves out these organizations")
}

var stackNamePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]{0,127}$`)

func (s samconfigCommand) checkUsage(a *app.App) error {
	if s.stackName != "" && !stackNamePattern.MatchString(s.stackName) {
		return errors.New("--stack-name must be a letter, then up to 127 letters, digits or dashes")
	}
	if err := cmp.Or(a.Config.RequireKey(), a.Config.RequireReceiver()); err != nil {
		return err
	}
	if s.all {
		return preflight.CheckShared(a)
	}
	return nil
}

// environment is "default" for one organization, so that a plain `sam deploy` finds it.
func (s samconfigCommand) environment(orgID string) string {
	if s.all {
		return "org-" + orgID
	}
	return "default"
}

// members returns the organizations to deploy, each with its plan.
func (s samconfigCommand) members(cmd *cobra.Command, a *app.App) ([]preflight.Member, error) {
	if s.all {
		return surveyFleet(cmd, a, sizing.Input{})
	}
	inv, err := readInventory(cmd, a)
	if err != nil {
		return nil, err
	}
	report := sizing.EstimateWithoutLevers(sizing.Input{Config: a.Config, Groups: groups.All(), Inventory: inv})
	if err := report.Refusal(a.Config); err != nil {
		return nil, exitError{err, exitIncomplete}
	}
	return []preflight.Member{{OrgID: a.Config.Meraki.OrgID, Name: inv.Org.Name, Outcome: preflight.OK, Plan: &report}}, nil
}

func printDeployAdvice(w io.Writer, file samconfig.File, t samconfig.Translation) {
	for _, line := range slices.Concat(file.LeftOut, t.Notices) {
		fmt.Fprintln(w, logging.Printable(line))
	}
	if file.Region == "" {
		fmt.Fprintln(w, "No AWS region is set, so the file names none. Set AWS_REGION and write it again.")
	}
	if t.Parameters["EgressGroup"] != "" {
		fmt.Fprintln(w, `An egress group needs the shared table, so deploy with "make deploy-fleet".`)
	}
	for _, secret := range t.ToStore {
		fmt.Fprintln(w, secret.Advice(file.Region))
	}
}
