package reconcile

import (
	"context"
	"errors"
	"io"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// Sentences for an apply whose output could not be checked for secrets.
const (
	logWithheld    = "Part of its log is not shown, because Sutler could not check it for secrets. An admin will find the cause in the server's log."
	errorsWithheld = "Sutler could not read the state, and so could not check the errors for secrets. An admin will find the cause in the server's log."
)

// follow watches a started apply to its end. It never starts one. It needs only the work directory: whatever else a restart has
// taken away costs some of the log, and never the result.
func (j *job) follow(ctx context.Context) error {
	if node := j.r.Current.Apply.Node; node != "" && node != j.Node {
		return j.followElsewhere(ctx)
	}
	go when(ctx, j.Overdue, func() { _ = j.workspace().StopApply("its server had to shut down") }) // Without a directory there is no apply.
	rn, root, err := j.followingRun(ctx)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var log io.Writer = rn
	if err != nil {
		j.Log.ErrorContext(ctx, "the apply is followed without its log", "request", j.r.ID, "error", err)
		log = io.Discard
	}
	reported := j.reportIfSlow(ctx)
	ending, err := j.workspace().FollowApply(ctx, log)
	reported()
	if err != nil {
		return err
	}
	switch ending {
	case runner.Applied:
		return j.endGoodApply(ctx, rn)
	case runner.NeverBegan:
		return j.Store.EndRun(ctx, j.claim, j.r.Current.Apply.Run, request.Unseen, store.Findings{},
			j.ifCurrent(func(r *request.Request) { r.ApplyNeverBegan(j.Now()) }))
	default:
		return j.endBadApply(ctx, rn, root, ending)
	}
}

// endGoodApply takes a nil run for an apply that was followed without its log.
func (j *job) endGoodApply(ctx context.Context, rn *run) error {
	after := aftermath{result: request.Succeeded}
	var findings store.Findings
	switch {
	case rn == nil:
		after.detail = logWithheld
	case !rn.warnings.empty() && j.canReadState(ctx, rn):
		findings = rn.warnings.ofApply(ctx, rn)
	}
	return j.endApply(ctx, after, findings)
}

// endBadApply takes a nil run for an apply that was followed without its log.
func (j *job) endBadApply(ctx context.Context, rn *run, root *platform.Root, ending runner.Ending) error {
	after, err := j.tidyState(ctx, root, ending)
	if err != nil {
		return err
	}
	findings, scrubbed := withheld(logWithheld), false
	if rn != nil {
		findings, scrubbed, err = j.explainApply(ctx, rn)
	}
	if err != nil {
		return err
	}
	if err := j.endApply(ctx, after, findings); err != nil {
		return err
	}
	j.discardWorkspace(ctx)
	if scrubbed {
		j.logOutput(ctx)
	}
	return nil
}

// explainApply is explain for an apply, whose errors may quote a secret that it has just made. They are withheld if it is Sutler
// that cannot read the state. If the engine cannot either, the errors are what says why.
func (j *job) explainApply(ctx context.Context, rn *run) (findings store.Findings, shown bool, err error) {
	equipped := j.canReadState(ctx, rn)
	if rn.engineMissing {
		return withheld(errorsWithheld), false, nil
	}
	err = rn.learnState(ctx)
	if err != nil && rn.workspace.Planned() && (!equipped || !errors.Is(err, runner.ErrEngine)) {
		j.Log.ErrorContext(ctx, "the errors of the apply are withheld", "request", j.r.ID, "error", err)
		return withheld(errorsWithheld), false, nil
	}
	findings, err = rn.diagnostics()
	return findings, true, errors.Join(err, j.Store.ScrubLog(ctx, rn.id, rn.secrets.Scrub))
}

// canReadState equips rn to read the state, and reports whether it has all that this takes.
func (j *job) canReadState(ctx context.Context, rn *run) bool {
	if rn.engineMissing {
		j.Log.ErrorContext(ctx, "this server no longer has the engine that the apply was started with", "request", j.r.ID)
		return false
	}
	err := j.equip(ctx, rn, config.PlanPhase)
	if err != nil {
		j.Log.WarnContext(ctx, "no credentials to read the state with", "request", j.r.ID, "error", err)
	}
	return err == nil
}

func withheld(why string) store.Findings {
	return store.Findings{Diagnostics: []plan.Diagnostic{{Summary: "The engine's errors are not shown", Detail: why}}}
}

// logOutput copies the apply's log to the server's. That has to wait until it is scrubbed of the secrets that the apply itself made.
func (j *job) logOutput(ctx context.Context) {
	run := j.r.Current.Apply.Run
	log := j.Log.With("request", j.r.ID, "run", run, "environment", j.r.Resource.Environment)
	lines, err := j.Store.Log(ctx, run, 0, true)
	if err != nil {
		log.WarnContext(ctx, "the apply's output is only on the request's page", "error", err)
	}
	for _, line := range lines {
		log.InfoContext(ctx, "apply output", "n", line.Number, "line", line.Text)
	}
}

func (j *job) endApply(ctx context.Context, after aftermath, findings store.Findings) error {
	return j.Store.EndRun(ctx, j.claim, j.r.Current.Apply.Run, after.result, findings,
		j.ifCurrent(func(r *request.Request) {
			r.Current.Apply.Snag = plan.SnagOf(findings.Diagnostics)
			if after.locked {
				r.Strand(j.Now())
			}
			r.EndApply(after.result, after.detail, j.Now())
		}))
}
