package embedded

import (
	"context"

	"github.com/sutler-portal/sutler/app/infra/forge"
)

// Capabilities implements forge.Forge. The embedded forge has none: people act only through the portal, and the repo is on this host.
func (f *Forge) Capabilities() forge.Capabilities { return forge.Capabilities{} }

// Reviews implements forge.Forge.
func (f *Forge) Reviews() forge.Reviews { return noReviews{} }

// noReviews finds nothing and writes nothing. The checks on a merge request's page come from Report.
type noReviews struct{}

func (noReviews) SetChecks(context.Context, forge.MR, ...forge.Check) error { return nil }

func (noReviews) KeepCheck(context.Context, forge.MR, forge.Check) error { return nil }

func (noReviews) Status(context.Context, string, string, string) (forge.CheckState, error) {
	return "", nil
}

func (noReviews) Approvals(context.Context, forge.MR) ([]forge.Approval, error) { return nil, nil }

func (noReviews) Commands(context.Context, int, string, int64) ([]forge.Command, error) {
	return nil, nil
}

func (noReviews) Comment(context.Context, int, string) (forge.Comment, error) {
	return forge.Comment{}, nil
}
