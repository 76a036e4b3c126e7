package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"meraki-collector/internal/app"
	"meraki-collector/internal/state"
)

const defaultStateDir = ".state"

func newRun() *cobra.Command {
	var once bool
	var dir string
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Collect from the real API, with no AWS",
		Long: `Run a tick each minute and remote-write the results, keeping state in a folder.

With --once, poll every enabled group to the end and keep no state. The series
go to standard output as Prometheus text or, if a URL is set, to the receiver.`,
		Example: "  meraki-collector run --state /var/lib/meraki-collector\n  meraki-collector run --once >meraki.prom",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			a, err := loadApp(cmd)
			if err != nil {
				return err
			}
			if a.Config.Fixture == "" {
				err = a.Config.RequireKey()
			}
			if err == nil && !once {
				err = a.Config.RequireReceiver()
			}
			if err != nil {
				return exitError{err, exitUsage}
			}
			if once {
				return runOnce(cmd, a)
			}
			if a.Config.State.Table != "" || a.Config.Egress.Group != "" {
				a.Log.Warn("run uses no AWS table, so MERAKI_EXPORTER_STATE__TABLE and MERAKI_EXPORTER_EGRESS__GROUP have no effect on it")
			}
			c, err := a.Collector(cmd.Context())
			if err != nil {
				return err
			}
			c.Store, err = claimStateFolder(cmd.Context(), dir, a.Config.Meraki.OrgID, state.OwnerRun)
			if err != nil {
				return err
			}
			return c.Run(cmd.Context())
		},
	}
	cmd.Flags().BoolVar(&once, "once", false, "poll everything once, then exit")
	cmd.Flags().StringVar(&dir, "state", defaultStateDir, "folder to keep state in")
	cmd.MarkFlagsMutuallyExclusive("once", "state")
	return cmd
}

// A oneTickStore drops the chunks, since no later tick will read them.
type oneTickStore struct{ *state.Memory }

func (oneTickStore) PutChunks(context.Context, map[string][]byte, time.Time) error { return nil }

func runOnce(cmd *cobra.Command, a *app.App) error {
	stop := showProgress(cmd.ErrOrStderr(), a, "Polling every group")
	defer stop()
	c, err := a.Collector(cmd.Context())
	if err != nil {
		return err
	}
	c.Store = oneTickStore{state.NewMemory()}
	asText := a.Config.RemoteWrite.URL == ""
	if asText {
		c.Destinations = nil
	}
	summary, err := c.Once(cmd.Context())
	if stop(); err != nil {
		return err
	}
	if asText {
		if err := c.WriteText(cmd.OutOrStdout()); err != nil {
			return err
		}
	}
	if cmd.Context().Err() != nil {
		return exitError{errors.New("interrupted before every group was polled"), exitIncomplete}
	}
	if len(summary.Problems) > 0 {
		return exitError{fmt.Errorf("some series are missing: %s", strings.Join(summary.Problems.Details(), "; ")), exitIncomplete}
	}
	return nil
}
