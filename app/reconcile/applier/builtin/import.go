package builtin

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/enginerun"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// planImport drops the optional imports that have nothing to find. If the module would add anything to what is left, it keeps
// the plan to that, so that an import creates nothing. partial reports that it has done either.
func planImport(ctx context.Context, j *step.Job, rn *enginerun.Run, root *platform.Root) (planJSON []byte, partial bool, err error) {
	values, err := j.Values()
	if err != nil {
		return nil, false, err
	}
	imports, err := root.Form.Imports(values)
	if err != nil {
		return nil, false, step.RepoFault(err)
	}
	if err := checkUnmanaged(ctx, j, imports); err != nil {
		return nil, false, err
	}
	for {
		planJSON, err = planImports(ctx, rn, imports, partial)
		if errors.Is(err, runner.ErrEngine) {
			rest, worthRetrying := withoutMissing(rn, imports)
			if !worthRetrying {
				return nil, false, err
			}
			rn.ForgetErrors()
			imports, partial = rest, true
			continue
		}
		if err != nil || partial {
			return planJSON, partial, err
		}
		partial, err = wouldCreate(j.Request, rn, root, planJSON)
		if err != nil || !partial {
			return planJSON, false, err
		}
	}
}

func planImports(ctx context.Context, rn *enginerun.Run, imports []forms.Import, onlyThose bool) ([]byte, error) {
	var code strings.Builder
	var scope runner.Scope
	for _, i := range imports {
		code.WriteString(i.Code())
		if onlyThose {
			scope.Targets = append(scope.Targets, i.Address)
		}
	}
	if err := rn.Workspace.Lay(code.String()); err != nil {
		return nil, err
	}
	return rn.Plan(ctx, scope)
}

// withoutMissing drops the imports for which the engine has found nothing. That helps if there are some, and all are optional.
func withoutMissing(rn *enginerun.Run, imports []forms.Import) (rest []forms.Import, helps bool) {
	for _, i := range imports {
		if !rn.FoundNothingToImport(i.Address) {
			rest = append(rest, i)
		} else if !i.Optional {
			return nil, false
		}
	}
	return rest, len(rest) < len(imports)
}

// wouldCreate reports that an import's plan of the whole root makes something new.
func wouldCreate(r *request.Request, rn *enginerun.Run, root *platform.Root, planJSON []byte) (bool, error) {
	own := root.Objects(r.Versions()...)
	parsed, err := plan.Parse(planJSON, &rn.Secrets, func(address string, _ bool) plan.Part {
		if own.Owns(address) {
			return plan.Requested
		}
		return plan.Unrelated
	})
	if err != nil {
		return false, err
	}
	// A state that lacks this resource may lack its neighbours too. Creating those would fail, and they cannot land before a repair.
	makesNeighbours := r.NeedsRepair() && parsed.Unrelated.Summary.Add > parsed.Unrelated.Summary.Destroy
	return parsed.Summary.Add > parsed.Summary.Destroy || makesNeighbours, nil
}

// checkUnmanaged refuses to import what another resource has. It comes before the engine, whose plan would show that to the requester.
// It compares across targets, since two of them may be regions of one account, in which an ID names the same thing.
func checkUnmanaged(ctx context.Context, j *step.Job, imports []forms.Import) error {
	main, err := j.Source.Main()
	if err != nil {
		return err
	}
	others, err := j.Store.Resources(ctx, j.ResourcesOfKind(j.Request.Resource.Kind))
	if err != nil {
		return err
	}
	for _, other := range append(others, main.Adoptable(j.Request.Resource)...) {
		if other.ID == j.Request.Resource || other.Slot == j.Request.Slot {
			continue
		}
		theirs, err := main.ImportsOf(other)
		if err != nil { // Its text may be about another team.
			return step.Hold(request.HoldSetup, "Sutler cannot check whether this belongs to another resource, because the configuration "+
				"of another resource of this type has an error. Ask the platform team to run sutler doctor, and to fix what it reports.")
		}
		if slices.ContainsFunc(theirs, func(i forms.Import) bool { return slices.ContainsFunc(imports, i.SameThing) }) {
			return step.Hold(request.HoldNoImport, "These values name something that belongs to another resource, so it cannot be imported.")
		}
	}
	return nil
}
