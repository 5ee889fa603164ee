// Package mergerequest is a request's side of the forge. It pushes the edit, opens the merge request, notices what people do to
// it, keeps its comment and statuses up to date, and merges it.
package mergerequest

import (
	"context"
	"errors"
	"fmt"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

var errApplyBegun = errors.New("the applier has begun to apply the merge request, so it is not pushed to")

// Propose pushes the revision, and opens or updates its merge request.
func Propose(ctx context.Context, j *step.Job) (step.Result, error) {
	branch := j.Request.Branch()
	commit, result, err := push(ctx, j, branch)
	if result != step.Continue || err != nil {
		return result, err
	}
	mr, err := findOrOpen(ctx, j, branch)
	if err != nil {
		return step.Continue, fmt.Errorf("open the merge request: %w", err)
	}
	return step.Saved(j.Save(ctx, step.SameRevision, func(r *request.Request) { r.Proposal().Proposed(reference(mr), commit, j.Now()) }))
}

// push puts main plus the edit on the branch, and returns that commit. If it finds a reason not to, it records that and returns Moved.
func push(ctx context.Context, j *step.Job, branch *request.Branch) (string, step.Result, error) {
	r := j.Request
	instead := func(change func(*request.Request)) (string, step.Result, error) {
		_, err := j.Save(ctx, step.SameRevision, change)
		return "", step.Moved, err
	}
	main, err := j.Source.Main()
	if err != nil {
		return "", step.Continue, err
	}
	switch held, err := main.ReadSlot(r.Slot); {
	case err != nil:
		return "", step.Continue, err
	case !r.SlotFits(held):
		return "", step.Continue, step.Conflict(r.Slot)
	case held == r.Current.Edit.After:
		return instead(func(r *request.Request) { r.Proposal().AlreadyWritten(j.Now()) })
	}
	switch begun, err := applyHasBegun(ctx, j, branch); {
	case err != nil:
		return "", step.Continue, err
	case begun && branch.Revision < r.Current.Number:
		return instead(func(r *request.Request) { r.Delegation().AppliedMeanwhile(j.Now()) })
	case begun && r.Current.Cleared:
		// As a refusal it lets people call the request back, which they cannot while it is cleared to merge.
		const reason = "its branch has to be up to date, and Sutler does not update a branch that the pipeline has started to apply"
		return "", step.Continue, &forge.Refusal{Reason: reason, Temporary: true}
	case begun:
		return "", step.Continue, errApplyBegun
	}

	commit, err := commitEdit(j, main)
	if err != nil {
		return "", step.Continue, err
	}
	if _, err := j.Save(ctx, step.SameRevision, func(r *request.Request) { r.Proposal().WillPush(commit) }); err != nil {
		return "", step.Continue, err
	}
	err = j.Forge.Push(ctx, branch.Name, commit, branch.Commits)
	if errors.Is(err, forge.ErrHeadMoved) {
		return instead(func(r *request.Request) { r.Proposal().ForeignCommit(j.Now()) })
	}
	return commit, step.Continue, err
}

// applyHasBegun asks the forge whether the branch is being applied, since an external applier without the gate tells Sutler nothing.
func applyHasBegun(ctx context.Context, j *step.Job, branch *request.Branch) (bool, error) {
	name, account := j.Request.Delegation().ApplyStatus()
	if name == "" || branch.Head == "" {
		return false, nil
	}
	state, err := j.Forge.Reviews().Status(ctx, branch.Head, name, account)
	return state == forge.Pending || state == forge.Passed, err
}

// commitEdit makes a commit of the edit on top of main. Its message links to the reason and does not quote it: a forge acts on
// words such as a mention, "[skip ci]" or "closes #1", and offers no way to quote them.
func commitEdit(j *step.Job, main *platform.Snapshot) (string, error) {
	r, rev := j.Request, j.Request.Current
	file, err := platform.Edited(main.Files, r.Slot, rev.Edit.After)
	if err != nil {
		return "", err
	}
	message := fmt.Sprintf("%s\n\nSee %s\n\nSutler-Request: %s\nSutler-Revision: %d\n", title(r), j.Link(), r.ID, rev.Number)
	return j.Repo.Commit(main.Commit, r.Slot.File, file, gitrepo.CommitInfo{Message: message, Author: rev.Made.By, At: rev.Made.At})
}

// findOrOpen looks before it creates: an earlier attempt may have opened the merge request and never heard the reply.
func findOrOpen(ctx context.Context, j *step.Job, branch *request.Branch) (forge.MR, error) {
	mr, err := j.Forge.Find(ctx, branch.Name, branch.Number())
	if !errors.Is(err, forge.ErrNoMR) || branch.MR != nil {
		return mr, err
	}
	r := j.Request
	return j.Forge.Open(ctx, forge.Draft{
		Branch: branch.Name, Title: title(r), Request: string(r.ID), Link: j.Link(),
		Requester: r.Asked.By.Name, Reason: r.Reason, Ticket: r.Ticket,
	})
}

func title(r *request.Request) string {
	if r.Current.Reverts {
		return "Revert: " + r.Title()
	}
	return r.Title()
}

func reference(mr forge.MR) request.MR { return request.MR{Number: mr.Number, URL: mr.URL} }
