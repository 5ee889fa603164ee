package reconcile

import (
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/forge"
	"github.com/sutler-portal/sutler/app/request"
)

// gate sets the approval status of a merge request that people wrote themselves, which branch
// protection would otherwise block for good. open is every open one.
//
// A status belongs to a commit, so it passes only if every merge request with that head is
// approved, and a request's own commit is left to the request.
func (w *Worker) gate(ctx context.Context, mr forge.MR, open []forge.MR) error {
	twins := slices.DeleteFunc(slices.Clone(open), func(other forge.MR) bool { return other.Head != mr.Head || other.Retargeted })
	if mr.Retargeted || slices.ContainsFunc(twins, func(twin forge.MR) bool { return request.IsBranch(twin.Branch) }) {
		return nil
	}
	check := forge.Check{Name: forge.ApprovalCheck, State: forge.Passed, Description: "Approved here by someone other than the author", Link: mr.URL}
	for _, twin := range twins {
		approvals, err := w.Hosted.Approvals(ctx, twin)
		if err != nil {
			return err
		}
		if len(approvals) == 0 {
			check.State, check.Description = forge.Pending, "Needs an approval of the newest commit, here, by someone other than the author"
		}
	}
	return w.Hosted.SetChecks(ctx, mr, check)
}

// bar marks a commit that a person pushed to a request's branch. On GitLab, a commit with no status can be merged.
func (w *Worker) bar(ctx context.Context, mr forge.MR) error {
	return w.Hosted.SetChecks(ctx, mr, forge.Check{
		Name: forge.ApprovalCheck, State: forge.Failed, Description: "Sutler did not write this commit, and will not run it", Link: mr.URL,
	})
}
