package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// attend keeps a merge request that was written by hand told of what it affects. It reads its code and runs none. One from a fork is left alone.
func (w *Worker) attend(ctx context.Context, mr forge.MR) error {
	if mr.Branch == "" {
		return nil
	}
	t, err := w.Store.Trial(ctx, mr.Number)
	if errors.Is(err, store.ErrNotFound) || err == nil && (t.Head != mr.Head || t.State != forge.Open) {
		if t, err = w.survey(ctx, mr, t); err == nil {
			err = w.Store.StartTrial(ctx, t)
		}
	}
	if err != nil || len(t.Roots) == 0 && t.Problem == "" && t.Told == "" {
		return err
	}
	return errors.Join(w.heedPlanComments(ctx, t), w.reportTrial(ctx, mr.Number))
}

// survey starts a trial of the merge request's newest commit, after the last one, which may be zero.
func (w *Worker) survey(ctx context.Context, mr forge.MR, last store.Trial) (t store.Trial, err error) {
	t = store.Trial{Number: mr.Number, URL: mr.URL, Author: mr.Author, Branch: mr.Branch, State: forge.Open, Heeded: last.Heeded, Told: last.Told, Pushed: last.Head != ""}
	if t.Head, err = w.Forge.Head(ctx, mr.Branch); err != nil || t.Head == "" {
		return t, cmp.Or(err, forge.ErrNoMR)
	}
	main, merged, files, err := w.asMerged(t.Head)
	if hold, explained := errors.AsType[*holdError](err); explained {
		t.Problem = hold.message
		return t, nil
	} else if err != nil {
		return t, err
	}
	stored, err := w.Store.Resources(ctx, store.ResourceFilter{Scope: store.Scope{All: true}})
	index := map[request.RootID]int{}
	for _, resource := range main.Affected(w.Keys, merged, files, stored) {
		if _, listed := index[resource.Root]; !listed {
			index[resource.Root], t.Roots = len(t.Roots), append(t.Roots, store.TrialRoot{ID: resource.Root, Slot: resource.Slot})
		}
		root := &t.Roots[index[resource.Root]]
		root.Resources = append(root.Resources, resource.ID)
	}
	return t, err
}

// asMerged returns main, main as it would be after a merge of head, and the files that head changes.
func (w *Worker) asMerged(head string) (main, merged *platform.Snapshot, files []string, err error) {
	if main, err = w.Source.Main(); err != nil {
		return nil, nil, nil, err
	}
	fork, err := w.Repo.Fork(main.Commit, head)
	if err != nil {
		return nil, nil, nil, err
	}
	commit, err := w.Repo.Merge(main.Commit, head, gitrepo.Note{Message: "Trial\n", At: time.Unix(0, 0)})
	if errors.Is(err, gitrepo.ErrConflict) {
		err = &holdError{message: "A file that it changes has changed on main too. Update the branch from main."}
	}
	if err == nil {
		merged, err = w.Source.At(commit)
	}
	if err == nil && merged.Broken != nil {
		err = &holdError{message: "With it, sutler.hcl could not be read. Run `sutler check` to see why."}
	}
	return main, merged, fork.Files, err
}

// endTrials records how those have ended that are no longer open.
func (w *Worker) endTrials(ctx context.Context, open []forge.MR) error {
	numbers, err := w.Store.OpenTrials(ctx)
	for _, number := range numbers {
		if w.Hosted != nil && !slices.ContainsFunc(open, func(mr forge.MR) bool { return mr.Number == number && !mr.Retargeted }) {
			err = errors.Join(err, w.endTrial(ctx, number))
		}
	}
	return err
}

func (w *Worker) endTrial(ctx context.Context, number int) error {
	t, err := w.Store.Trial(ctx, number)
	if err != nil {
		return err
	}
	mr, err := w.Forge.Find(ctx, t.Branch, number)
	if errors.Is(err, forge.ErrNoMR) || mr.Retargeted {
		mr.State, err = forge.Closed, nil
	}
	if err != nil || mr.State == forge.Open {
		return err
	}
	if err := w.Store.ChangeTrial(ctx, t, func(t *store.Trial) { t.State = mr.State }); err != nil || mr.State != forge.Merged {
		return err
	}
	return w.reportTrial(ctx, number)
}

// reportTrial writes no first comment on a merge request that affects nothing.
func (w *Worker) reportTrial(ctx context.Context, number int) error {
	return w.Store.Exclusively(ctx, "comment by hand", func(ctx context.Context) error {
		t, err := w.Store.Trial(ctx, number)
		if err != nil || len(t.Roots) == 0 && t.Problem == "" && t.Told == "" {
			return err
		}
		body := w.describeTrial(t).Comment()
		told := w.Keys.Digest("comment", body)
		if told == t.Told && !t.Posted.IsZero() {
			return nil
		}
		comment, err := w.Hosted.Comment(ctx, number, body)
		if err != nil {
			return fmt.Errorf("comment on merge request %d: %w", number, err)
		}
		return w.Store.ChangeTrial(ctx, t, func(t *store.Trial) { t.Told, t.Posted = told, cmp.Or(t.Posted, comment.Updated) })
	})
}

func (w *Worker) describeTrial(t store.Trial) forge.HandReport {
	report := forge.HandReport{Link: w.BaseURL + "/hand-written/" + strconv.Itoa(t.Number)}
	say := func(format string, args ...any) {
		report.Paragraphs = append(report.Paragraphs, fmt.Sprintf(format, args...))
	}
	if t.Problem != "" {
		say("**Sutler cannot tell what commit %.8s affects.** %s", t.Head, t.Problem)
		return report
	}
	say("Commit %.8s affects **%s** that Sutler applies.", t.Head, english.Plural(t.Resources(), "resource", ""))
	switch {
	case len(t.Roots) == 0:
	case t.Planning():
		say("**Planning.** A reviewer has released this commit.")
	case t.Summary() != "":
		say("**Plans:** %s.", t.Summary())
	case t.State == forge.Open:
		say("**Not planned.** A plan runs this code, so a reviewer has to release the commit first: on [its page](%s), or with the comment `sutler plan %.12s`.", report.Link, t.Head)
	}
	if t.State == forge.Merged && len(t.Roots) > 0 {
		say("**Merged, and not applied.** What has changed is out of sync until someone [asks to sync it](%s/attention).", w.BaseURL)
	} else if t.Answer != "" {
		say("**Not released:** %s", t.Answer)
	}
	for _, root := range t.Roots {
		for i, id := range root.Resources {
			line := forge.HandLine{Resource: id.String()}
			if root.Outcome != nil {
				line.Fate = string(root.Outcome.Fates[i])
			}
			report.Lines = append(report.Lines, line)
		}
		if root.Outcome != nil && len(root.Outcome.Fates) > len(root.Resources) {
			report.Lines = append(report.Lines, forge.HandLine{Resource: "the rest of " + string(root.ID), Fate: string(root.Outcome.Fates[len(root.Resources)])})
		}
	}
	quiet := func(line forge.HandLine) int { return map[bool]int{true: 1}[line.Fate == string(store.Unchanged)] }
	slices.SortStableFunc(report.Lines, func(a, b forge.HandLine) int { return quiet(a) - quiet(b) })
	return report
}
