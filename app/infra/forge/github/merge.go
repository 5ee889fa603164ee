package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
)

// Merge implements hosted.API. GitHub lets an admin, or anyone on a bypass list, merge past
// protection without being asked, so Sutler merges only what GitHub says that anyone could.
func (a *API) Merge(ctx context.Context, m forge.MergeOptions) error {
	pr, _, err := a.client.PullRequests.Get(ctx, a.owner, a.name, m.Number)
	if err != nil {
		return err
	}
	state := pr.GetMergeableState()
	switch {
	case pr.Mergeable == nil || state == "unknown":
		return hosted.ErrComputing
	case !pr.GetMergeable():
		return forge.ErrNotMergeable
	case pr.GetDraft():
		return &forge.Refusal{Reason: hosted.IsDraft}
	}
	rules, err := a.rules(ctx, pr.GetBase().GetRef())
	switch {
	case err != nil:
		return err
	case rules.Impossible() != "":
		return &forge.Refusal{Reason: rules.Impossible()}
	case state == "behind":
		return forge.ErrBehind
	case state != "clean" && state != "unstable" && state != "has_hooks":
		return a.explain(ctx, m, rules.Protection)
	}
	repo, _, err := a.client.Repositories.Get(ctx, a.owner, a.name)
	if err != nil {
		return err
	}
	// The message is given, or a repo's settings could put the requester's words into a commit.
	_, _, err = a.client.PullRequests.Merge(ctx, a.owner, a.name, m.Number, "Merged by Sutler.", &gh.PullRequestOptions{
		SHA: m.Head, CommitTitle: fmt.Sprintf("%s (#%d)", m.Title, m.Number), MergeMethod: a.settings.Method(rules.methods(repo)),
	})
	return refusal(err)
}

// refusal translates the error of a merge, which may be nil.
func refusal(err error) error {
	if _, moved := hosted.Answered(err, http.StatusConflict); moved {
		return forge.ErrHeadMoved
	}
	if _, forbidden := hosted.Answered(err, http.StatusForbidden); forbidden {
		return &forge.Refusal{Reason: hosted.MayNotMerge}
	}
	message, refused := hosted.Answered(err, http.StatusMethodNotAllowed, http.StatusUnprocessableEntity)
	says := func(words string) bool { return strings.Contains(strings.ToLower(message), words) }
	switch {
	case !refused:
		return err
	case says("base branch was modified"), says("not mergeable"), says("already in progress"):
		return hosted.ErrComputing
	case says("merge queue"):
		return &forge.Refusal{Reason: hosted.Protection{Queue: true}.Impossible()}
	}
	return &forge.Refusal{Reason: hosted.Quote(message)}
}

// explain finds out what "blocked" stands for. A required check may be a status or a check run.
func (a *API) explain(ctx context.Context, m forge.MergeOptions, protection hosted.Protection) error {
	checks, _, err := a.Checks(ctx, forge.MR{Head: m.Head})
	runs, runsErr := collect(func(page gh.ListOptions) ([]*gh.CheckRun, *gh.Response, error) {
		list, resp, err := a.client.Checks.ListCheckRunsForRef(ctx, a.owner, a.name, m.Head, &gh.ListCheckRunsOptions{ListOptions: page})
		if err != nil {
			return nil, nil, err
		}
		return list.CheckRuns, resp, nil
	})
	if hosted.Denied(runsErr) { // A check run then looks unfinished.
		runsErr = nil
	}
	if err := errors.Join(err, runsErr); err != nil {
		return err
	}
	for _, run := range runs {
		checks = append(checks, forge.Check{Name: run.GetName(), State: conclusionState(run.GetConclusion())})
	}
	if protection.Reviews > 0 {
		return protection.Explain(checks, hosted.NeedsReview)
	}
	return protection.Explain(checks,
		"branch protection asks for more than the checks, such as a review on the git server. The pull request's page says what")
}

// conclusionState reads a check run's conclusion, which is "" until the run ends.
func conclusionState(conclusion string) forge.CheckState {
	switch conclusion {
	case "":
		return forge.Pending
	case "success", "neutral", "skipped":
		return forge.Passed
	}
	return forge.Failed
}
