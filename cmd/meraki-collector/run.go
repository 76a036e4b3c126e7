package main

import (
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"meraki-collector/internal/cli/exit"
	"meraki-collector/internal/cli/local"
	"meraki-collector/internal/config"
)

type runCommand struct {
	once     bool
	stateDir string
	listen   string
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
	cmd.Flags().StringVar(&r.stateDir, "state", local.DefaultStateDir, "folder to keep state in")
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
		return exit.Usage(err)
	}
	if r.once {
		stopProgress := showPollingProgress(cmd.ErrOrStderr(), a, "Polling every group")
		defer stopProgress()
		return local.Once(cmd.Context(), a, stopProgress)
	}
	if a.Config.State.Table != "" || a.Config.Egress.Group != "" {
		a.Log.Warn("run uses no AWS table, so MERAKI_EXPORTER_STATE__TABLE and MERAKI_EXPORTER_EGRESS__GROUP have no effect on it")
	}
	if r.listen != "" {
		return local.CollectAndServe(cmd.Context(), a, r.stateDir, r.listen)
	}
	return local.Collect(cmd.Context(), a, r.stateDir)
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
	if r.once {
		return nil
	}
	if err := cfg.RequireReceiver(); err != nil {
		return fmt.Errorf("%w; or add --listen :9099, to be scraped", err)
	}
	return nil
}
