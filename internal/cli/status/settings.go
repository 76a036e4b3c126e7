package status

import (
	"context"

	"meraki-collector/internal/app"
	"meraki-collector/internal/cli/samconfig"
)

// A Comparison is between a stack's settings and the local ones.
type Comparison struct {
	Differences []samconfig.Difference `json:"differences"`
	Error       string                 `json:"error,omitempty"` // why they could not be compared
}

// CompareSettings returns nil unless there is both a stack and local settings that are meant for its organization.
func (p Place) CompareSettings(ctx context.Context, a *app.App) *Comparison {
	localOrgID := a.Config.Meraki.OrgID
	if localOrgID != "" && localOrgID != p.OrgID {
		return nil
	}
	return p.compareSharedSettings(ctx, a)
}

// compareSharedSettings takes the local settings to be meant for every organization, whichever one they name.
func (p Place) compareSharedSettings(ctx context.Context, a *app.App) *Comparison {
	if p.StackID == "" || !samconfig.DescribesAStack(a.Config) {
		return nil
	}
	differences, err := settingsDifferences(ctx, a, p.StackID)
	if err != nil {
		return &Comparison{Error: err.Error()}
	}
	return &Comparison{Differences: differences}
}

func settingsDifferences(ctx context.Context, a *app.App, stackID string) ([]samconfig.Difference, error) {
	translation, err := samconfig.Translate(a.Config)
	if err != nil {
		return nil, err
	}
	awsConfig, err := a.AWS(ctx)
	if err != nil {
		return nil, err
	}
	deployed, err := stackParameters(ctx, awsConfig, stackID)
	if err != nil {
		return nil, err
	}
	return translation.Compare(deployed)
}
