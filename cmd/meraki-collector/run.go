package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"meraki-collector/internal/app"
	"meraki-collector/internal/cli/scrape"
	"meraki-collector/internal/config"
	"meraki-collector/internal/ledger/state"
	"meraki-collector/internal/output/text"
	"meraki-collector/internal/tick"
)

const defaultStateDir = ".state"

type runCommand struct {
	once        bool
	dir, listen string
}

func newRun() *cobra.Command {
	var r runCommand
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Collect from the real API, with no AWS",
		Long: `Run a tick each minute and send the results by remote write or OTLP, keeping state
in a folder. With --listen, serve /metrics, /health and /ready as well; a
receiver is then optional.

With --once, poll every enabled group to the end and keep no state. The series
go to standard output as Prometheus text or, if one is set, to the receiver.`,
		Example: `  meraki-collector run --state /var/lib/meraki-collector
  meraki-collector run --listen 127.0.0.1:9099
  meraki-collector run --once >meraki.prom`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return r.run(cmd) },
	}
	cmd.Flags().BoolVar(&r.once, "once", false, "poll everything once, then exit")
	cmd.Flags().StringVar(&r.dir, "state", defaultStateDir, "folder to keep state in")
	cmd.Flags().StringVar(&r.listen, "listen", "", "`address` to be scraped at, such as :9099 (default: nothing listens)")
	cmd.MarkFlagsMutuallyExclusive("once", "state")
	cmd.MarkFlagsMutuallyExclusive("once", "listen")
	return cmd
}

func (r runCommand) run(cmd *cobra.Command) error {
	a, err := loadApp(cmd)
	if err != nil {
		return err
	}
	if err := r.checkSettings(a.Config); err != nil {
		return exitError{err, exitUsage}
	}
	if r.once {
		return runOnce(cmd, a)
	}
	if a.Config.State.Table != "" || a.Config.Egress.Group != "" {
		a.Log.Warn("run uses no AWS table, so MERAKI_EXPORTER_STATE__TABLE and MERAKI_EXPORTER_EGRESS__GROUP have no effect on it")
	}
	if r.listen != "" {
		return r.serve(cmd.Context(), a)
	}
	return r.collect(cmd.Context(), a, nil)
}

func (r runCommand) checkSettings(cfg *config.Config) error {
	if cfg.Fixture == "" {
		if err := cfg.RequireKey(); err != nil {
			return err
		}
	}
	if r.listen != "" {
		if _, _, err := net.SplitHostPort(r.listen); err != nil {
			return fmt.Errorf("--listen must be HOST:PORT, or :PORT for every interface: %w", err)
		}
		return nil
	}
	if err := cfg.RequireReceiver(); err != nil && !r.once {
		return fmt.Errorf("%w; or add --listen :9099, to be scraped", err)
	}
	return nil
}

// serve collects while it answers scrapes, until either stops.
func (r runCommand) serve(ctx context.Context, a *app.App) error {
	listener, err := net.Listen("tcp", r.listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	a.Log.Info("listening", "address", listener.Addr().String())
	target := scrape.NewTarget(a.Clock)
	server := scrape.NewServer(target, a.Log)

	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error {
		defer server.Close()
		return r.collect(ctx, a, target)
	})
	both.Go(func() error {
		err := server.Serve(listener)
		if errors.Is(err, http.ErrServerClosed) {
			return nil
		}
		return fmt.Errorf("--listen: %w", err)
	})
	return both.Wait()
}

// collect ticks until ctx ends. The observer may be nil.
func (r runCommand) collect(ctx context.Context, a *app.App, observer tick.Observer) error {
	c, err := a.Collector(ctx)
	if err != nil {
		return err
	}
	c.Observer = observer
	if !a.Config.HasReceiver() {
		c.Destinations = nil
	}
	c.Store, err = claimStateFolder(ctx, r.dir, a.Config.Meraki.OrgID, state.OwnerRun)
	if err != nil {
		return err
	}
	return c.Run(ctx)
}

// A oneTickStore drops the chunks, since no later tick will read them.
type oneTickStore struct{ *state.Memory }

func (oneTickStore) PutChunks(context.Context, map[string][]byte, time.Time) error { return nil }

func runOnce(cmd *cobra.Command, a *app.App) error {
	// A pass waits for thousands of small answers. With one processor, no thread has to be woken to hand each over.
	if os.Getenv("GOMAXPROCS") == "" {
		before := runtime.GOMAXPROCS(1)
		defer runtime.GOMAXPROCS(before)
	}
	asText := !a.Config.HasReceiver()
	if asText && a.Config.Events.Stdout {
		a.Log.Warn("the series go to standard output, so MERAKI_EXPORTER_EVENTS__STDOUT has no effect on this run")
		a.Config.Events.Stdout = false
	}
	stop := showProgress(cmd.ErrOrStderr(), a, "Polling every group")
	defer stop()
	c, err := a.Collector(cmd.Context())
	if err != nil {
		return err
	}
	c.Store = oneTickStore{state.NewMemory()}
	if asText {
		c.Destinations = nil
	}
	summary, err := c.Once(cmd.Context())
	stop()
	if err != nil {
		return err
	}
	if asText {
		snapshot, catalogue, err := c.LiveSeries()
		if err != nil {
			return err
		}
		runtime.GC() // the text can then take the place of the collector's index, and not come on top of it
		if err := text.Write(cmd.OutOrStdout(), snapshot, catalogue); err != nil {
			return err
		}
	}
	if cmd.Context().Err() != nil {
		return exitError{errors.New("interrupted before every group was polled"), exitIncomplete}
	}
	if len(summary.Problems) > 0 {
		return exitError{fmt.Errorf("some data is missing: %s", strings.Join(summary.Problems.Details(), "; ")), exitIncomplete}
	}
	return nil
}
