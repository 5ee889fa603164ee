package requests

import (
	"context"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// findings returns as much of what a run of the engine found as the actor may read. In a shared root, a team reads only
// what concerns its own resource.
func (s *Service) findings(ctx context.Context, a access.Actor, r *request.Request, run request.RunID) (store.Findings, error) {
	found, err := s.store.Findings(ctx, run)
	if err != nil {
		return store.Findings{}, fmt.Errorf("read the findings of run %s: %w", run, err)
	}
	if a.SeesWholeRoot(r.Resource) {
		return found, nil
	}
	own := slices.DeleteFunc(slices.Clone(found.Diagnostics), func(d plan.Diagnostic) bool { return d.Restricted })
	if len(own) < len(found.Diagnostics) {
		own = append(own, plan.Diagnostic{
			Summary: "There was an error that may concern other teams",
			Detail: "This resource is managed together with other teams' resources, so only the platform reviewers can read the error. " +
				"Ask them in a comment.",
		})
	}
	return store.Findings{Changes: found.Changes, Diagnostics: own}, nil
}

// addPlan adds the changes, the warnings and the withheld policy messages of the current plan, if there is one.
func (s *Service) addPlan(ctx context.Context, a access.Actor, d *Detail) error {
	current := d.Current.Plan
	if current == nil {
		return nil
	}
	found, err := s.findings(ctx, a, &d.Request, current.Run)
	if err != nil {
		return err
	}
	d.Changes, d.UnrelatedChanges = found.Changes, found.UnrelatedChanges
	if current.Policy != nil && a.SeesWholeRoot(d.Resource) {
		d.Withheld = current.Policy.Withheld
	}
	d.Warnings, err = s.warnings(ctx, a, &d.Request)
	return err
}

// warnings returns those of the current plan, and those that its apply has added, as far as the actor may read them.
func (s *Service) warnings(ctx context.Context, a access.Actor, r *request.Request) (request.EngineWarnings, error) {
	ofPlan := r.Current.Plan.Warnings
	warnings := slices.Clone(ofPlan)
	if apply := r.Current.Apply; apply != nil && apply.Result == request.Succeeded {
		found, err := s.store.Findings(ctx, apply.Run)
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

// addDiagnostics adds the engine's errors, and marks the values that they are about.
func (s *Service) addDiagnostics(ctx context.Context, a access.Actor, d *Detail) error {
	diagnostics, err := s.diagnostics(ctx, a, &d.Request)
	if err != nil {
		return err
	}
	d.Diagnostics = diagnostics
	for i, row := range d.Rows {
		d.Rows[i].Blamed = slices.ContainsFunc(diagnostics, func(found plan.Diagnostic) bool { return found.Field == row.Field })
	}
	return nil
}

// diagnostics returns the engine's errors from the run that holds the request, or else from its apply.
func (s *Service) diagnostics(ctx context.Context, a access.Actor, r *request.Request) ([]plan.Diagnostic, error) {
	var run request.RunID
	switch rev := r.Current; {
	case rev.Hold != nil && rev.Hold.Run != "":
		run = rev.Hold.Run
	case rev.Apply != nil:
		run = rev.Apply.Run
	default:
		return nil, nil
	}
	found, err := s.findings(ctx, a, r, run)
	return found.Diagnostics, err
}
