package reconcile

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/config"
	"github.com/sutler-portal/sutler/app/plan"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/runner"
	"github.com/sutler-portal/sutler/app/store"
)

// Bounds on what one run may put in the database.
const (
	maxLogLines    = 20_000
	maxLineBytes   = 8 << 10
	maxDiagnostics = 20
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

	partial []byte
	lines   int
	// errors are the engine's lines that hold an error, not yet scrubbed.
	errors []string
	// last is the last line, which explains a failure that came with no diagnostic.
	last string
}

func newRunID() request.RunID { return request.RunID("run-" + strings.ToLower(rand.Text()[:16])) }

// runOn returns a run in the work directory of that name, which keeps no log and knows the secrets of both phases: what one
// wrote into the state the other may print. It runs no command.
func (w *Worker) runOn(root *platform.Root, name string) (*run, error) {
	engine, err := root.Engine(w.Runner)
	if err != nil && w.Sandboxed && root.Form.Shared.Applier == nil {
		engine = w.Runner // The state is a throwaway one, which no other version has to read.
	} else if err != nil {
		return nil, &holdError{cause: request.HoldSetup, message: "The root " + err.Error() + "."}
	}
	rn := &run{form: root.Form, workspace: engine.Workspace(name), save: func([]store.Line) error { return nil }}
	_, rn.engineVersion = engine.Version()
	rn.secrets.Add(runner.InheritedSecrets()...)
	for _, phase := range []config.Phase{config.PlanPhase, config.ApplyPhase} {
		env, secrets := w.Credentials.For(root.Form.Resource, phase)
		rn.secrets.Add(append(secrets, rn.form.Secrets(env)...)...)
	}
	return rn, nil
}

// newRun returns a run that can scrub a log. Before it starts the engine, it has to be equipped.
func (j *job) newRun(ctx context.Context, id request.RunID, root *platform.Root) (*run, error) {
	rn, err := j.runOn(root, string(j.r.ID))
	if err != nil {
		return nil, err
	}
	rn.id, rn.save = id, func(lines []store.Line) error { return j.Store.AppendLog(ctx, id, lines) }
	if shared := root.Form.Shared; shared != nil {
		own := shared.Holding(j.r.Slot.Key, j.r.Versions()...)
		rn.foreign = func(address string) bool { return !own.Owns(address) }
	}
	if root.BuiltInState() {
		rn.env = j.State.Env(id)
		rn.secrets.Add(rn.env["TF_HTTP_PASSWORD"])
	}
	return rn, j.learnSecrets(ctx, rn)
}

func (j *job) prepare(rn *run, root *platform.Root) error {
	spec, err := root.Lay(j.r.Laid())
	if err != nil {
		return err
	}
	return rn.workspace.Prepare(spec)
}

func (rn *run) restricted(line string) bool {
	if rn.foreign == nil {
		return false
	}
	address, _ := plan.Subject(line)
	return rn.foreign(address)
}

// Write keeps errors back for explain: they come last anyway, and may quote a secret that only the state knows.
func (rn *run) Write(p []byte) (int, error) {
	rn.partial = append(rn.partial, p...)
	end := bytes.LastIndexByte(rn.partial, '\n') + 1
	var batch []store.Line
	for line := range strings.Lines(string(rn.partial[:end])) {
		text, diagnostic := plan.LogLine(strings.TrimRight(line, "\r\n"), &rn.secrets)
		switch n := rn.lines + len(batch); {
		case diagnostic != nil && len(rn.errors) < maxDiagnostics:
			rn.errors = append(rn.errors, line)
		case diagnostic != nil || strings.TrimSpace(text) == "" || n > maxLogLines:
		case n == maxLogLines:
			batch = append(batch, store.Line{Text: fmt.Sprintf("The log stops here, at %d lines. The run goes on.", maxLogLines)})
		default:
			rn.last = clip(strings.Trim(text, "\n"))
			batch = append(batch, store.Line{Text: rn.last, Restricted: rn.restricted(line)})
		}
	}
	rn.partial = rn.partial[end:]
	return len(p), rn.log(batch)
}

func (rn *run) log(lines []store.Line) error {
	if len(lines) == 0 {
		return nil
	}
	for i := range lines {
		lines[i].Number = rn.lines + i
	}
	rn.lines += len(lines)
	return rn.save(lines)
}

func clip(text string) string {
	if len(text) <= maxLineBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxLineBytes], "") + " […]"
}

// explain is diagnose for a run whose log is stored.
func (j *job) explain(ctx context.Context, rn *run) (store.Findings, error) {
	findings, err := rn.diagnose(ctx)
	return findings, errors.Join(err, j.Store.ScrubLog(ctx, rn.id, rn.secrets.Scrub))
}

// diagnose finishes the log of a run that did not succeed, and returns its diagnostics.
func (rn *run) diagnose(ctx context.Context) (store.Findings, error) {
	// A run that failed before it reached the state cannot have quoted from it.
	if state, err := rn.workspace.ShowState(ctx, rn.env, io.Discard); err == nil {
		if _, err := plan.ParseState(state, &rn.secrets); err != nil {
			return store.Findings{}, err
		}
	}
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
