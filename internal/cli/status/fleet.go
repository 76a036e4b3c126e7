package status

import (
	"context"
	"errors"
	"strings"

	"golang.org/x/sync/errgroup"

	"meraki-collector/internal/app"
	"meraki-collector/internal/cli/exit"
)

// A Condition is all that the status command says about one organization.
type Condition struct {
	Summary
	Settings *Comparison `json:"settings,omitempty"`
}

// ReadAll returns the condition of the organization at each place, without its groups.
// If an organization's state cannot be read, that is its problem. ReadAll fails only if ctx ends.
func ReadAll(ctx context.Context, a *app.App, places []Place) ([]Condition, error) {
	conditions := make([]Condition, len(places))
	var reads errgroup.Group
	reads.SetLimit(4) // each read holds a whole organization's state in memory
	for i, place := range places {
		reads.Go(func() error {
			conditions[i].Summary = place.briefSummary(ctx, a)
			conditions[i].Settings = place.compareSharedSettings(ctx, a)
			return ctx.Err()
		})
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	return conditions, nil
}

func (p Place) briefSummary(ctx context.Context, a *app.App) Summary {
	stored, err := p.Read(ctx, a)
	if err != nil {
		return Summary{OrgID: p.OrgID, Problems: []string{err.Error()}}
	}
	summary := stored.Summary()
	summary.Groups = nil
	return summary
}

// CheckProblems returns an error that names the organizations with problems, if there are any.
func CheckProblems(conditions ...Condition) error {
	var orgIDs []string
	for _, condition := range conditions {
		if len(condition.Problems) > 0 {
			orgIDs = append(orgIDs, condition.OrgID)
		}
	}
	if len(orgIDs) == 0 {
		return nil
	}
	return exit.Incomplete(errors.New("found problems in organization " + strings.Join(orgIDs, ", ")))
}
