package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"meraki-collector/internal/app"
	"meraki-collector/internal/cli/demo"
	"meraki-collector/internal/cli/exit"
	"meraki-collector/internal/cli/preflight"
	"meraki-collector/internal/cli/sizing"
	"meraki-collector/internal/config"
	"meraki-collector/internal/groups"
	"meraki-collector/internal/inventory"
)

type planCommand struct {
	simulation demo.Simulation
	counts     sizing.Counts
	countFlags *pflag.FlagSet // the flags that fill in counts
	pricesFile string
	receiver   string
	all        bool
	json       bool
}

func newPlan() *cobra.Command {
	var p planCommand
	cmd := &cobra.Command{
		Use:   "plan",
		Short: "Predict API calls, series and cost",
		Long: `Predict API calls, intervals, series, Lambda memory and monthly cost under the
current settings. The organization is the real one (read in a few calls), a
simulated one, or one described by counts.

It shows the families with the most series, and ranks the levers by the dollars
they save. If the plan is over the API budget, it ranks them by calls too, and
the exit code is 3 unless MERAKI_EXPORTER_COLLECTORS__PROFILE is set.`,
		Example: `  meraki-collector plan
  meraki-collector plan --all
  meraki-collector plan --shape large --json
  meraki-collector plan --networks 300 --aps 1200 --switches 450 --appliances 300`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return p.run(cmd) },
	}
	addSimulationFlags(cmd, &p.simulation, "")
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&p.pricesFile, "prices", "", "JSON file of prices to use in place of the built-in ones")
	flags.StringVar(&p.receiver, "receiver", "",
		"receiver to price: "+strings.Join(sizing.Receivers, ", ")+" (default: by the URL, or amp)")
	completeWith(cmd, "receiver", sizing.Receivers)
	addAllFlag(cmd, &p.all)
	addJSONFlag(cmd, &p.json)

	p.countFlags = newCountFlags(&p.counts)
	flags.AddFlagSet(p.countFlags)
	cmd.MarkFlagsMutuallyExclusive("all", "shape")
	p.countFlags.VisitAll(func(flag *pflag.Flag) { cmd.MarkFlagsMutuallyExclusive("all", flag.Name) })
	return cmd
}

func newCountFlags(counts *sizing.Counts) *pflag.FlagSet {
	flags := pflag.NewFlagSet("counts", pflag.ContinueOnError)
	flags.SortFlags = false
	addProduct := func(spread *sizing.Spread, devicesFlag, product string) {
		flags.IntVar(&spread.Devices, devicesFlag, 0, "number of "+product+" devices")
		flags.IntVar(&spread.Networks, product+"-networks", 0, "networks that they are in (default: as many as can be)")
	}
	flags.IntVar(&counts.Networks, "networks", 0, "number of networks")
	addProduct(&counts.Wireless, "aps", "wireless")
	addProduct(&counts.Switch, "switches", "switch")
	addProduct(&counts.Appliance, "appliances", "appliance")
	addProduct(&counts.Camera, "cameras", "camera")
	addProduct(&counts.Sensor, "sensors", "sensor")
	addProduct(&counts.Gateway, "gateways", "gateway")
	flags.IntVar(&counts.Ports, "ports", 32, "mean access ports of a switch")
	return flags
}

func (p planCommand) run(cmd *cobra.Command) error {
	a, err := loadApp(cmd)
	if err != nil {
		return err
	}
	if p.receiver != "" && !slices.Contains(sizing.Receivers, p.receiver) {
		return exit.Usage(fmt.Errorf("--receiver must be one of %s", strings.Join(sizing.Receivers, ", ")))
	}
	prices, err := p.prices()
	if err != nil {
		return exit.Usage(fmt.Errorf("--prices: %w", err))
	}
	if p.all {
		return p.runAll(cmd, a, preflight.Pricing{Prices: prices, Receiver: p.receiver})
	}
	inv, err := p.inventory(cmd, a)
	if err != nil {
		return err
	}

	report := sizing.Estimate(sizing.Input{Config: a.Config, Groups: groups.All(), Inventory: inv, Prices: prices, Receiver: p.receiver})
	overBudget := report.CheckBudgets(a.Config)
	if p.json {
		return cmp.Or(printJSON(cmd.OutOrStdout(), report), overBudget)
	}
	printPlan(cmd.OutOrStdout(), inv.Org.Name, report)
	return overBudget
}

func (p planCommand) prices() (sizing.Prices, error) {
	if p.pricesFile == "" {
		return sizing.ListPrices, nil
	}
	document, err := os.ReadFile(p.pricesFile)
	if err != nil {
		return sizing.Prices{}, err
	}
	return sizing.ListPrices.Override(document)
}

// inventory returns that of the organization which the flags choose: one made up from counts, a simulated one or the real one.
func (p planCommand) inventory(cmd *cobra.Command, a *app.App) (*inventory.Inventory, error) {
	counted := false
	p.countFlags.VisitAll(func(flag *pflag.Flag) { counted = counted || flag.Changed })
	simulated := cmd.Flag("shape").Changed || p.simulation.API != ""
	switch {
	case counted && simulated:
		return nil, exit.Usage(errors.New("give either counts or a simulated organization, not both"))
	case counted:
		a.Config.NetworkFilter = config.NetworkFilter{} // the counts are of what is collected
		inv, err := p.counts.Inventory()
		if err != nil {
			return nil, exit.Usage(err)
		}
		return inv, nil
	case simulated:
		if err := p.simulation.Configure(a.Config); err != nil {
			return nil, err
		}
	case a.Config.Fixture == "":
		if err := a.Config.RequireKey(); err != nil {
			return nil, exit.Usage(fmt.Errorf("%w; or plan without one, from --shape or counts such as --aps", err))
		}
	}
	return readInventory(cmd, a)
}

func readInventory(cmd *cobra.Command, a *app.App) (*inventory.Inventory, error) {
	stopProgress := showPollingProgress(cmd.ErrOrStderr(), a, "Reading the inventory")
	defer stopProgress()
	client, err := a.Meraki()
	if err != nil {
		return nil, err
	}
	return a.Inventory(cmd.Context(), client)
}
