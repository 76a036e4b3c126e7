package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"meraki-collector/internal/app"
	"meraki-collector/internal/cli/preflight"
	"meraki-collector/internal/fixture"
	"meraki-collector/internal/telemetry/logging"
)

type checkCommand struct {
	preflight.Options
	json bool
}

func newCheck() *cobra.Command {
	var c checkCommand
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Prove the settings, key, organization, filter, plan and receiver",
		Long: `Prove the settings, key, organization, network filter, plan and receiver, before
a stack exists. It makes a few read-only calls to Meraki, and sends each receiver
one sample of ` + preflight.TestSeries + `. Given AWS credentials, it reads the account's
Lambda concurrency quota. Each failure says what to change.`,
		Example: "  meraki-collector check\n  meraki-collector check --all\n  meraki-collector check --env-file prod.env --json",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	cmd.Flags().BoolVar(&c.Scraped, "scraped", false, "the collector will run with --listen, and so needs no receiver")
	addAllFlag(cmd, &c.All)
	addJSONFlag(cmd, &c.json)
	cmd.MarkFlagsMutuallyExclusive("scraped", "all")
	return cmd
}

func (c checkCommand) run(cmd *cobra.Command) error {
	results, members := c.runChecks(cmd)
	failure := checkFailure(results, members)
	w := cmd.OutOrStdout()
	if c.json {
		report := map[string]any{"ok": failure == nil, "checks": results}
		if c.All {
			report["organizations"] = members
		}
		return cmp.Or(printJSON(w, report), failure)
	}
	for _, r := range results {
		if r.Step == preflight.FleetStep {
			for _, m := range members {
				printOutcome(w, m.Outcome, m.OrgID, m.Name+": "+m.Detail)
			}
		}
		printOutcome(w, r.Outcome, r.Step, r.Detail)
	}
	if failure == nil {
		fmt.Fprintf(w, "\nReady. Next: %s.\n", c.next(cmd))
	}
	return failure
}

var outcomeColours = map[preflight.Outcome]colour{preflight.OK: green, preflight.Warning: yellow, preflight.Failed: red, preflight.Skipped: faint}

func printOutcome(w io.Writer, outcome preflight.Outcome, subject, detail string) {
	paint(w, outcomeColours[outcome], fmt.Sprintf("%-7s", outcome))
	fmt.Fprintln(w, logging.Printable(fmt.Sprintf("  %-12s  %s", subject, detail)))
}

func (c checkCommand) next(cmd *cobra.Command) string {
	sameFile := ""
	if cmd.Flag("env-file").Changed {
		sameFile = ", each with the same --env-file"
	}
	switch {
	case c.Scraped:
		return `"meraki-collector plan" for the cost and "meraki-collector run --listen :9099"` + sameFile
	case c.All:
		return `"meraki-collector plan --all" for each one's cost and "meraki-collector samconfig --all >samconfig.toml"` + sameFile + `, then "make deploy-fleet"`
	}
	return `"meraki-collector plan" for the cost and "meraki-collector samconfig >samconfig.toml"` + sameFile + `, then "make deploy"`
}

func (c checkCommand) runChecks(cmd *cobra.Command) ([]preflight.Result, []preflight.Member) {
	cfg, notices, err := loadSettings(cmd)
	var a *app.App
	if err == nil {
		a = app.New(cfg, nil, cmd.ErrOrStderr(), fixture.Open)
		defer showProgress(cmd.ErrOrStderr(), a, "Checking")()
	}
	return preflight.Run(cmd.Context(), a, notices, err, c.Options)
}

// checkFailure names the steps and organizations that failed, with the exit code of the gravest.
func checkFailure(results []preflight.Result, members []preflight.Member) error {
	for _, m := range members {
		results = append(slices.Clip(results), preflight.Result{Step: "organization " + m.OrgID, Err: m.Err})
	}
	var failed []string
	code := exitIncomplete
	for _, r := range results {
		switch {
		case r.Err == nil:
			continue
		case errors.As(r.Err, new(preflight.SettingError)):
			code = min(code, exitUsage)
		case !errors.As(r.Err, new(preflight.OverBudgetError)):
			code = exitFailed
		}
		failed = append(failed, r.Step)
	}
	if len(failed) == 0 {
		return nil
	}
	return exitError{errors.New("check failed: " + strings.Join(failed, ", ")), code}
}
