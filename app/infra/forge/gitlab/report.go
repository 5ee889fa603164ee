package gitlab

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	gl "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
)

func (a *API) notes(ctx context.Context, number int) ([]*gl.Note, error) {
	return collect(func(page gl.ListOptions) ([]*gl.Note, *gl.Response, error) {
		options := &gl.ListMergeRequestNotesOptions{ListOptions: page, Sort: new("asc")}
		return a.client.Notes.ListMergeRequestNotes(a.project, int64(number), options, gl.WithContext(ctx))
	})
}

// Comments implements hosted.API.
func (a *API) Comments(ctx context.Context, number int) ([]forge.Comment, error) {
	notes, err := a.notes(ctx, number)
	return hosted.Map(notes, comment), err
}

// SaveComment implements hosted.API.
func (a *API) SaveComment(ctx context.Context, number int, id int64, body string) (_ forge.Comment, err error) {
	var saved *gl.Note
	if id == 0 {
		options := &gl.CreateMergeRequestNoteOptions{Body: &body}
		saved, _, err = a.client.Notes.CreateMergeRequestNote(a.project, int64(number), options, gl.WithContext(ctx))
	} else {
		options := &gl.UpdateMergeRequestNoteOptions{Body: &body}
		saved, _, err = a.client.Notes.UpdateMergeRequestNote(a.project, int64(number), id, options, gl.WithContext(ctx))
	}
	if err != nil {
		return forge.Comment{}, err
	}
	return comment(saved), nil
}

func comment(n *gl.Note) forge.Comment {
	return forge.Comment{ID: n.ID, Author: n.Author.Username, Body: n.Body, Created: when(n.CreatedAt), Updated: when(n.UpdatedAt)}
}

// when is the zero time for one that GitLab left out.
func when(t *time.Time) time.Time { return *cmp.Or(t, &time.Time{}) }

var states = map[forge.CheckState]gl.BuildStateValue{forge.Pending: gl.Pending, forge.Passed: gl.Success, forge.Failed: gl.Failed}

// checkStates reads the status of a job. One that is skipped, or has yet to be started, is not listed.
var checkStates = map[string]forge.CheckState{
	"success": forge.Passed, "failed": forge.Failed, "canceled": forge.Failed, "running": forge.Pending, "pending": forge.Pending,
}

// Checks implements hosted.API. A status is a job in a pipeline, and only the merge request's own
// pipeline holds a merge back. With merged results, that one runs on a commit of its own.
func (a *API) Checks(ctx context.Context, mr forge.MR) ([]forge.Check, func(forge.Check) error, error) {
	current, err := a.get(ctx, mr.Number)
	if err != nil {
		return nil, nil, err
	}
	if current.SourceProjectID != current.TargetProjectID { // Its pipeline is the fork's, and its branch's name may be main.
		return nil, func(forge.Check) error { return nil }, nil
	}
	commit, ref := mr.Head, &current.SourceBranch
	var pipeline *int64
	if p := pipelineFor(current, mr.Head); p != nil {
		commit, ref, pipeline = p.SHA, &p.Ref, &p.ID
	}
	statuses, err := collect(func(page gl.ListOptions) ([]*gl.CommitStatus, *gl.Response, error) {
		options := &gl.GetCommitStatusesOptions{ListOptions: page, Ref: ref, PipelineID: pipeline}
		return a.client.Commits.GetCommitStatuses(a.project, commit, options, gl.WithContext(ctx))
	})
	checks := hosted.Map(statuses, func(s *gl.CommitStatus) forge.Check {
		return forge.Check{Name: s.Name, State: cmp.Or(checkStates[s.Status], forge.Pending), Description: s.Description}
	})
	set := func(c forge.Check) error {
		_, _, err := a.client.Commits.SetCommitStatus(a.project, commit, &gl.SetCommitStatusOptions{
			Name: &c.Name, State: states[c.State], Description: &c.Description, TargetURL: &c.Link, Ref: ref, PipelineID: pipeline,
		}, gl.WithContext(ctx))
		message, _ := hosted.Answered(err, http.StatusBadRequest)
		if c.State == forge.Pending && strings.Contains(message, "Cannot transition status") {
			return nil // It is pending already, and GitLab will not change only its words.
		}
		return err
	}
	return checks, set, err
}

// pipelineFor returns the merge request's pipeline if that runs on head, or on head's merged result. Otherwise it is nil.
func pipelineFor(mr *gl.MergeRequest, head string) *gl.Pipeline {
	p := mr.HeadPipeline
	if p == nil {
		return nil
	}
	onMergedResult := mr.SHA == head && strings.HasPrefix(p.Ref, "refs/") && strings.HasSuffix(p.Ref, "/merge")
	if p.SHA == head || onMergedResult {
		return p
	}
	return nil
}

// Statuses implements hosted.API.
func (a *API) Statuses(ctx context.Context, commit string) ([]hosted.Status, error) {
	list, err := collect(func(page gl.ListOptions) ([]*gl.CommitStatus, *gl.Response, error) {
		options := &gl.GetCommitStatusesOptions{ListOptions: page, All: new(true)}
		return a.client.Commits.GetCommitStatuses(a.project, commit, options, gl.WithContext(ctx))
	})
	list = slices.DeleteFunc(list, func(s *gl.CommitStatus) bool { return checkStates[s.Status] == "" })
	slices.SortFunc(list, func(a, b *gl.CommitStatus) int { return cmp.Compare(b.ID, a.ID) })
	return hosted.Map(list, func(s *gl.CommitStatus) hosted.Status {
		return hosted.Status{Name: s.Name, Author: s.Author.Username, State: checkStates[s.Status]}
	}), err
}

// Approvals implements hosted.API. GitLab names no commit, and on its free tier an approval outlives a
// push. So an approval has to be younger than the newest version of the diff, which another target renews too.
func (a *API) Approvals(ctx context.Context, number int) (approvals []forge.Approval, err error) {
	state, _, err := a.client.MergeRequestApprovals.GetConfiguration(a.project, int64(number), gl.WithContext(ctx))
	if err != nil || len(state.ApprovedBy) == 0 {
		return nil, err
	}
	versions, err := collect(func(page gl.ListOptions) ([]*gl.MergeRequestDiffVersion, *gl.Response, error) {
		options := &gl.GetMergeRequestDiffVersionsOptions{ListOptions: page}
		return a.client.MergeRequests.GetMergeRequestDiffVersions(a.project, int64(number), options, gl.WithContext(ctx))
	})
	if err != nil || len(versions) == 0 {
		return nil, err
	}
	newest := slices.MaxFunc(versions, func(a, b *gl.MergeRequestDiffVersion) int { return when(a.CreatedAt).Compare(when(b.CreatedAt)) })
	for _, by := range state.ApprovedBy {
		if by.User == nil {
			continue
		}
		approval := forge.Approval{Login: by.User.Username, Commit: newest.HeadCommitSHA, At: when(by.ApprovedAt)}
		if approval.At.IsZero() {
			approval.At, err = a.approvedAt(ctx, number, approval.Login)
			if err != nil {
				return nil, err
			}
		}
		approvals = append(approvals, approval)
	}
	return hosted.GivenAfter(approvals, when(newest.CreatedAt)), nil
}

// approvedAt reads the timeline, for a GitLab that is too old to send approved_at.
func (a *API) approvedAt(ctx context.Context, number int, login string) (at time.Time, err error) {
	notes, err := a.notes(ctx, number)
	for _, n := range notes {
		if n.System && n.Author.Username == login && n.Body == "approved this merge request" {
			at = when(n.CreatedAt)
		}
	}
	return at, err
}
