package reconcile

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
)

// report brings every merge request of the request up to date, and tidies away those that are over.
func (j *job) report(ctx context.Context) error {
	if j.r.Closed != nil {
		j.discardWorkspace(ctx) // A crash may have left one.
	}
	for i, branch := range j.r.Branches {
		if branch.Reported == j.r.Standing(i) {
			continue
		}
		posted, err := j.reportBranch(ctx, i)
		if err != nil {
			return err
		}
		if _, err := j.Store.Record(ctx, j.claim, func(r *request.Request) error {
			r.Told(i, &j.r, posted)
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// reportInPassing is for a step that a failed report must not stop. A report of its own follows later.
func (j *job) reportInPassing(ctx context.Context) {
	if err := survive(func() error { return j.report(ctx) }); err != nil {
		j.Log.WarnContext(ctx, "the merge request is not up to date yet", "request", j.r.ID, "error", err)
	}
}

// reportWhileWaiting tells the forge of an approved request that cannot go on yet. Its report would otherwise wait for its landing.
func (j *job) reportWhileWaiting(ctx context.Context) {
	if j.r.Next().Landing() {
		j.reportInPassing(ctx)
	}
}

// reportIfSlow reports beside what the caller does next, unless that is over within a second. The caller then calls end.
func (j *job) reportIfSlow(ctx context.Context) (end func()) {
	reported := make(chan struct{})
	timer := time.AfterFunc(time.Second, func() {
		defer close(reported)
		j.reportInPassing(ctx)
	})
	return func() {
		if !timer.Stop() {
			<-reported
		}
	}
}

// reportBranch asks the forge for the merge request, because a crash may have kept one from being
// recorded. A comment that fails keeps nothing open.
func (j *job) reportBranch(ctx context.Context, i int) (posted time.Time, err error) {
	branch, abandoned := j.r.Branches[i], j.r.Abandoned(i)
	mr, err := j.Forge.Find(ctx, branch.Name, branch.Number())
	switch {
	case errors.Is(err, forge.ErrNoMR):
		err = nil
	case err != nil:
		return posted, err
	case mr.State == forge.Merged && !mr.Retargeted && abandoned:
		_, err = j.Store.Record(ctx, j.claim, func(r *request.Request) error {
			r.MergedTooLate(i, pointer(mr), mr.MergeCommit, j.Now())
			return nil
		})
		return posted, cmp.Or(err, errOvertaken)
	default:
		if posted, err = j.tell(ctx, i, mr); abandoned {
			err = errors.Join(err, j.Forge.Close(ctx, mr))
		}
	}
	if branch.Merge != nil || abandoned {
		err = errors.Join(err, j.Forge.DeleteBranch(ctx, branch.Name, branch.Commits))
	}
	return posted, err
}

func (j *job) tell(ctx context.Context, i int, mr forge.MR) (time.Time, error) {
	report := j.superseded(i)
	if i == len(j.r.Branches)-1 && (j.r.Current.Branch == i+1 || j.r.Branches[i].Merge != nil) {
		var err error
		if report, err = j.describe(ctx); err != nil {
			return time.Time{}, err
		}
	}
	report.Commit, report.Link = j.r.Branches[i].Head, j.link()
	return j.Forge.Report(ctx, mr, report)
}
