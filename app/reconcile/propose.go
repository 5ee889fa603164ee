package reconcile

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sutler-portal/sutler/app/forge"
	"github.com/sutler-portal/sutler/app/gitrepo"
	"github.com/sutler-portal/sutler/app/request"
)

// proposeAndPlan does both at once: a plan runs on main plus the edit, and needs no merge request.
func (j *job) proposeAndPlan(ctx context.Context) error {
	if err := j.observe(ctx, j.r); err != nil {
		return err
	}
	if j.r.Current.Plan != nil {
		return j.propose(ctx)
	}
	planned := make(chan error, 1)
	go func() { planned <- survive(func() error { return j.planForReview(ctx) }) }()
	proposed := j.propose(ctx)
	return errors.Join(proposed, <-planned)
}

func (j *job) propose(ctx context.Context) error {
	main, err := j.Source.Main()
	if err != nil {
		return err
	}
	branch, edit := j.r.Branch(), j.r.Current.Edit
	switch slot, err := main.Slot(j.r.Slot); {
	case err != nil:
		return err
	case !j.r.SlotFits(slot):
		return j.conflict()
	case slot == edit.After:
		_, err := j.record(ctx, func(r *request.Request) { r.AlreadyWritten(j.Now()) })
		return err
	}

	commit, err := j.Repo.Commit(main.Commit, j.r.Slot.File, edit.After, j.commitNote())
	if err != nil {
		return err
	}
	if _, err := j.record(ctx, func(r *request.Request) { r.WillPush(commit) }); err != nil {
		return err
	}
	err = j.Forge.Push(ctx, branch.Name, commit, branch.Commits)
	if errors.Is(err, forge.ErrHeadMoved) {
		_, err = j.record(ctx, func(r *request.Request) { r.ForeignCommit(j.Now()) })
		return err
	}
	if err != nil {
		return err
	}
	mr, err := j.ensureMR(ctx, branch.Name)
	if err != nil {
		return err
	}
	_, err = j.record(ctx, func(r *request.Request) { r.Proposed(pointer(mr), commit, j.Now()) })
	return err
}

// ensureMR looks before it creates: an earlier attempt may have opened the merge request and never
// heard the reply.
func (j *job) ensureMR(ctx context.Context, branch string) (forge.MR, error) {
	mr, err := j.Forge.FindByBranch(ctx, branch)
	if errors.Is(err, forge.ErrNoMR) {
		mr, err = j.Forge.Open(ctx, forge.Draft{Branch: branch, Title: j.subject(), Request: string(j.r.ID)})
	}
	return mr, err
}

// commitNote quotes the reason, so that no line of it can pass for a trailer.
func (j *job) commitNote() gitrepo.Note {
	rev := j.r.Current
	message := fmt.Sprintf("%s\n\n> %s\n\nSutler-Request: %s\nSutler-Revision: %d\n",
		j.subject(), strings.ReplaceAll(j.r.Reason, "\n", "\n> "), j.r.ID, rev.Number)
	return gitrepo.Note{Message: message, Author: rev.Made.By, At: rev.Made.At}
}

func (j *job) subject() string {
	if j.r.Current.Reverts {
		return "Revert: " + j.r.Title()
	}
	return j.r.Title()
}

func pointer(mr forge.MR) request.MR { return request.MR{Number: mr.Number, URL: mr.URL} }
