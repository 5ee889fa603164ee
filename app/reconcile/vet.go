package reconcile

import (
	"context"
	"errors"
	"slices"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// vet objects to a plan that the engine is content with, but that would not do what was asked.
func (j *job) vet(ctx context.Context, root *platform.Root, parsed plan.Parsed) error {
	empty := len(parsed.Existing) == 0
	switch backend, err := j.lastBackend(ctx); {
	case err != nil:
		return err
	case empty && backend != "" && backend != root.BackendDigest(j.Keys):
		return &holdError{cause: request.HoldSetup, message: "The environment's state backend has changed, and the new one does not " +
			"hold this resource. The platform team has to move its state there first."}
	case j.r.Action == request.Create && len(parsed.Changes)+len(parsed.Also.Changes) == 0 && !j.r.Current.Destroys() &&
		(empty || j.r.Slot.Shared() && j.r.Unmade() && !j.r.NeedsRepair()):
		return &holdError{cause: request.HoldEmptyPlan, message: "With these values the module would create nothing."}
	case j.r.Imports() && parsed.Summary.Add+parsed.Summary.Destroy > 0:
		return errNoImport(parsed)
	case j.r.NeedsUnlockFirst():
		return &holdError{cause: request.HoldSetup, message: "The interrupted apply may still hold the state's lock. " +
			"An admin has to unlock it first."}
	case j.r.Forgets() && parsed.Summary.Destroy+parsed.Also.Summary.Destroy > 0:
		return &holdError{cause: request.HoldSetup, message: "The plan would also destroy objects in the root, which may be this entry's. The platform team has to apply or remove those first."}
	case j.r.Forgets() && parsed.Summary.Forget == 0 && len(parsed.Also.Changes) > 0:
		return &holdError{cause: request.HoldSetup, message: "This entry has no object of its own to keep, and taking it out of the map would change others."}
	case j.r.Action == request.Delete && j.r.Deletes() && root.Environment.Deletion.Forbidden:
		return &holdError{cause: request.HoldSetup, message: "The platform team no longer allows deletions in " + j.r.Resource.Environment + "."}
	}
	if err := j.checkSpared(ctx, root, parsed.Also.Changes); err != nil {
		return err
	}
	return j.checkVacant(ctx, root.Form, parsed)
}

// lastBackend digests where the resource's last apply, good or not, kept its state. It is "" if there was none.
func (j *job) lastBackend(ctx context.Context) (string, error) {
	for _, rev := range slices.Backward(j.r.Past) {
		if rev.Apply != nil {
			return rev.Apply.Backend, nil
		}
	}
	resource, err := j.Store.Resource(ctx, j.r.Resource)
	if errors.Is(err, store.ErrNotFound) {
		return "", nil
	}
	return resource.Backend, err
}
