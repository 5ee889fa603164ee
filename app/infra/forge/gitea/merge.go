package gitea

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
)

// Merge implements hosted.API. Without force_merge, Gitea holds even an admin to the branch's protection.
func (a *API) Merge(ctx context.Context, m forge.MergeOptions) error {
	repo, _, err := a.client(ctx).GetRepo(a.owner, a.name)
	if err != nil {
		return err
	}
	allowed := map[string]bool{"merge": repo.AllowMerge, "squash": repo.AllowSquash, "rebase": repo.AllowRebase}
	style := sdk.MergeStyle(a.settings.Method(allowed))
	if a.settings.MergeMethod == "" && !repo.AllowMerge && !repo.AllowSquash && !repo.AllowRebase {
		style = repo.DefaultMergeStyle
	}
	if style == "fast-forward-only" {
		pr, _, err := a.client(ctx).GetPullRequest(a.owner, a.name, int64(m.Number))
		if err != nil {
			return err
		}
		if pr.MergeBase != pr.Base.Sha { // Gitea would answer the merge with a bare 500.
			return forge.ErrBehind
		}
	}
	_, _, err = a.client(ctx).MergePullRequest(a.owner, a.name, int64(m.Number), sdk.MergePullRequestOption{
		Style: style, HeadCommitId: m.Head, Title: fmt.Sprintf("%s (#%d)", m.Title, m.Number), DeleteBranchAfterMerge: new(false),
	})
	return a.refusal(ctx, m, err)
}

// refusal translates the error of a merge, which may be nil.
func (a *API) refusal(ctx context.Context, m forge.MergeOptions, err error) error {
	// One status stands for many things, so only the message tells them apart.
	message, refused := hosted.Answered(err, http.StatusMethodNotAllowed, http.StatusConflict, http.StatusForbidden, http.StatusLocked)
	says := func(words string) bool { return strings.Contains(strings.ToLower(message), words) }
	_, conflict := hosted.Answered(err, http.StatusConflict)
	switch {
	case says("behind the base"):
		return forge.ErrBehind
	case !refused:
		return err
	case says("head out of date"):
		return forge.ErrHeadMoved
	case says("try again later"), says("push out of date"):
		return hosted.ErrComputing
	case conflict && !says("rejected"):
		return forge.ErrNotMergeable
	case says("status checks"):
		return a.explainChecks(ctx, m, message)
	case says("enough approvals"):
		return &forge.Refusal{Reason: hosted.NeedsReview}
	case says("work in progress"):
		return &forge.Refusal{Reason: hosted.IsDraft}
	case says("user not allowed"):
		return &forge.Refusal{Reason: hosted.MayNotMerge}
	}
	return &forge.Refusal{Reason: hosted.Quote(message)}
}

func (a *API) explainChecks(ctx context.Context, m forge.MergeOptions, message string) error {
	pull, err := a.Pull(ctx, m.Number)
	if err != nil {
		return err
	}
	branch, _, branchErr := a.client(ctx).GetRepoBranch(a.owner, a.name, pull.Base)
	checks, _, err := a.Checks(ctx, pull.MR)
	if err := errors.Join(branchErr, err); err != nil {
		return err
	}
	return protection(branch).Explain(checks, hosted.Quote(message))
}

func protection(b *sdk.Branch) hosted.Protection {
	p := hosted.Protection{Protected: b.Protected, Reviews: int(b.RequiredApprovals)}
	if b.EnableStatusCheck {
		p.Checks = b.StatusCheckContexts
		if len(p.Checks) == 0 {
			p.Checks = []string{"*"}
		}
	}
	return p
}
