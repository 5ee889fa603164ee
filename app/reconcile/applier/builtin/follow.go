package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/enginerun"
	"github.com/sutler-portal/sutler/app/reconcile/mergerequest"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// Sentences for an apply whose output could not be checked for secrets.
const (
	logWithheld       = "Part of its log is not shown, because Sutler could not check it for secrets. " + askAnAdmin
	errorsWithheld    = "Sutler could not read the Terraform state, and so could not check the errors for secrets. " + askAnAdmin
	newSecretsUnknown = "The apply may have made a secret that is not in the Terraform state, " +
		"so Sutler cannot check its output for that secret."
	askAnAdmin = "An admin can find the cause in the server's log."
)

// Finish watches a started apply to its end. It never starts one. It needs only the work directory: whatever else a restart has
// taken away costs some of the log, and never the result.
func (a *Applier) Finish(ctx context.Context, j *step.Job) (step.Result, error) {
	apply := j.Request.Current.Apply
	if apply.Node != "" && apply.Node != a.Node {
		return a.awaitOtherNode(ctx, j)
	}
	go step.When(ctx, a.Overdue, func() {
		_ = a.workspace(j).StopApply("its server had to shut down") // Without a directory there is no apply.
	})
	rn, root, err := a.followingRun(ctx, j)
	if ctx.Err() != nil {
		return step.Continue, context.Cause(ctx)
	}
	var log io.Writer = rn
	if err != nil {
		j.Log.ErrorContext(ctx, "the apply is followed without its log", "request", j.Request.ID, "error", err)
		log = io.Discard
	}
	reported := mergerequest.ReportIfSlow(ctx, j)
	ending, err := a.workspace(j).FollowApply(ctx, log)
	reported()
	if err != nil {
		return step.Continue, fmt.Errorf("follow the apply: %w", err)
	}
	switch ending {
	case runner.Applied:
		return step.Moved, endGoodApply(ctx, j, rn)
	case runner.NeverBegan:
		end := store.RunEnd{ID: apply.Run, Result: request.Unseen}
		return step.Saved(j.Save(ctx, step.SameRevision, func(r *request.Request) { r.Work().ApplyNeverBegan(j.Now()) }, end))
	default:
		return step.Moved, a.endBadApply(ctx, j, rn, root, ending)
	}
}

// followingRun sets up a run that scrubs the log of the apply under way. An error means that its output cannot be made safe to show.
// The root is nil if that cannot be read either.
func (a *Applier) followingRun(ctx context.Context, j *step.Job) (*enginerun.Run, *platform.Root, error) {
	apply := j.Request.Current.Apply
	root, err := appliedRoot(ctx, j, apply)
	if err != nil {
		return nil, nil, err
	}
	rn, err := a.Host.Following(ctx, j, apply.Run, root)
	return rn, root, err
}

// awaitOtherNode waits for the node that has the apply. Silence counts against it only while this node has had the database.
func (a *Applier) awaitOtherNode(ctx context.Context, j *step.Job) (step.Result, error) {
	nodes, err := j.Store.Nodes(ctx)
	if err != nil {
		return step.Continue, err
	}
	find := func(id string) store.Node {
		i := slices.IndexFunc(nodes, func(n store.Node) bool { return n.ID == id })
		if i < 0 {
			return store.Node{}
		}
		return nodes[i]
	}
	owner, self, since := find(j.Request.Current.Apply.Node), find(a.Node), j.Now().Add(-a.LostAfter)
	gone := !owner.Works || owner.Seen.Before(since) && self.ConnectedSince.Before(since)
	if !gone || !self.Alive(j.Now()) {
		return step.Blocked, nil
	}
	detail := "The Sutler worker that ran it has stopped answering. " +
		"If " + cmp.Or(owner.Host, "its host") + " is still up, the apply may still be running there."
	return step.Moved, endApply(ctx, j, request.ApplyEnd{Result: request.Unseen, Detail: detail, MayHoldLock: true}, store.Findings{})
}

// endGoodApply takes a nil run for an apply that was followed without its log.
func endGoodApply(ctx context.Context, j *step.Job, rn *enginerun.Run) error {
	end := request.ApplyEnd{Result: request.Succeeded}
	var findings store.Findings
	switch {
	case rn == nil || !releaseLog(ctx, j, rn):
		end.Detail = logWithheld
	case rn.HasWarnings() && canReadState(ctx, j, rn):
		findings.Warnings = rn.ApplyWarnings(ctx)
	}
	return endApply(ctx, j, end, findings)
}

// releaseLog stores the rest of a log that was held back, once the state has shown the new secrets. It reports false if it cannot.
func releaseLog(ctx context.Context, j *step.Job, rn *enginerun.Run) bool {
	if !rn.LogIsHeldBack() {
		return true
	}
	if !canReadState(ctx, j, rn) {
		return false
	}
	if _, err := rn.ReadState(ctx, io.Discard); err != nil {
		j.Log.ErrorContext(ctx, "the rest of the apply's log is withheld", "request", j.Request.ID, "error", err)
		return false
	}
	if err := rn.ReleaseLog(ctx); err != nil {
		j.Log.ErrorContext(ctx, "the rest of the apply's log is not stored", "request", j.Request.ID, "error", err)
		return false
	}
	return true
}

// endBadApply takes a nil run for an apply that was followed without its log.
func (a *Applier) endBadApply(ctx context.Context, j *step.Job, rn *enginerun.Run, root *platform.Root, ending runner.Ending) error {
	end, err := a.tidyState(ctx, j, root, ending)
	if err != nil {
		return fmt.Errorf("tidy the state after the apply: %w", err)
	}
	findings, scrubbed, err := explainApply(ctx, j, rn, end.Result)
	if err != nil {
		return fmt.Errorf("read the errors of the apply: %w", err)
	}
	if err := endApply(ctx, j, end, findings); err != nil {
		return err
	}
	a.DiscardWorkspace(ctx, j)
	if scrubbed {
		logOutput(ctx, j)
	}
	return nil
}

// explainApply returns the errors of an apply, which may quote a secret that it has just made. They are withheld if it is Sutler
// that cannot read the state. If the engine cannot either, the errors are what says why.
func explainApply(
	ctx context.Context, j *step.Job, rn *enginerun.Run, result request.Result,
) (findings store.Findings, scrubbed bool, err error) {
	switch {
	case rn == nil:
		return withheld(logWithheld), false, nil
	case rn.LogIsHeldBack() && result == request.Unseen:
		return withheld(newSecretsUnknown), false, nil
	case !releaseLog(ctx, j, rn):
		return withheld(errorsWithheld), false, nil
	}
	hasAccess := canReadState(ctx, j, rn)
	if rn.EngineMissing {
		return withheld(errorsWithheld), false, nil
	}
	_, err = rn.ReadState(ctx, io.Discard)
	engineCannotEither := hasAccess && errors.Is(err, runner.ErrEngine)
	if err != nil && rn.Workspace.Planned() && !engineCannotEither {
		j.Log.ErrorContext(ctx, "the errors of the apply are withheld", "request", j.Request.ID, "error", err)
		return withheld(errorsWithheld), false, nil
	}
	findings, err = rn.Diagnostics()
	return findings, true, errors.Join(err, rn.ScrubLog(ctx, rn.ID)) // The log is scrubbed in any case.
}

// canReadState gives rn the credentials to read the state, and reports whether it has all that this takes.
func canReadState(ctx context.Context, j *step.Job, rn *enginerun.Run) bool {
	if rn.EngineMissing {
		j.Log.ErrorContext(ctx, "this server no longer has the engine that the apply was started with", "request", j.Request.ID)
		return false
	}
	err := rn.LoadCredentials(ctx, config.PlanPhase)
	if err != nil {
		j.Log.WarnContext(ctx, "no credentials to read the state with", "request", j.Request.ID, "error", err)
	}
	return err == nil
}

func withheld(why string) store.Findings {
	return store.Findings{Diagnostics: []plan.Diagnostic{{Summary: "The errors of the apply are not shown", Detail: why}}}
}

// logOutput copies the apply's log to the server's. That has to wait until it is scrubbed of the secrets that the apply itself made.
func logOutput(ctx context.Context, j *step.Job) {
	run := j.Request.Current.Apply.Run
	log := j.Log.With("request", j.Request.ID, "run", run, "environment", j.Request.Resource.Environment)
	lines, err := j.Store.Log(ctx, run, 0, true)
	if err != nil {
		log.WarnContext(ctx, "the apply's output is only on the request's page", "error", err)
	}
	for _, line := range lines {
		log.InfoContext(ctx, "apply output", "n", line.Number, "line", line.Text)
	}
}

func endApply(ctx context.Context, j *step.Job, end request.ApplyEnd, findings store.Findings) error {
	end.Failure = plan.FailureCauseOf(findings.Diagnostics)
	runEnd := store.RunEnd{ID: j.Request.Current.Apply.Run, Result: end.Result, Findings: findings}
	_, err := j.Save(ctx, step.SameRevision, func(r *request.Request) { r.Work().ApplyEnded(end, j.Now()) }, runEnd)
	return err
}
