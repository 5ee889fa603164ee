package gitlab

import (
	"context"
	"fmt"
	"net/http"

	gl "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
)

// obstacles are the values of detailed_merge_status that Sutler has words for. It merges on no value but "mergeable".
var obstacles = map[string]error{
	"unchecked": hosted.ErrComputing, "checking": hosted.ErrComputing, "preparing": hosted.ErrComputing,
	"approvals_syncing": hosted.ErrComputing, "not_open": hosted.ErrComputing,
	"conflict": forge.ErrNotMergeable, "need_rebase": forge.ErrBehind,

	"ci_still_running":         &forge.Refusal{Reason: "its pipeline has not finished", Temporary: true},
	"merge_time":               &forge.Refusal{Reason: "someone set a later time for the merge", Temporary: true},
	"status_checks_must_pass":  &forge.Refusal{Reason: "an external status check has not passed", Temporary: true},
	"ci_must_pass":             &forge.Refusal{Reason: "its pipeline did not succeed"},
	"not_approved":             &forge.Refusal{Reason: hosted.NeedsReview},
	"draft_status":             &forge.Refusal{Reason: hosted.IsDraft},
	"requested_changes":        &forge.Refusal{Reason: "a reviewer on GitLab asked for changes"},
	"discussions_not_resolved": &forge.Refusal{Reason: "a thread on the merge request is not resolved"},
	"merge_request_blocked":    &forge.Refusal{Reason: "it depends on another merge request"},
}

// Merge implements hosted.API.
func (a *API) Merge(ctx context.Context, m forge.MergeOptions) error {
	project, _, err := a.client.Projects.GetProject(a.project, nil, gl.WithContext(ctx))
	if err != nil {
		return err
	}
	if reason := protection(project).Impossible(); reason != "" { // A plain merge would jump the train.
		return &forge.Refusal{Reason: reason}
	}
	mr, err := a.get(ctx, m.Number)
	if err != nil {
		return err
	}
	if obstacle := obstacles[mr.DetailedMergeStatus]; obstacle != nil {
		return obstacle
	}
	if mr.DetailedMergeStatus != "mergeable" {
		return &forge.Refusal{Reason: hosted.Quote(mr.DetailedMergeStatus)}
	}
	// The message is given, or a project's template could put the requester's words into a commit.
	message := fmt.Sprintf("%s (!%d)", m.Title, m.Number)
	squash := project.SquashOption == gl.SquashOptionAlways || a.settings.MergeMethod == "squash"
	_, _, err = a.client.MergeRequests.AcceptMergeRequest(a.project, int64(m.Number), &gl.AcceptMergeRequestOptions{
		SHA: &m.Head, MergeCommitMessage: &message, SquashCommitMessage: &message, Squash: &squash,
	}, gl.WithContext(ctx))
	return refusal(err)
}

// refusal translates the error of a merge, which may be nil. GitLab has just called the merge request mergeable, so most
// refusals mean that it is still catching up. The next attempt reads the status again.
func refusal(err error) error {
	if _, moved := hosted.Answered(err, http.StatusConflict); moved {
		return forge.ErrHeadMoved
	}
	if _, forbidden := hosted.Answered(err, http.StatusUnauthorized, http.StatusForbidden); forbidden {
		return &forge.Refusal{Reason: hosted.MayNotMerge}
	}
	if _, early := hosted.Answered(err, http.StatusMethodNotAllowed); early {
		return hosted.ErrComputing
	}
	if message, failed := hosted.Answered(err, http.StatusNotAcceptable, http.StatusUnprocessableEntity); failed {
		return &forge.Refusal{Reason: hosted.Quote(message), Temporary: true}
	}
	return err
}

// protection reads "Pipelines must succeed" as requiring every status, since GitLab cannot require one by name.
func protection(project *gl.Project) hosted.Protection {
	p := hosted.Protection{Queue: project.MergeTrainsEnabled && project.MergePipelinesEnabled}
	if project.OnlyAllowMergeIfPipelineSucceeds {
		p.Checks = []string{"*"}
	}
	return p
}
