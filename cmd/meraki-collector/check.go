package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"meraki-collector/internal/app"
	"meraki-collector/internal/preflight"
)

func newCheck() *cobra.Command {
	var asJSON, scraped bool
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Prove the settings, key, organization, filter, plan and receiver",
		Long: `Prove the settings, key, organization, network filter, plan and receiver, before
a stack exists. It makes a few read-only calls to Meraki, and sends each receiver
one sample of ` + preflight.TestSeries + `. Each failure says what to change.`,
		Example: "  meraki-collector check\n  meraki-collector check --env-file prod.env --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			results := runChecks(cmd, scraped)
			failure, w := checkFailure(results), cmd.OutOrStdout()
			if asJSON {
				if err := printJSON(w, map[string]any{"ok": failure == nil, "checks": results}); err != nil {
					return err
				}
				return failure
			}
			colours := map[preflight.Outcome]colour{preflight.OK: green, preflight.Warning: yellow, preflight.Failed: red, preflight.Skipped: faint}
			for _, r := range results {
				paint(w, colours[r.Outcome], fmt.Sprintf("%-7s", r.Outcome))
				fmt.Fprintf(w, "  %-12s  %s\n", r.Step, r.Detail)
			}
			if failure == nil {
				start := "sam build && sam deploy --guided"
				if scraped {
					start = "meraki-collector run --listen :9099"
				}
				fmt.Fprintf(w, "\nReady. Next: \"meraki-collector plan\" for the cost, then \"%s\".\n", start)
			}
			return failure
		},
	}
	cmd.Flags().BoolVar(&scraped, "scraped", false, "the collector will run with --listen, and so needs no receiver")
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func runChecks(cmd *cobra.Command, scraped bool) []preflight.Result {
	cfg, notices, err := loadSettings(cmd)
	var a *app.App
	if err == nil {
		a = app.New(cfg, nil, cmd.ErrOrStderr())
		defer showProgress(cmd.ErrOrStderr(), a, "Checking")()
	}
	return preflight.Run(cmd.Context(), a, notices, err, scraped)
}

// checkFailure names the steps that failed, with the exit code of the gravest.
func checkFailure(results []preflight.Result) error {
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
