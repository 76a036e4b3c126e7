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
	"meraki-collector/internal/fixture"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/ledger/state"
	"meraki-collector/internal/schedule"
	"meraki-collector/internal/telemetry/logging"
	"meraki-collector/internal/tick"
)

const demoNextSteps = `
Next: see every series with "demo --metrics demo.prom", or try your own organization:
  read -rs MERAKI_EXPORTER_MERAKI__API_KEY   # paste the key; it is not shown or saved
  export MERAKI_EXPORTER_MERAKI__API_KEY
  meraki-collector check                     # proves the key, organization and receiver
  meraki-collector plan                      # calls, series and cost, before you deploy
`

type demo struct {
	simulation
	dir, metrics, events string
	length               time.Duration
	send                 bool
}

func newDemo() *cobra.Command {
	var d demo
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run real ticks against a simulated organization",
		Long: `Run real ticks on a fast-forward clock that ends now, or goes on from where the
state in --state stopped. Nothing reaches Meraki, and without --send nothing
reaches a receiver or AWS, whatever is set.

It goes on through ticks that fail, and then exits with 1.`,
		Example: "  meraki-collector demo\n  meraki-collector demo --shape large --for 5m --metrics large.prom",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return d.run(cmd) },
	}
	d.addFlags(cmd, "small")
	flags := cmd.Flags()
	flags.DurationVar(&d.length, "for", 15*time.Minute, "simulated time, at a tick a minute")
	flags.StringVar(&d.dir, "state", "", "folder to keep state in, other than that of run (default: none is kept)")
	flags.StringVar(&d.metrics, "metrics", "", "file to save the live series in, as Prometheus text")
	flags.StringVar(&d.events, "events", "", "file to append the events to, as JSON lines")
	flags.BoolVar(&d.send, "send", false, "send the invented series to the receivers in the settings")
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
	c, err := d.collector(cmd.Context(), a)
	if err != nil {
		return err
	}
	if d.events != "" {
		file, err := os.OpenFile(d.events, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return exitError{fmt.Errorf("--events: %w", err), exitUsage}
		}
		defer func() { _ = file.Close() }() // every write has been checked
		c.EventDestinations = append(c.EventDestinations, app.LinesTo("file", guardTerminal(file)))
	}
	out := cmd.OutOrStdout()
	failures, err := d.runTicks(cmd.Context(), out, c)
	if err != nil {
		return err
	}
	if err := printExamples(out, c); err != nil {
		return err
	}
	// After a tick that could not commit there are no series to save.
	if d.metrics != "" && c.Ledger() != nil {
		if err := saveText(d.metrics, c); err != nil {
			return err
		}
	}
	if len(failures) > 0 {
		return fmt.Errorf("%d of %d ticks failed; the first: %w", len(failures), d.ticks(), failures[0])
	}
	fmt.Fprint(out, demoNextSteps)
	return nil
}

func (d demo) ticks() int { return int(d.length / schedule.TickPeriod) }

// runTicks prints a row for each tick, and then the totals. It returns why ticks failed.
func (d demo) runTicks(ctx context.Context, out io.Writer, c *tick.Collector) ([]error, error) {
	fmt.Fprintf(out, "%d ticks against %s, on a fast-forward clock.\n\n", d.ticks(), cmp.Or(d.api, "the "+d.shape+" fixture organization"))
	const row = "%-5s  %6v  %6v  %6v  %8v  %9v  %9v%s\n"
	fmt.Fprintf(out, row, "tick", "calls", "budget", "groups", "left due", "series", "samples", "")
	var calls, budget, samples int
	var failures []error
	groups := map[string]bool{}
	done := 0
	for scheduled := c.Clock.Now(); done < d.ticks(); scheduled = scheduled.Add(schedule.TickPeriod) {
		if err := c.Clock.SleepUntil(ctx, scheduled); err != nil {
			return nil, errors.New("interrupted")
		}
		s, err := c.Tick(ctx, scheduled)
		// A demo that was killed leaves its lease, and only this clock can outlast that.
		if s.LeaseHeld {
			continue
		}
		done++
		note := ""
		if err != nil {
			failures = append(failures, err)
			note = "  failed: " + logging.Printable(err.Error())
		} else if len(s.Problems) > 0 {
			note = "  problem: " + logging.Printable(s.Problems[0].Detail)
		}
		fmt.Fprintf(out, row, scheduled.Format("15:04"), s.Calls, s.Budget, len(s.Groups), s.Backlog, s.Series, s.Samples, note)
		calls += s.Calls
		budget += s.Budget
		samples += s.Samples
		for _, name := range s.Groups {
			groups[name] = true
		}
	}
	fate := "counted, and none sent without --send"
	if d.send {
		fate = "sent to the receiver"
	}
	fmt.Fprintf(out, "\n%d API calls of a budget of %d; %d groups run; %d samples %s.\n", calls, budget, len(groups), samples, fate)
	return failures, nil
}

func (d demo) prepare(cmd *cobra.Command, a *app.App) error {
	cfg := a.Config
	if d.length < schedule.TickPeriod {
		return errors.New("--for must be at least 1m")
	}
	if !d.send {
		// The settings may well name the receivers of a real organization.
		cfg.RemoteWrite.URL = ""
		cfg.OTLP.URL = ""
		cfg.Events.OTLP.URL = ""
	} else if err := cfg.RequireReceiver(); err != nil {
		return fmt.Errorf("--send: %w", err)
	}
	cfg.Events.File = d.events
	if cfg.Logging.Level == slog.LevelInfo {
		cfg.Logging.Level = slog.LevelWarn // the table says what each tick's log line would
		a.Log = logging.New(cmd.ErrOrStderr(), cfg.Logging)
	}
	return d.configure(cfg)
}

// collector returns a collector whose clock stands at the first tick.
func (d demo) collector(ctx context.Context, a *app.App) (*tick.Collector, error) {
	start := time.Now().Add(-time.Duration(d.ticks()) * schedule.TickPeriod)
	a.Clock = fixture.NewClock(start)
	a.WrapMerakiTransport = fixture.Dated
	a.WrapReceiverTransport = fixture.Dated
	store, err := d.store(ctx, a)
	if err != nil {
		return nil, err
	}
	stored, err := ledger.Open(ctx, store, nil)
	if err != nil {
		return nil, err
	}
	if len(stored.Ticks) > 0 {
		lastTick := stored.Ticks[len(stored.Ticks)-1]
		a.Clock = fixture.NewClock(lastTick.Add(schedule.TickPeriod))
	}
	c, err := a.Collector(ctx)
	if err != nil {
		return nil, err
	}
	c.Store = store
	return c, nil
}

func (d demo) store(ctx context.Context, a *app.App) (state.Store, error) {
	if d.dir == "" {
		return state.NewMemory(), nil
	}
	client, err := a.Meraki()
	if err != nil {
		return nil, err
	}
	if err := a.FindOrganization(ctx, client); err != nil {
		return nil, err
	}
	return claimStateFolder(ctx, d.dir, a.Config.Meraki.OrgID, state.OwnerDemo)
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
	for samples, err := range c.Ledger().Snapshot().Live() {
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
	return errors.Join(printSeries(guardTerminal(file), c), file.Close())
}
