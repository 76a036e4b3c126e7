package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"meraki-collector/internal/app"
	"meraki-collector/internal/cli/preflight"
	"meraki-collector/internal/cli/sizing"
)

// surveyFleet reads and sizes every organization that the key sees.
func surveyFleet(cmd *cobra.Command, a *app.App, pricing sizing.Input) ([]preflight.Member, error) {
	defer showProgress(cmd.ErrOrStderr(), a, "Reading every organization")()
	members, err := preflight.Survey(cmd.Context(), a, pricing)
	if errors.As(err, new(preflight.SettingError)) {
		return nil, exitError{err, exitUsage}
	}
	return members, err
}

// fleetFailure names the organizations that failed, after a command has done what it can for the rest.
func fleetFailure(members []preflight.Member, what string) error {
	var ids []string
	for _, m := range members {
		if m.Outcome == preflight.Failed {
			ids = append(ids, m.OrgID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return exitError{errors.New(what + ": " + strings.Join(ids, ", ")), exitIncomplete}
}
