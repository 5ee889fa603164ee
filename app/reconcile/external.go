package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

var errApplyBegun = errors.New("the applier has begun to apply the merge request, so it is not pushed to")

// entrust records who applies the root, if that is news, and then returns errOvertaken.
func (j *job) entrust(ctx context.Context) error {
	main, err := j.Source.Main()
	if err != nil || j.r.EntrustedTo(main.Catalog.Applier(j.r.Resource)) {
		return err
	}
	_, err = j.record(ctx, func(r *request.Request) { r.Entrust(main.Catalog.Applier(r.Resource)) })
	return cmp.Or(err, errOvertaken)
}

// invite is land for an external applier. That plans the branch by itself, without main, so a branch that lacks a neighbour's entry
// would destroy it. Such a branch is written again first.
func (j *job) invite(ctx context.Context) error {
	_, root, err := j.rootOnMain()
	if err != nil {
		return err
	}
	x, open := j.r.Current.External, j.r.OpenMR() != nil
	if open && !j.upToDate(root, j.r.Branch().Head) {
		if err := j.followApplyStatus(ctx); err != nil { // It may have been applied while it waited.
			return err
		}
		now, err := j.renderAgain(ctx, &j.r)
		if err == nil && now.Branch().Head == j.r.Branch().Head {
			err = errors.New("the branch is written on the newest main, and its root still differs")
		}
		return cmp.Or(err, errOvertaken)
	}
	if x.Inputs != root.Inputs(j.Keys) {
		_, err := j.record(ctx, func(r *request.Request) { r.PlanOutdated(j.Now()) })
		return err
	}
	if err := j.heedPauses(ctx); err != nil {
		return err
	}
	if open && x.MergeFirst && !j.r.LeaseEnded(j.Now()) { // The invitation holds a request whose lease has ended.
		if _, err = j.record(ctx, func(r *request.Request) { r.Current.Cleared = r.Next() == request.Land }); err == nil {
			_, err = j.merge(ctx, root)
		}
		return cmp.Or(err, errOvertaken)
	}
	_, err = j.record(ctx, func(r *request.Request) { r.Invite(j.Now()) })
	return j.heedRefusal(ctx, err)
}

// upToDate reports whether a commit has the root as main does, with the revision's values in the slot.
func (j *job) upToDate(onMain *platform.Root, commit string) bool {
	at, err := j.Source.At(commit)
	if err != nil {
		return false
	}
	slot, slotErr := at.Slot(j.r.Slot)
	root, err := j.root(at)
	return slotErr == nil && err == nil && slot == j.r.Current.Edit.After && root.Inputs(j.Keys) == onMain.Inputs(j.Keys) && root.SameNeighbours(onMain)
}

// applyBegun asks the forge, since an applier without the gate tells Sutler nothing.
func (j *job) applyBegun(ctx context.Context, branch *request.Branch) (bool, error) {
	x := j.r.Current.External
	if x == nil || branch.Head == "" {
		return false, nil
	}
	state, err := j.status(ctx, x, x.ApplyStatus, branch.Head)
	return state == forge.Pending || state == forge.Passed, err
}

// mergeApplied never pushes, and never gives up: main has to come to hold what has been applied.
func (j *job) mergeApplied(ctx context.Context) error {
	if err := j.observe(ctx, j.r); err != nil {
		return err
	}
	branch := j.r.Branch()
	err := j.Store.Exclusively(ctx, "merge", func(ctx context.Context) error {
		_, err := j.Forge.Merge(ctx, forge.Merging{Number: branch.MR.Number, Branch: branch.Name, Head: branch.Head, Title: j.subject(), Checks: j.checks(&j.r)})
		return err
	})
	reason := "the merge request conflicts with main, or is behind it, and Sutler does not push to one that has been applied"
	if refusal, refused := errors.AsType[*forge.Refusal](err); refused {
		reason = refusal.Reason
	} else if !errors.Is(err, forge.ErrNotMergeable) && !errors.Is(err, forge.ErrBehind) {
		return cmp.Or(j.observe(ctx, j.r), err, errOvertaken)
	}
	_, err = j.record(ctx, func(r *request.Request) {
		if r.Unmerged() {
			r.NotMerged(reason, j.Now())
		}
	})
	return cmp.Or(err, errBlocked)
}

// publishReported keeps the last outputs where the applier has sent none. The resource gets no Inputs: the applier applies changes to the
// root's code that Sutler never hears of.
func (j *job) publishReported(ctx context.Context) error {
	rev, outputs := j.r.Current, request.Outputs{}
	main, err := j.Source.Main()
	if err != nil {
		return err
	}
	var publication store.Publication
	if !rev.Destroys() {
		was, err := j.Store.Resource(ctx, j.r.Resource)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if outputs.Outputs = was.Outputs; rev.External.Outputs != nil && rev.External.Outputs.Commit == rev.Apply.Commit {
			outputs = *rev.External.Outputs
		}
		publication.Resource = &request.Resource{
			ID: j.r.Resource, Slot: j.r.Slot, Root: j.r.Root, Applied: rev.Edit.After.Text, Outputs: outputs.Outputs, LastRequest: j.r.ID, AppliedAt: j.Now(),
		}
	}
	form, err := main.Form(j.r.Resource, j.r.Slot)
	if err == nil {
		publication.Leases, err = j.leases(ctx, form)
	}
	if err = cmp.Or(err, j.announce(ctx, main.Commit)); err != nil {
		return fmt.Errorf("publish: %w", err)
	}
	return j.Store.Publish(ctx, j.claim, publication, func(r *request.Request) error {
		if j.overtaken(r) || !reflect.DeepEqual(r.Current.External.Outputs, rev.External.Outputs) {
			return errOvertaken
		}
		r.Published(outputs.Withheld, j.Now())
		r.Current.External.Outputs = nil
		return nil
	})
}
