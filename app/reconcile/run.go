package reconcile

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// run is one use of the engine: its environment, and an io.Writer that turns its output into a
// scrubbed log.
type run struct {
	id      request.RunID
	form    *catalog.Form
	env     runner.Env
	secrets plan.Secrets
	save    func([]store.Line) error
	// workspace is the request's, with the root's own engine.
	workspace *runner.Workspace
	// foreign reports that an object is not the request's own. It is nil for a root of its own.
	foreign func(address string) bool

	engineVersion string
	// partialPlan is true once an import has been kept to its own objects.
	partialPlan bool

	// given are the secrets that came from settings and credentials commands, and not from a plan or a state.
	given []string
	// engineMissing is true for a run that only follows an apply, and cannot run the root's engine itself.
	engineMissing bool

	runLog
	warnings warningLines
}

func (rn *run) addSecrets(secrets ...string) {
	rn.given = append(rn.given, secrets...)
	rn.secrets.Add(secrets...)
}

func newRunID() request.RunID { return request.RunID("run-" + strings.ToLower(rand.Text()[:16])) }

// runOn returns a run in the work directory of that name, which keeps no log and knows the secrets of both phases: what one
// wrote into the state the other may print. It runs no command.
func (w *Worker) runOn(root *platform.Root, name string) (*run, error) {
	engine, err := w.engineFor(root)
	if err != nil {
		return nil, err
	}
	return w.runWith(engine, root, name), nil
}

func (w *Worker) engineFor(root *platform.Root) (*runner.Runner, error) {
	engine, err := root.Engine(w.Runner)
	switch {
	case err == nil:
		return engine, nil
	case w.Sandboxed && root.Form.Shared.Applier == nil:
		return w.Runner, nil // The state is a throwaway one, which no other version has to read.
	}
	return nil, &holdError{cause: request.HoldSetup, message: "The root " + err.Error() + "."}
}

func (w *Worker) runWith(engine *runner.Runner, root *platform.Root, name string) *run {
	rn := &run{form: root.Form, workspace: engine.Workspace(name), save: func([]store.Line) error { return nil }}
	_, rn.engineVersion = engine.Version()
	rn.addSecrets(runner.InheritedSecrets()...)
	for _, phase := range []config.Phase{config.PlanPhase, config.ApplyPhase} {
		env, secrets := w.Credentials.For(root.Form.Resource, phase)
		rn.addSecrets(append(secrets, rn.form.Secrets(env)...)...)
	}
	return rn
}

// newRun returns a run that can scrub a log. Before it starts the engine, it has to be equipped.
func (j *job) newRun(ctx context.Context, id request.RunID, root *platform.Root) (*run, error) {
	engine, err := j.engineFor(root)
	if err != nil {
		return nil, err
	}
	rn := j.loggedRun(ctx, id, engine, root)
	return rn, j.learnSecrets(ctx, rn)
}

// loggedRun is a run of the request, whose log is stored.
func (j *job) loggedRun(ctx context.Context, id request.RunID, engine *runner.Runner, root *platform.Root) *run {
	rn := j.runWith(engine, root, string(j.r.ID))
	rn.id, rn.save = id, j.logTo(ctx, id)
	if shared := root.Form.Shared; shared != nil {
		own := shared.Holding(j.r.Slot.Key, j.r.Versions()...)
		rn.foreign = func(address string) bool { return !own.Owns(address) }
	}
	if root.BuiltInState() {
		rn.env = j.State.Env(id)
		rn.addSecrets(rn.env["TF_HTTP_PASSWORD"])
	}
	return rn
}

func (j *job) logTo(ctx context.Context, id request.RunID) func([]store.Line) error {
	return func(lines []store.Line) error { return j.Store.AppendLog(ctx, id, lines) }
}

func (j *job) prepare(rn *run, root *platform.Root) error {
	spec, err := root.Lay(j.r.Laid())
	if err != nil {
		return err
	}
	return rn.workspace.Prepare(spec)
}

// explain is diagnose for a run whose log is stored.
func (j *job) explain(ctx context.Context, rn *run) (store.Findings, error) {
	findings, err := rn.diagnose(ctx)
	return findings, errors.Join(err, j.Store.ScrubLog(ctx, rn.id, rn.secrets.Scrub))
}

// diagnose finishes the log of a run that did not succeed, and returns its diagnostics.
func (rn *run) diagnose(ctx context.Context) (store.Findings, error) {
	// A run that failed before it reached the state cannot have quoted from it.
	_ = rn.learnState(ctx)
	return rn.diagnostics()
}

// diagnostics is diagnose for a run that has learnt all the secrets that it can.
func (rn *run) diagnostics() (store.Findings, error) {
	if _, err := rn.Write([]byte("\n")); err != nil { // A crash may end in mid-line.
		return store.Findings{}, err
	}
	var findings store.Findings
	var lines []store.Line
	for _, line := range rn.errors {
		text, diagnostic := plan.LogLine(line, &rn.secrets)
		address, code := plan.Subject(line)
		field, harmless := rn.form.Blame(diagnostic.Detail, code)
		diagnostic.Detail, diagnostic.Restricted = clip(diagnostic.Detail), rn.restricted(line) && (!harmless || address != "")
		if !diagnostic.Restricted {
			diagnostic.Field = field
		}
		lines = append(lines, store.Line{Text: clip(text), Restricted: diagnostic.Restricted})
		findings.Diagnostics = append(findings.Diagnostics, *diagnostic)
	}
	if len(lines) == 0 {
		findings.Diagnostics = []plan.Diagnostic{{
			Summary: "The engine stopped without a diagnostic", Detail: "Its last line: " + rn.secrets.Scrub(rn.last), Restricted: rn.foreign != nil,
		}}
	}
	return findings, rn.log(lines)
}

// failRun ends a run, other than an apply, on which the engine reported a failure.
func (j *job) failRun(ctx context.Context, rn *run) (store.Findings, error) {
	findings, err := j.explain(ctx, rn)
	return findings, errors.Join(err, j.Store.EndRun(ctx, j.claim, rn.id, request.Errored, findings, unchanged))
}

// workspace is for what runs no engine.
func (j *job) workspace() *runner.Workspace { return j.Runner.Workspace(string(j.r.ID)) }

// discardWorkspace is not worth failing a step for: the request's next run replaces the directory.
func (j *job) discardWorkspace(ctx context.Context) {
	if err := j.workspace().Remove(); err != nil {
		j.Log.WarnContext(ctx, "work directory not removed", "request", j.r.ID, "error", err)
	}
}

func unchanged(*request.Request) error { return nil }
