package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"meraki-collector/internal/app"
	"meraki-collector/internal/clock"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/logging"
	"meraki-collector/internal/schedule"
	"meraki-collector/internal/state"
	"meraki-collector/internal/tick"
)

type demo struct {
	simulation
	dir, metrics string
	length       time.Duration
}

func newDemo() *cobra.Command {
	var d demo
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run real ticks against a simulated organization",
		Long: `Run real ticks on a fast-forward clock that ends now, or goes on from where the
state in --state stopped. Nothing reaches Meraki or AWS. The series are
remote-written if MERAKI_EXPORTER_REMOTE_WRITE__URL is set.`,
		Example: "  meraki-collector demo\n  meraki-collector demo --shape large --for 5m --metrics large.prom",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return d.run(cmd) },
	}
	d.addFlags(cmd, "small")
	flags := cmd.Flags()
	flags.DurationVar(&d.length, "for", 15*time.Minute, "simulated time, at a tick a minute")
	flags.StringVar(&d.dir, "state", "", "folder to keep state in (default: none is kept)")
	flags.StringVar(&d.metrics, "metrics", "", "file to save the live series in, as Prometheus text")
	return cmd
}

func (d demo) run(cmd *cobra.Command) error {
	a, err := loadApp(cmd)
	if err != nil {
		return err
	}
	if err := d.prepare(cmd, a); err != nil {
		return exitError{err, exitUsage}
	}
	ctx, out, ticks := cmd.Context(), cmd.OutOrStdout(), int(d.length/schedule.TickPeriod)
	c, err := d.collector(ctx, a, ticks)
	if err != nil {
		return err
	}

	fmt.Fprintf(out, "%d ticks against %s, on a fast-forward clock.\n\n", ticks, cmp.Or(d.api, "the "+d.shape+" fixture organization"))
	const row = "%-5s  %6v  %6v  %6v  %8v  %9v  %12v\n"
	fmt.Fprintf(out, row, "tick", "calls", "budget", "groups", "left due", "series", "samples sent")
	var calls, budget, samples int
	groups := map[string]bool{}
	first := c.Clock.Now()
	for i := range ticks {
		scheduled := first.Add(time.Duration(i) * schedule.TickPeriod)
		if err := c.Clock.SleepUntil(ctx, scheduled); err != nil {
			return errors.New("interrupted")
		}
		s, err := c.Tick(ctx, scheduled)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, row, scheduled.Format("15:04"), s.Calls, s.Budget, len(s.Groups), s.Backlog, s.Series, s.Samples)
		calls, budget, samples = calls+s.Calls, budget+s.Budget, samples+s.Samples
		for _, name := range s.Groups {
			groups[name] = true
		}
	}
	destination := "to the receiver"
	if c.Receiver == nil {
		destination = "(counted only: no remote-write URL is set)"
	}
	fmt.Fprintf(out, "\n%d API calls of a budget of %d; %d groups run; %d samples sent %s.\n", calls, budget, len(groups), samples, destination)
	if err := printExamples(out, c); err != nil {
		return err
	}
	if d.metrics != "" {
		if err := saveText(d.metrics, c); err != nil {
			return err
		}
	}
	fmt.Fprint(out, `
Next: see every series with "demo --metrics demo.prom", or try your own organization:
  export MERAKI_EXPORTER_MERAKI__API_KEY=...
  meraki-collector check     # proves the key, organization and receiver
  meraki-collector plan      # calls, series and cost, before you deploy
`)
	return nil
}

func (d demo) prepare(cmd *cobra.Command, a *app.App) error {
	cfg := a.Config
	if d.length < schedule.TickPeriod {
		return errors.New("--for must be at least 1m")
	}
	if cfg.Logging.Level == slog.LevelInfo {
		cfg.Logging.Level = slog.LevelWarn // the table says what each tick's log line would
		a.Log = logging.New(cmd.ErrOrStderr(), cfg.Logging)
	}
	return d.configure(cfg)
}

func (d demo) collector(ctx context.Context, a *app.App, ticks int) (*tick.Collector, error) {
	start := time.Now().Add(-time.Duration(ticks) * schedule.TickPeriod)
	a.Clock = clock.NewFastForward(start)
	c, err := a.Collector(ctx)
	if err != nil {
		return nil, err
	}
	if c.Store = state.NewMemory(); d.dir == "" {
		return c, nil
	}
	store, err := state.OpenDir(d.dir, a.Config.Meraki.OrgID)
	if err != nil {
		return nil, err
	}
	stored, err := ledger.Open(ctx, store, nil)
	if err != nil {
		return nil, err
	}
	if n := len(stored.Ticks); n > 0 {
		a.Clock = clock.NewFastForward(stored.Ticks[n-1].Add(schedule.TickPeriod))
		if c, err = a.Collector(ctx); err != nil {
			return nil, err
		}
	}
	c.Store = store
	return c, nil
}

func printExamples(out io.Writer, c *tick.Collector) error {
	wanted := []string{
		"meraki_device_up", "meraki_mr_clients_connected", "meraki_ms_port_status",
		"meraki_mx_uplink_latency_seconds", "meraki_mt_temperature_celsius",
	}
	examples := make([]string, len(wanted))
	if c.Ledger() == nil {
		return nil
	}
	for samples, err := range c.Ledger().Live() {
		if err != nil {
			return err
		}
		for _, s := range samples {
			if i := slices.Index(wanted, s.Name); i >= 0 && examples[i] == "" {
				examples[i] = "  " + logging.Printable(s.String()) + "\n"
			}
		}
	}
	_, err := fmt.Fprint(out, "\nSome of the series:\n", strings.Join(examples, ""))
	return err
}

func saveText(path string, c *tick.Collector) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(c.WriteText(file), file.Close())
}
