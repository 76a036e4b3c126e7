package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"meraki-collector/internal/config"
	"meraki-collector/internal/fixture"
)

// A simulation is the organization that flags put in place of the real one.
type simulation struct{ shape, api string }

func (s *simulation) addFlags(cmd *cobra.Command, shape string) {
	cmd.Flags().StringVar(&s.shape, "shape", shape, "size of the built-in organization: "+strings.Join(fixture.Shapes(), ", "))
	cmd.Flags().StringVar(&s.api, "api", "", "URL of a simulated API on loopback, in place of the built-in organization")
	cmd.MarkFlagsMutuallyExclusive("shape", "api")
	completeWith(cmd, "shape", fixture.Shapes())
}

func (s simulation) configure(cfg *config.Config) error {
	if s.api == "" {
		cfg.Fixture = s.shape
		if !slices.Contains(fixture.Shapes(), s.shape) {
			return fmt.Errorf("--shape must be one of %s", strings.Join(fixture.Shapes(), ", "))
		}
		return nil
	}
	// A fast-forward clock would flood a real API, so only loopback will do.
	u, err := url.Parse(s.api)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("--api must be a URL such as http://127.0.0.1:8099")
	}
	if address, _ := netip.ParseAddr(u.Hostname()); !address.IsLoopback() && u.Hostname() != "localhost" {
		return errors.New("--api must be on loopback: it is for simulated APIs, and the demo does not keep to the rate limit in real time")
	}
	u.Path = cmp.Or(strings.TrimRight(u.Path, "/"), "/api/v1")
	cfg.Fixture = ""
	cfg.Meraki.BaseURL = u.String()
	cfg.Meraki.APIKey = fixture.APIKey
	cfg.Meraki.APIKeySecret = "" // a real key has no business there
	return nil
}
