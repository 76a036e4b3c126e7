package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"meraki-collector/internal/app"
	"meraki-collector/internal/cli/sizing"
	"meraki-collector/internal/config"
	"meraki-collector/internal/groups"
	"meraki-collector/internal/inventory"
)

type plan struct {
	simulation
	counts           sizing.Counts
	countFlags       *pflag.FlagSet
	prices, receiver string
	all, json        bool
}

func newPlan() *cobra.Command {
	p := plan{countFlags: pflag.NewFlagSet("counts", pflag.ContinueOnError)}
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
	p.addFlags(cmd, "")
	flags := cmd.Flags()
	flags.SortFlags = false
	p.countFlags.SortFlags = false
	flags.StringVar(&p.prices, "prices", "", "JSON file of prices to use in place of the built-in ones")
	flags.StringVar(&p.receiver, "receiver", "", "receiver to price: "+strings.Join(sizing.Receivers, ", ")+" (default: by the URL, or amp)")
	completeWith(cmd, "receiver", sizing.Receivers)
	addAllFlag(cmd, &p.all)
	addJSONFlag(cmd, &p.json)

	c := &p.counts
	p.countFlags.IntVar(&c.Networks, "networks", 0, "number of networks")
	for _, product := range []struct {
		*sizing.Spread
		devices, networks string
	}{
		{&c.Wireless, "aps", "wireless"}, {&c.Switch, "switches", "switch"}, {&c.Appliance, "appliances", "appliance"},
		{&c.Camera, "cameras", "camera"}, {&c.Sensor, "sensors", "sensor"}, {&c.Gateway, "gateways", "gateway"},
	} {
		p.countFlags.IntVar(&product.Devices, product.devices, 0, "number of "+product.networks+" devices")
		p.countFlags.IntVar(&product.Networks, product.networks+"-networks", 0, "networks that they are in (default: as many as can be)")
	}
	p.countFlags.IntVar(&c.Ports, "ports", 32, "mean access ports of a switch")
	flags.AddFlagSet(p.countFlags)
	cmd.MarkFlagsMutuallyExclusive("all", "shape")
	p.countFlags.VisitAll(func(f *pflag.Flag) { cmd.MarkFlagsMutuallyExclusive("all", f.Name) })
	return cmd
}

func (p *plan) run(cmd *cobra.Command) error {
	a, err := loadApp(cmd)
	if err != nil {
		return err
	}
	in := sizing.Input{Config: a.Config, Groups: groups.All(), Prices: sizing.ListPrices, Receiver: p.receiver}
	if p.receiver != "" && !slices.Contains(sizing.Receivers, p.receiver) {
		return exitError{fmt.Errorf("--receiver must be one of %s", strings.Join(sizing.Receivers, ", ")), exitUsage}
	}
	if p.prices != "" {
		document, err := os.ReadFile(p.prices)
		if err == nil {
			in.Prices, err = in.Prices.Override(document)
		}
		if err != nil {
			return exitError{fmt.Errorf("--prices: %w", err), exitUsage}
		}
	}
	if p.all {
		return p.runAll(cmd, a, in)
	}
	in.Inventory, err = p.inventory(cmd, a)
	if err != nil {
		return err
	}

	report := sizing.Estimate(in)
	if !p.json {
		printPlan(cmd.OutOrStdout(), in.Inventory.Org.Name, report)
	} else if err := printJSON(cmd.OutOrStdout(), report); err != nil {
		return err
	}
	if err := report.Refusal(a.Config); err != nil {
		return exitError{err, exitIncomplete}
	}
	return nil
}

func (p *plan) inventory(cmd *cobra.Command, a *app.App) (*inventory.Inventory, error) {
	counted := false
	p.countFlags.VisitAll(func(f *pflag.Flag) { counted = counted || f.Changed })
	simulated := cmd.Flag("shape").Changed || p.api != ""
	switch {
	case counted && simulated:
		return nil, exitError{errors.New("give either counts or a simulated organization, not both"), exitUsage}
	case counted:
		a.Config.NetworkFilter = config.NetworkFilter{} // the counts are of what is collected
		inv, err := p.counts.Inventory()
		if err != nil {
			return nil, exitError{err, exitUsage}
		}
		return inv, nil
	case simulated:
		if err := p.configure(a.Config); err != nil {
			return nil, exitError{err, exitUsage}
		}
	case a.Config.Fixture == "":
		if err := a.Config.RequireKey(); err != nil {
			return nil, exitError{fmt.Errorf("%w; or plan without one, from --shape or counts such as --aps", err), exitUsage}
		}
	}
	return readInventory(cmd, a)
}

func readInventory(cmd *cobra.Command, a *app.App) (*inventory.Inventory, error) {
	defer showProgress(cmd.ErrOrStderr(), a, "Reading the inventory")()
	client, err := a.Meraki()
	if err != nil {
		return nil, err
	}
	return a.Inventory(cmd.Context(), client)
}
