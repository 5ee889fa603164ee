package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/sutler-portal/sutler/app/forge"
	"github.com/sutler-portal/sutler/app/request"
)

// report brings every merge request of the request up to date, and tidies away those that are over.
func (j *job) report(ctx context.Context) error {
	if j.r.Closed != nil {
		j.discardWorkspace(ctx) // A crash may have left one.
	}
	for i, branch := range j.r.Branches {
		standing := j.r.Standing(i)
		if branch.Reported == standing {
			continue
		}
		if err := j.reportBranch(ctx, i); err != nil {
			return err
		}
		if _, err := j.Store.Record(ctx, j.claim, func(r *request.Request) error {
			r.Branches[i].Reported = standing
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// reportBranch asks the forge for the merge request, because a crash may have kept one from being recorded.
func (j *job) reportBranch(ctx context.Context, i int) error {
	branch := j.r.Branches[i]
	mr, err := j.Forge.FindByBranch(ctx, branch.Name)
	switch {
	case err == nil && mr.State == forge.Merged && j.r.Abandoned(i):
		_, err = j.Store.Record(ctx, j.claim, func(r *request.Request) error {
			r.MergedTooLate(i, pointer(mr), mr.MergeCommit, j.Now())
			return nil
		})
		return cmp.Or(err, errOvertaken)
	case err == nil:
		err = j.tell(ctx, i, mr.Number)
	case errors.Is(err, forge.ErrNoMR):
		err = nil
	}
	if err != nil || branch.Merge == nil && !j.r.Abandoned(i) {
		return err
	}
	return j.Forge.DeleteBranch(ctx, branch.Name, branch.Commits)
}

func (j *job) tell(ctx context.Context, i, number int) error {
	report := forge.Report{Checks: []forge.Check{{Name: "sutler/apply", State: forge.Failed, Description: "A later merge request of this request takes its place"}}}
	if i == len(j.r.Branches)-1 {
		report.Checks = []forge.Check{planCheck(&j.r), approvalCheck(&j.r), applyCheck(&j.r)}
	}
	if p := j.r.Current.Plan; p != nil && i == len(j.r.Branches)-1 {
		findings, err := j.Store.Findings(ctx, p.Run)
		if err != nil {
			return err
		}
		for _, change := range findings.Changes {
			report.Changes = append(report.Changes, forge.PlannedChange{Verb: string(change.Verb), Address: change.Address})
		}
	}
	if err := j.Forge.Report(ctx, number, report); err != nil || !j.r.Abandoned(i) {
		return err
	}
	return j.Forge.Close(ctx, number)
}

func planCheck(r *request.Request) forge.Check {
	check := forge.Check{Name: "sutler/plan", State: forge.Pending, Description: "Not planned yet"}
	switch rev := r.Current; {
	case rev.Hold != nil:
		check.State, check.Description = forge.Failed, "On hold; the request's page says why"
	case rev.Plan != nil:
		check.State, check.Description = forge.Passed, rev.Plan.Summary.String()
	}
	return check
}

func approvalCheck(r *request.Request) forge.Check {
	check := forge.Check{Name: "sutler/approval", State: forge.Pending, Description: "Waits for a plan"}
	if p := r.Current.Plan; p != nil {
		check.Description = fmt.Sprintf("%d of %d for plan %s", len(r.Current.Approvals), p.Rules.Approvals, p.Seal.Short())
	}
	switch {
	case r.Phase() == request.Rejected:
		check.State, check.Description = forge.Failed, "Rejected"
	case r.Closed != nil && r.Closed.Outcome == request.Withdrawn:
		check.State, check.Description = forge.Failed, "Cancelled"
	case r.MissingApprovals() == 0:
		check.State = forge.Passed
	}
	return check
}

func applyCheck(r *request.Request) forge.Check {
	check := forge.Check{Name: "sutler/apply", State: forge.Pending, Description: "Follows the merge"}
	switch apply := r.Current.Apply; {
	case apply == nil && r.Closed != nil:
		check.State, check.Description = forge.Failed, "Never applied"
	case apply == nil:
	case apply.Result == request.Running:
		check.Description = "Running"
	case apply.Result == request.Succeeded:
		check.State, check.Description = forge.Passed, "Applied"
	case apply.Result == request.Errored:
		check.State, check.Description = forge.Failed, "Failed; the request's page says why"
	default:
		check.State, check.Description = forge.Failed, "Interrupted; the outcome is unknown"
	}
	return check
}
