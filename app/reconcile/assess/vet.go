package assess

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// Vet objects to a plan that the engine is content with, but that would not do what was asked. An objection is a *step.HoldError.
func Vet(ctx context.Context, j *step.Job, root *platform.Root, parsed plan.Parsed) error {
	if err := checkSameBackend(ctx, j, root, parsed); err != nil {
		return err
	}
	if err := checkFitsAction(j.Request, root, parsed); err != nil {
		return err
	}
	if err := checkKeepsResource(j.Request, root, parsed); err != nil {
		return err
	}
	if err := checkSparesNeighbours(ctx, j, root, parsed.Unrelated.Changes); err != nil {
		return err
	}
	return checkNameIsFree(ctx, j, root, parsed)
}

// checkSameBackend holds a plan that finds an empty state because the backend has moved, and so would make everything again.
func checkSameBackend(ctx context.Context, j *step.Job, root *platform.Root, parsed plan.Parsed) error {
	backend, err := lastBackend(ctx, j)
	if err != nil {
		return err
	}
	if len(parsed.Existing) == 0 && backend != "" && backend != root.BackendDigest(j.Keys) {
		return step.Hold(request.HoldSetup, "The record of this resource (its Terraform state) cannot be found. "+
			"The environment's state backend has changed, and the state has to be moved to the new one first.")
	}
	return nil
}

// lastBackend digests where the resource's last apply, good or not, kept its state. It is "" if there was none.
func lastBackend(ctx context.Context, j *step.Job) (string, error) {
	for _, rev := range slices.Backward(j.Request.Past) {
		if rev.Apply != nil {
			return rev.Apply.Backend, nil
		}
	}
	resource, err := j.Store.Resource(ctx, j.Request.Resource)
	if errors.Is(err, store.ErrNotFound) {
		return "", nil
	}
	return resource.Backend, err
}

func checkFitsAction(r *request.Request, root *platform.Root, parsed plan.Parsed) error {
	changesNothing := len(parsed.Changes)+len(parsed.Unrelated.Changes) == 0
	nothingExists := len(parsed.Existing) == 0 || root.Slot.NothingMade(r, parsed.Existing) && !r.NeedsRepair()
	switch {
	case r.Creates() && changesNothing && nothingExists:
		return step.Hold(request.HoldEmptyPlan, "With these values, nothing would be created.")
	case r.Imports() && parsed.Summary.Add+parsed.Summary.Destroy > 0:
		return refuseImport(parsed)
	case r.Work().NeedsUnlockFirst():
		return step.Hold(request.HoldSetup, "The interrupted apply may have left this infrastructure locked. An admin has to unlock it first.")
	case r.Forgets() && parsed.Summary.Destroy+parsed.Unrelated.Summary.Destroy > 0:
		return step.Hold(request.HoldSetup, "The plan would also destroy other infrastructure that is managed together with this resource, "+
			"and some of it may belong to this resource. Those other changes have to be applied or undone first.")
	case r.Forgets() && parsed.Summary.Forget == 0 && len(parsed.Unrelated.Changes) > 0:
		return step.NotAllowed("Sutler cannot stop managing this resource, because it is only a part of something that is shared. " +
			"Removing it from the configuration would change that shared infrastructure.")
	case r.DeletesOnPurpose() && root.Environment.Deletion.Forbidden:
		return step.NotAllowed("The platform team no longer allows deletions in " + r.Resource.Environment + ".")
	}
	return nil
}

// refuseImport explains the first change of an import that would create, replace or destroy something.
func refuseImport(parsed plan.Parsed) error {
	change := parsed.Changes[slices.IndexFunc(parsed.Changes, func(c plan.Change) bool {
		return c.Verb == plan.Create || c.Verb == plan.Replace || c.Verb == plan.Destroy
	})]
	if slices.Contains(GoneAddresses(parsed), change.Address) { // The engine ignores an import of what the state has.
		return &step.HoldError{Hold: request.Hold{Cause: request.HoldNoImport, Failure: request.Missing, Message: request.Missing.Explanation()}}
	}
	message := fmt.Sprintf("An import may neither create nor replace anything, and this one would %s %s.", change.Verb, change.Address)
	for _, attr := range change.Attributes {
		if attr.ForcesReplacement {
			is, asked := cmp.Or(attr.Before, "not set"), cmp.Or(attr.After, "none")
			message += fmt.Sprintf(" Its %s is %.80s, and these values ask for %.80s.", attr.Path, is, asked)
		}
	}
	return step.Hold(request.HoldNoImport, message)
}

// checkSparesNeighbours holds a plan that would destroy a resource whose values were removed from git by hand, and so past
// the rules for deletions.
func checkSparesNeighbours(ctx context.Context, j *step.Job, root *platform.Root, unrelated []plan.Change) error {
	var destroyed []string
	for _, change := range unrelated {
		if change.Verb == plan.Destroy {
			destroyed = append(destroyed, change.Address)
		}
	}
	if len(destroyed) == 0 {
		return nil
	}
	at := root.From
	for _, kind := range root.Slot.Kinds() {
		stored, err := j.Store.Resources(ctx, j.ResourcesOfKind(kind))
		if err != nil {
			return err
		}
		for _, other := range stored {
			other = at.Locate(other)
			if other.ID == j.Request.Resource || !other.Slot.Traits().SharesRoot {
				continue
			}
			if held, _ := at.ReadSlot(other.Slot); held.Present { // What cannot be read counts as removed.
				continue
			}
			if at.Objects(other.ID, other.Slot, request.Holding(other.Applied)).OwnsAny(destroyed) {
				return step.Hold(request.HoldSetup, "The plan would also destroy another resource, whose entry someone removed from the file by hand. "+
					"That entry has to be put back, or its team has to request the deletion.")
			}
		}
	}
	return nil
}

// lookupAttempts take some seconds. A hold voids approvals, which one lost packet should not.
const lookupAttempts = 2

// checkNameIsFree looks a DNS name up before a plan adds records to it, since a DNS server merges them into any that are there.
func checkNameIsFree(ctx context.Context, j *step.Job, root *platform.Root, parsed plan.Parsed) error {
	r := j.Request
	values, err := j.Values()
	if err != nil || parsed.Summary.Add == 0 || r.Current.Reverts {
		return err
	}
	var was tfvars.Values
	if !r.Action.Begins() {
		was, _ = tfvars.Parse("", []byte(r.Applied.Text)) // It counts as new if it cannot be read.
	} else if !root.Slot.NothingMade(r, parsed.Existing) {
		return nil // The records may be those of an earlier apply.
	}
	question, err := root.Form.DNSLookup(was, values)
	if err != nil {
		return step.RepoFault(err)
	}
	if question == nil {
		return nil
	}
	taken, err := j.Prober.Taken(ctx, *question)
	if err != nil {
		return j.RetryOrHold(err, request.NoLookup, lookupAttempts, "Sutler cannot tell whether the name is free: "+err.Error()+".")
	}
	if taken {
		message := question.Name + " has records already. Sutler does not add to DNS records that it does not manage."
		return &step.HoldError{Hold: request.Hold{Cause: request.HoldExists, Failure: request.Exists, Message: message}}
	}
	return nil
}
