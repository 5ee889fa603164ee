// Package external is the applier that leaves the engine to something else, such as Atlantis or a CI pipeline. Sutler learns of
// plans and applies from its reports and its commit statuses, and lets it apply only what is approved, in its turn.
package external

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/mergerequest"
	"github.com/sutler-portal/sutler/app/reconcile/replica"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// Applier implements applier.Applier.
type Applier struct{}

// Plan has nothing to do. The applier plans the merge request by itself, and Reports or Poll takes that plan.
func (Applier) Plan(context.Context, *step.Job) (step.Result, error) { return step.Continue, nil }

// Land lets the applier apply. For one that applies main, it merges first.
func (Applier) Land(ctx context.Context, j *step.Job) (step.Result, error) {
	r, x := j.Request, j.Request.Current.External
	root, err := j.RootOnMain()
	if err != nil {
		return step.Continue, err
	}
	if err := j.CheckSlot(root.From); err != nil {
		return step.Continue, err
	}
	open := r.OpenMR() != nil
	if open && !upToDate(j, root, r.Branch().Head) {
		return updateBranch(ctx, j, forge.ErrBehind)
	}
	if x.Inputs != root.Inputs(j.Keys) {
		return step.Saved(j.Save(ctx, step.SameRevision, func(r *request.Request) { r.Delegation().PlanOutdated(j.Now()) }))
	}
	if result, err := j.RecordPause(ctx); result != step.Continue || err != nil {
		return result, err
	}
	// A request whose lease has ended is not merged. AuthorizeApply puts it on hold.
	if open && x.MergeFirst && !r.LeaseEnded(j.Now()) {
		if _, err := j.Save(ctx, step.SameRevision, func(r *request.Request) { r.Delegation().ClearToMerge() }); err != nil {
			return step.Continue, err
		}
		_, _, err := mergerequest.Merge(ctx, j, root)
		return step.Moved, err
	}
	if open && !x.MergeFirst {
		// Once it is applied, the request keeps its lane until the merge, and its branch is never written again.
		err := mergerequest.CheckBeforeApply(ctx, j)
		if mergerequest.CallsForRewrite(j, err) {
			return updateBranch(ctx, j, err)
		}
		if err != nil {
			return step.Continue, err
		}
	}
	return step.Saved(j.Save(ctx, step.SameRevision, func(r *request.Request) { r.Delegation().AuthorizeApply(j.Now()) }))
}

// updateBranch writes the branch again on main. The applier plans the branch by itself, so one that lacks a neighbour's entry
// would destroy that.
func updateBranch(ctx context.Context, j *step.Job, cause error) (step.Result, error) {
	// It may have been applied while it waited.
	if result, err := pollApplyStatus(ctx, j); result != step.Continue || err != nil {
		return result, err
	}
	now, result, err := mergerequest.RewriteAfter(ctx, j, cause)
	if result != step.Continue || err != nil {
		return result, err
	}
	if now.Branch().Head == j.Request.Branch().Head {
		return step.Continue, errors.New("the branch is written on the newest main, and its root still differs")
	}
	return step.Moved, nil
}

// upToDate reports whether a commit has the root as main does, with the revision's values in the slot.
func upToDate(j *step.Job, onMain *platform.Root, commit string) bool {
	at, err := j.Source.At(commit)
	if err != nil {
		return false
	}
	held, err := at.ReadSlot(j.Request.Slot)
	if err != nil || held != j.Request.Current.Edit.After {
		return false
	}
	root, err := j.RootAt(at)
	return err == nil && root.SameAs(j.Keys, onMain)
}

// Finish merges what the applier has applied. It never pushes, and never gives up: main has to come to hold those values.
func (Applier) Finish(ctx context.Context, j *step.Job) (step.Result, error) {
	if result, err := mergerequest.Observe(ctx, j); result != step.Continue || err != nil {
		return result, err
	}
	mergeErr := mergerequest.MergeAsItIs(ctx, j)
	reason, queued := whyRefused(mergeErr), errors.Is(mergeErr, forge.ErrQueued)
	if reason == "" && !queued {
		// A look records the merge, also one whose reply was lost.
		if result, err := mergerequest.Observe(ctx, j); result != step.Continue || err != nil {
			return result, err
		}
		return step.Moved, mergeErr
	}
	_, err := j.Save(ctx, step.SameRevision, func(r *request.Request) {
		switch {
		case !r.Delegation().Unmerged():
		case queued:
			r.Delegation().QueuedToMerge(j.Now())
		default:
			r.Delegation().NotMerged(reason, j.Now())
		}
	})
	return step.Blocked, err
}

// whyRefused follows "because". It is "" unless the forge has said no to the merge.
func whyRefused(err error) string {
	if refusal, refused := errors.AsType[*forge.Refusal](err); refused {
		return refusal.Reason
	}
	if errors.Is(err, forge.ErrNotMergeable) || errors.Is(err, forge.ErrBehind) {
		return "it conflicts with the main branch, or is behind it, and Sutler does not update a branch that has been applied. " +
			"The platform team has to update it on the git server"
	}
	return ""
}

// Publish stores the outputs that the applier has reported. The resource gets no Inputs: the applier also applies changes to the
// root's code that Sutler never hears of.
func (Applier) Publish(ctx context.Context, j *step.Job) (step.Result, error) {
	r, rev := j.Request, j.Request.Current
	main, err := j.Source.Main()
	if err != nil {
		return step.Continue, err
	}
	var publication store.Publication
	var outputs request.Outputs
	if !rev.Destroys() {
		outputs, err = latestOutputs(ctx, j)
		if err != nil {
			return step.Continue, err
		}
		publication.Resource = &request.Resource{
			ID: r.Destination(), Slot: r.DestinationSlot(), Root: r.Root, Applied: rev.Edit.After.Text,
			Outputs: outputs.Outputs, LastRequest: r.ID, AppliedAt: j.Now(),
		}
	}
	form, err := j.FormAt(main)
	if err != nil {
		return step.Continue, fmt.Errorf("read the form, for the leases: %w", err)
	}
	publication.Leases, err = j.LeasesAfter(ctx, form)
	if err != nil {
		return step.Continue, err
	}
	if err := replica.AnnounceMain(ctx, j.Env, main.Commit); err != nil {
		return step.Continue, err
	}
	return step.Saved(j.Save(ctx, sameOutputs, func(r *request.Request) { r.Work().Published(outputs.Withheld, j.Now()) }, publication))
}

// latestOutputs are those reported for the applied commit or, if there are none, the ones that the resource had.
func latestOutputs(ctx context.Context, j *step.Job) (request.Outputs, error) {
	rev := j.Request.Current
	if sent := rev.External.Outputs; sent != nil && sent.Commit == rev.Apply.Commit {
		return *sent, nil
	}
	was, err := j.Store.Resource(ctx, j.Request.Resource)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return request.Outputs{}, err
	}
	return request.Outputs{Outputs: was.Outputs}, nil
}

// sameOutputs is step.SameRevision, and also keeps outputs that arrive at the last moment from being lost.
func sameOutputs(seen, now *request.Request) error {
	if err := step.SameRevision(seen, now); err != nil {
		return err
	}
	if !reflect.DeepEqual(seen.Current.External.Outputs, now.Current.External.Outputs) {
		return step.ErrStale
	}
	return nil
}
