// Package manualmr looks after the merge requests that people write by hand on the platform repo. It tells each which resources it
// affects, and plans them once a reviewer has allowed that. It applies nothing.
package manualmr

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/monitor/command"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// shortestCommit is long enough that nobody can quickly make another commit with the same start.
const shortestCommit = 12

// Tracker keeps the stored merge requests, and their comments, up to date with the forge. It reads their code and runs none.
type Tracker struct {
	*step.Env
	Actions command.Actions
}

// Track takes every open merge request, and looks at those that are due. It also records how the others have ended.
func (t Tracker) Track(ctx context.Context, open []forge.MR, due func(forge.MR) bool) error {
	var errs []error
	for _, mr := range open {
		if due(mr) {
			errs = append(errs, t.check(ctx, mr, open))
		}
	}
	stored, err := t.Store.OpenManualMRs(ctx)
	errs = append(errs, err)
	for _, number := range stored {
		if !slices.ContainsFunc(open, func(mr forge.MR) bool { return mr.Number == number && !mr.Retargeted }) {
			errs = append(errs, t.end(ctx, number))
		}
	}
	return errors.Join(errs...)
}

// update keeps a merge request told of what it affects. One from a fork is left alone.
func (t Tracker) update(ctx context.Context, mr forge.MR) error {
	if mr.Branch == "" {
		return nil
	}
	stored, err := t.Store.ManualMR(ctx, mr.Number)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if err != nil || stored.Head != mr.Head || stored.State != forge.Open {
		stored, err = t.survey(ctx, mr, stored)
		if err != nil {
			return fmt.Errorf("read merge request %d: %w", mr.Number, err)
		}
		if err := t.Store.StartManualMR(ctx, stored); err != nil {
			return err
		}
	}
	stored, err = t.withStranded(ctx, stored)
	if err != nil {
		return fmt.Errorf("find what merge request %d strands: %w", mr.Number, err)
	}
	if nothingToSay(stored) {
		return nil
	}
	return errors.Join(t.readPlanComments(ctx, stored), report(ctx, t.Env, mr.Number))
}

// survey works out what the merge request's newest commit affects. last is what was stored for the one before, and may be zero.
func (t Tracker) survey(ctx context.Context, mr forge.MR, last store.ManualMR) (store.ManualMR, error) {
	head, err := t.Forge.Head(ctx, mr.Branch)
	if err != nil {
		return store.ManualMR{}, err
	}
	if head == "" {
		return store.ManualMR{}, forge.ErrNoMR
	}
	next := store.ManualMR{
		Number: mr.Number, URL: mr.URL, Author: mr.Author, Branch: mr.Branch, Head: head, State: forge.Open,
		LastCommand: last.LastCommand, CommentDigest: last.CommentDigest, Pushed: last.Head != "",
	}
	merge, err := tryMerge(t.Env, head)
	if hold, explained := errors.AsType[*step.HoldError](err); explained {
		next.Problem = hold.Message
		return next, nil
	}
	if err != nil {
		return next, err
	}
	resources, err := t.Store.Resources(ctx, store.ResourceFilter{Scope: store.Scope{All: true}})
	if err != nil {
		return next, err
	}
	next.RemovedBlocks = merge.main.RemovedBlocks(merge.merged)
	next.Moves = merge.main.Moves(merge.merged, merge.files, resources)
	index := map[request.RootID]int{}
	for _, resource := range merge.main.Affected(t.Keys, merge.merged, merge.files, resources) {
		if _, listed := index[resource.Root]; !listed {
			index[resource.Root] = len(next.Roots)
			next.Roots = append(next.Roots, store.ManualMRRoot{ID: resource.Root, Slot: resource.Slot})
		}
		root := &next.Roots[index[resource.Root]]
		root.Resources = append(root.Resources, resource.ID)
	}
	return next, nil
}

// trialMerge is main, main as it would be after a merge, and the files that this changes.
type trialMerge struct {
	main, merged *platform.Snapshot
	files        []string
}

// tryMerge merges head into main in the local repo only. A *step.HoldError tells its author why that is of no use.
func tryMerge(env *step.Env, head string) (trialMerge, error) {
	main, err := env.Source.Main()
	if err != nil {
		return trialMerge{}, err
	}
	fork, err := env.Repo.Fork(main.Commit, head)
	if err != nil {
		return trialMerge{}, err
	}
	commit, err := env.Repo.Merge(main.Commit, head, gitrepo.CommitInfo{Message: "Trial\n", At: time.Unix(0, 0)})
	if errors.Is(err, gitrepo.ErrConflict) {
		return trialMerge{}, step.Hold(request.HoldConflict, "A file that it changes has changed on main too. Update the branch from main.")
	}
	if err != nil {
		return trialMerge{}, err
	}
	merged, err := env.Source.At(commit)
	if err != nil {
		return trialMerge{}, err
	}
	if merged.Broken != nil {
		return trialMerge{}, step.Hold(request.HoldSetup, "With this change, sutler.hcl cannot be read. Run `sutler check` to see why.")
	}
	return trialMerge{main: main, merged: merged, files: fork.Files}, nil
}

// readPlanComments takes `sutler plan` for a reviewer's leave to plan.
func (t Tracker) readPlanComments(ctx context.Context, mr store.ManualMR) error {
	commands, err := t.Forge.Reviews().Commands(ctx, mr.Number, "plan", mr.LastCommand)
	if err != nil {
		return err
	}
	for _, c := range commands {
		answer, err := t.Actions.Run(ctx, c, func(a access.Actor) error {
			if !isAboutHead(c, mr) {
				return fault.Conflict("That comment may be about another commit than the newest. "+
					"Read this one, then comment `sutler plan %.12s`.", mr.Head)
			}
			return t.Actions.AllowPlan(ctx, a, mr.Number, mr.Head)
		})
		if err != nil {
			return err
		}
		if err := t.Store.UpdateManualMR(ctx, mr, func(mr *store.ManualMR) { mr.LastCommand, mr.Answer = c.ID, answer }); err != nil {
			return err
		}
	}
	return nil
}

// isAboutHead keeps a push that the reviewer has missed from being planned. The command has to name the commit, unless the merge
// request has had only one head, which Sutler's comment named before the command was written.
func isAboutHead(c forge.Command, mr store.ManualMR) bool {
	if c.Argument != "" {
		return len(c.Argument) >= shortestCommit && strings.HasPrefix(mr.Head, c.Argument)
	}
	return !mr.Pushed && !mr.Posted.IsZero() && c.Created.After(mr.Posted)
}

// end records how a merge request has ended that is no longer listed as open.
func (t Tracker) end(ctx context.Context, number int) error {
	stored, err := t.Store.ManualMR(ctx, number)
	if err != nil {
		return err
	}
	mr, err := t.Forge.Find(ctx, stored.Branch, number)
	switch {
	case errors.Is(err, forge.ErrNoMR) || mr.Retargeted:
		mr.State = forge.Closed
	case err != nil:
		return err
	case mr.State == forge.Open:
		return nil
	}
	if err := t.Store.UpdateManualMR(ctx, stored, func(stored *store.ManualMR) { stored.State = mr.State }); err != nil {
		return err
	}
	if mr.State != forge.Merged {
		return nil
	}
	return report(ctx, t.Env, number)
}
