package main

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"meraki-collector/internal/app"
	"meraki-collector/internal/cli/demo"
	"meraki-collector/internal/cli/exit"
	"meraki-collector/internal/config"
	"meraki-collector/internal/fixture"
)

func addJSONFlag(cmd *cobra.Command, asJSON *bool) {
	cmd.Flags().BoolVar(asJSON, "json", false, "print JSON")
}

func addAllFlag(cmd *cobra.Command, all *bool) {
	cmd.Flags().BoolVar(all, "all", false, "every organization that the key sees, each with these settings")
}

func addSimulationFlags(cmd *cobra.Command, simulation *demo.Simulation, defaultShape string) {
	flags := cmd.Flags()
	flags.StringVar(&simulation.Shape, "shape", defaultShape, "size of the built-in organization: "+strings.Join(fixture.Shapes(), ", "))
	flags.StringVar(&simulation.API, "api", "", "URL of a simulated API on loopback, in place of the built-in organization")
	cmd.MarkFlagsMutuallyExclusive("shape", "api")
	completeWith(cmd, "shape", fixture.Shapes())
}

// completeWith has the shell offer these choices for a flag.
func completeWith(cmd *cobra.Command, flag string, choices []string) {
	complete := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc(flag, complete) // it fails only if there is no such flag
}

// loadSettings reads the environment and the file of --env-file. The default file need not exist; one that was named must.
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
		return nil, exit.Usage(err)
	}
	a := app.New(cfg, notices, cmd.ErrOrStderr(), fixture.Open)
	a.Stdout = cmd.OutOrStdout()
	return a, nil
}
