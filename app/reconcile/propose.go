package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/platform"
)

// proposeAndPlan does both at once: a plan runs on main plus the edit, and needs no merge request.
func (j *job) proposeAndPlan(ctx context.Context) error {
	if err := j.observe(ctx, j.r); err != nil {
		return err
	}
	if err := j.entrust(ctx); err != nil {
		return err
	}
	if j.r.Current.Plan != nil || j.r.Current.External != nil {
		return j.propose(ctx)
	}
	planned := make(chan error, 1)
	go func() { planned <- survive(func() error { return j.planForReview(ctx) }) }()
	proposed := j.propose(ctx)
	// Joined with errOvertaken, the other's failure would be taken for harmless.
	return errors.Join(slices.DeleteFunc([]error{proposed, <-planned}, func(err error) bool { return errors.Is(err, errOvertaken) })...)
}

func (j *job) propose(ctx context.Context) error {
	commit, err := j.push(ctx, j.r.Branch())
	if err != nil {
		return err
	}
	mr, err := j.ensureMR(ctx, j.r.Branch())
	if err != nil {
		return err
	}
	_, err = j.record(ctx, func(r *request.Request) { r.Proposed(pointer(mr), commit, j.Now()) })
	return err
}

// push puts main plus the edit on the branch. errOvertaken means that it found a reason not to, and recorded that.
func (j *job) push(ctx context.Context, branch *request.Branch) (string, error) {
	instead := func(change func(*request.Request, time.Time)) (string, error) {
		_, err := j.record(ctx, func(r *request.Request) { change(r, j.Now()) })
		return "", cmp.Or(err, errOvertaken)
	}
	main, err := j.Source.Main()
	if err != nil {
		return "", err
	}
	edit := j.r.Current.Edit
	switch slot, err := main.Slot(j.r.Slot); {
	case err != nil:
		return "", err
	case !j.r.SlotFits(slot):
		return "", j.conflict()
	case slot == edit.After:
		return instead((*request.Request).AlreadyWritten)
	}

	switch begun, err := j.applyBegun(ctx, branch); {
	case err != nil:
		return "", err
	case begun && branch.Revision < j.r.Current.Number:
		return instead((*request.Request).AppliedMeanwhile)
	case begun:
		return "", errApplyBegun
	}

	file, err := platform.Edited(main.Files, j.r.Slot, edit.After)
	if err != nil {
		return "", err
	}
	commit, err := j.Repo.Commit(main.Commit, j.r.Slot.File, file, j.commitNote())
	if err != nil {
		return "", err
	}
	if _, err := j.record(ctx, func(r *request.Request) { r.WillPush(commit) }); err != nil {
		return "", err
	}
	if err = j.Forge.Push(ctx, branch.Name, commit, branch.Commits); errors.Is(err, forge.ErrHeadMoved) {
		return instead((*request.Request).ForeignCommit)
	}
	return commit, err
}

// ensureMR looks before it creates: an earlier attempt may have opened the merge request and never
// heard the reply.
func (j *job) ensureMR(ctx context.Context, branch *request.Branch) (forge.MR, error) {
	mr, err := j.Forge.Find(ctx, branch.Name, branch.Number())
	if errors.Is(err, forge.ErrNoMR) && branch.MR == nil {
		mr, err = j.Forge.Open(ctx, forge.Draft{
			Branch: branch.Name, Title: j.subject(), Request: string(j.r.ID), Link: j.link(),
			Asker: j.r.Asked.By.Name, Reason: j.r.Reason, Ticket: j.r.Ticket,
		})
	}
	return mr, err
}

// commitNote links to the reason and does not quote it. A forge acts on words in a commit message,
// such as a mention, "[skip ci]" or "closes #1", and offers no way to quote them.
func (j *job) commitNote() gitrepo.Note {
	rev := j.r.Current
	message := fmt.Sprintf("%s\n\nSee %s\n\nSutler-Request: %s\nSutler-Revision: %d\n", j.subject(), j.link(), j.r.ID, rev.Number)
	return gitrepo.Note{Message: message, Author: rev.Made.By, At: rev.Made.At}
}

func (j *job) link() string { return j.BaseURL + "/requests/" + string(j.r.ID) }

func (j *job) subject() string {
	if j.r.Current.Reverts {
		return "Revert: " + j.r.Title()
	}
	return j.r.Title()
}

func pointer(mr forge.MR) request.MR { return request.MR{Number: mr.Number, URL: mr.URL} }
