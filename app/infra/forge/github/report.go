package github

import (
	"context"
	"net/http"
	"slices"

	gh "github.com/google/go-github/v60/github"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
)

// Comments implements hosted.API.
func (a *API) Comments(ctx context.Context, number int) ([]forge.Comment, error) {
	list, err := collect(func(page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return a.client.Issues.ListComments(ctx, a.owner, a.name, number, &gh.IssueListCommentsOptions{ListOptions: page})
	})
	return hosted.Map(list, comment), err
}

// SaveComment implements hosted.API.
func (a *API) SaveComment(ctx context.Context, number int, id int64, body string) (_ forge.Comment, err error) {
	saved := &gh.IssueComment{Body: &body}
	if id == 0 {
		saved, _, err = a.client.Issues.CreateComment(ctx, a.owner, a.name, number, saved)
	} else {
		saved, _, err = a.client.Issues.EditComment(ctx, a.owner, a.name, id, saved)
	}
	return comment(saved), err
}

func comment(c *gh.IssueComment) forge.Comment {
	return forge.Comment{
		ID: c.GetID(), Author: c.GetUser().GetLogin(), Body: c.GetBody(),
		Created: c.GetCreatedAt().Time, Updated: c.GetUpdatedAt().Time,
	}
}

var states = map[forge.CheckState]string{forge.Pending: "pending", forge.Passed: "success", forge.Failed: "failure"}

// statusState reads the state of a commit status.
func statusState(state string) forge.CheckState {
	switch state {
	case "pending":
		return forge.Pending
	case "success":
		return forge.Passed
	}
	return forge.Failed
}

// Checks implements hosted.API.
func (a *API) Checks(ctx context.Context, mr forge.MR) ([]forge.Check, func(forge.Check) error, error) {
	statuses, err := collect(func(page gh.ListOptions) ([]*gh.RepoStatus, *gh.Response, error) {
		combined, resp, err := a.client.Repositories.GetCombinedStatus(ctx, a.owner, a.name, mr.Head, &page)
		if err != nil {
			return nil, nil, err
		}
		return combined.Statuses, resp, nil
	})
	checks := hosted.Map(statuses, func(s *gh.RepoStatus) forge.Check {
		return forge.Check{Name: s.GetContext(), State: statusState(s.GetState()), Description: s.GetDescription()}
	})
	set := func(c forge.Check) error {
		_, _, err := a.client.Repositories.CreateStatus(ctx, a.owner, a.name, mr.Head,
			&gh.RepoStatus{Context: &c.Name, State: new(states[c.State]), Description: &c.Description, TargetURL: &c.Link})
		return err
	}
	return checks, set, err
}

// Statuses implements hosted.API. The combined status names no creator.
func (a *API) Statuses(ctx context.Context, commit string) ([]hosted.Status, error) {
	list, err := collect(func(page gh.ListOptions) ([]*gh.RepoStatus, *gh.Response, error) {
		return a.client.Repositories.ListStatuses(ctx, a.owner, a.name, commit, &page)
	})
	return hosted.Map(list, func(s *gh.RepoStatus) hosted.Status {
		return hosted.Status{Name: s.GetContext(), Author: s.GetCreator().GetLogin(), State: statusState(s.GetState())}
	}), err
}

// Approvals implements hosted.API. Anyone who can read a repo can approve, so each one's access is looked up.
func (a *API) Approvals(ctx context.Context, number int) (approvals []forge.Approval, err error) {
	reviews, err := collect(func(page gh.ListOptions) ([]*gh.PullRequestReview, *gh.Response, error) {
		return a.client.PullRequests.ListReviews(ctx, a.owner, a.name, number, &page)
	})
	decided := map[string]bool{"": true} // A deleted account has no login.
	for _, r := range slices.Backward(reviews) {
		who := r.GetUser().GetLogin()
		if decided[who] || r.GetState() == "COMMENTED" || r.GetState() == "PENDING" {
			continue
		}
		decided[who] = true
		if r.GetState() != "APPROVED" {
			continue
		}
		writer, err := a.mayWrite(ctx, who)
		if err != nil {
			return nil, err
		}
		if writer {
			approvals = append(approvals, forge.Approval{Login: who, Commit: r.GetCommitID(), At: r.GetSubmittedAt().Time})
		}
	}
	if len(approvals) == 0 {
		return nil, err
	}
	events, err := collect(func(page gh.ListOptions) ([]*gh.IssueEvent, *gh.Response, error) {
		return a.client.Issues.ListIssueEvents(ctx, a.owner, a.name, number, &page)
	})
	for _, event := range events {
		if event.GetEvent() == "base_ref_changed" || event.GetEvent() == "automatic_base_change_succeeded" {
			approvals = hosted.GivenAfter(approvals, event.GetCreatedAt().Time)
		}
	}
	return approvals, err
}

// mayWrite reports whether an account has write access to the repo.
func (a *API) mayWrite(ctx context.Context, login string) (bool, error) {
	access, _, err := a.client.Repositories.GetPermissionLevel(ctx, a.owner, a.name, login)
	if _, stranger := hosted.Answered(err, http.StatusNotFound); err != nil && !stranger {
		return false, err
	}
	level := access.GetPermission()
	return level == "write" || level == "admin", nil
}
