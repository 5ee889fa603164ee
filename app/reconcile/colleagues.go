package reconcile

import (
	"context"
	"errors"
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// gate sets the approval status of a merge request that people wrote themselves, which branch
// protection would otherwise block for good. open is every open one.
//
// A status belongs to a commit, so it passes only if every merge request with that head is
// approved, and a request's own commit is left to the request.
func (w *Worker) gate(ctx context.Context, mr forge.MR, open []forge.MR) error {
	twins := slices.DeleteFunc(slices.Clone(open), func(other forge.MR) bool { return other.Head != mr.Head || other.Retargeted })
	if mr.Retargeted {
		return nil
	}
	for _, twin := range twins {
		if owned, err := w.owns(ctx, twin); owned || err != nil {
			return err
		}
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
	return errors.Join(w.Hosted.SetChecks(ctx, mr, check), w.attend(ctx, mr))
}

// owns reports whether the statuses of mr are a request's to set. Anyone can give a branch such a name.
func (w *Worker) owns(ctx context.Context, mr forge.MR) (bool, error) {
	id := request.OfBranch(mr.Branch)
	if id == "" {
		return false, nil
	}
	r, err := w.Store.Request(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	return slices.ContainsFunc(r.Branches, func(b request.Branch) bool {
		return b.Name == mr.Branch && (r.Closed == nil || slices.Contains(b.Commits, mr.Head))
	}), err
}

// keepWaiting puts the approval status back if it has gone, as it does from each new pipeline on GitLab.
func (w *Worker) keepWaiting(ctx context.Context, r *request.Request, mr forge.MR) error {
	if w.Hosted == nil || r.MayLand() && r.Current.Pause == nil {
		return nil
	}
	check := approvalCheck(r)
	check.Link = (&job{Worker: w, r: *r}).link()
	return w.Hosted.KeepCheck(ctx, mr, check)
}

// bar marks a commit that a person pushed to a request's branch. On GitLab, a commit with no status can be merged.
func (w *Worker) bar(ctx context.Context, mr forge.MR) error {
	return w.Hosted.SetChecks(ctx, mr, forge.Check{
		Name: forge.ApprovalCheck, State: forge.Failed, Description: "Sutler did not write this commit, and will not run it", Link: mr.URL,
	})
}
