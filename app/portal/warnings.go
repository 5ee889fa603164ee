package portal

import (
	"context"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
)

// warnings returns those of a plan, and those that the revision's apply has added, as far as the actor may read them.
func (p *Portal) warnings(ctx context.Context, a access.Actor, r *request.Request, ofPlan request.EngineWarnings) (request.EngineWarnings, error) {
	warnings := slices.Clone(ofPlan)
	if apply := r.Current.Apply; apply != nil && apply.Result == request.Succeeded && r.Current.External == nil {
		found, err := p.Store.Findings(ctx, apply.Run)
		if err != nil {
			return nil, fmt.Errorf("read the apply's warnings: %w", err)
		}
		for _, warning := range found.Warnings {
			repeats := func(earlier request.EngineWarning) bool { return earlier.Words() == warning.Words() }
			if !slices.ContainsFunc(ofPlan, repeats) {
				warnings = append(warnings, warning)
			}
		}
	}
	if !a.SeesWholeRoot(r.Resource) {
		return warnings.ForTeam(), nil
	}
	return warnings, nil
}
