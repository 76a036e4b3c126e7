// Command meraki-collector runs, sizes and inspects the collector without AWS.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"meraki-collector/internal/app"
	"meraki-collector/internal/config"
	"meraki-collector/internal/fixture"
	"meraki-collector/internal/telemetry/logging"
	"meraki-collector/internal/telemetry/version"
)

// Exit codes.
const (
	exitFailed     = 1
	exitUsage      = 2 // a bad flag or setting
	exitIncomplete = 3 // it ran, but not everything is as asked: data is missing, or the plan is over budget
)

// An exitError is an error with an exit code other than exitFailed.
type exitError struct {
	error
	code int
}

func main() {
	app.LimitMemory(300 << 20) // only tens of thousands of devices come close
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	code := execute(ctx, newRoot())
	stop()
	os.Exit(code)
}

func execute(ctx context.Context, root *cobra.Command) int {
	root.SetOut(guardTerminal(root.OutOrStdout()))
	root.SetErr(guardTerminal(root.ErrOrStderr()))
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmd.ValidateFlagGroups() // cobra would do it only after this
		started = err == nil
		return err
	}
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	root.PrintErrln("meraki-collector:", logging.Printable(err.Error()))
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	if !started {
		return exitUsage
	}
	return exitFailed
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "meraki-collector",
		Short: "Collect Cisco Meraki metrics for Prometheus",
		Long: `Collect Cisco Meraki metrics for Prometheus.

Settings are MERAKI_EXPORTER_* variables, from the environment or a .env file.

Exit codes: 0 done; 1 failed; 2 a bad flag or setting; 3 ran, but some
data is missing, or the plan is over budget.`,
		Example: `  meraki-collector demo          # no key needed
  meraki-collector check         # prove the key, organization and receiver
  meraki-collector plan          # calls, series and cost
  meraki-collector run --once    # every metric once, as text
  meraki-collector samconfig     # these settings, for sam deploy
  meraki-collector status --all  # every deployed organization`,
		Version:       fmt.Sprintf("%s (%s)", version.Version, version.Commit),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().String("env-file", ".env", "settings file; the environment takes precedence")
	root.AddCommand(newDemo(), newCheck(), newPlan(), newRun(), newSamconfig(), newStatus())
	return root
}

func addJSONFlag(cmd *cobra.Command, asJSON *bool) {
	cmd.Flags().BoolVar(asJSON, "json", false, "print JSON")
}

func addAllFlag(cmd *cobra.Command, all *bool) {
	cmd.Flags().BoolVar(all, "all", false, "every organization that the key sees, each with these settings")
}

func completeWith(cmd *cobra.Command, flag string, choices []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

// loadSettings reads the settings. The default file need not exist; one that was named must.
func loadSettings(cmd *cobra.Command) (*config.Config, []string, error) {
	file := cmd.Flag("env-file")
	cfg, notices, err := app.Settings(os.Environ(), file.Value.String())
	if errors.Is(err, fs.ErrNotExist) && !file.Changed {
		return app.Settings(os.Environ(), "")
	}
	return cfg, notices, err
}

func loadApp(cmd *cobra.Command) (*app.App, error) {
	cfg, notices, err := loadSettings(cmd)
	if err != nil {
		return nil, exitError{err, exitUsage}
	}
	a := app.New(cfg, notices, cmd.ErrOrStderr(), fixture.Open)
	a.Stdout = cmd.OutOrStdout()
	return a, nil
}
