// Package enginerun sets up one run of the engine on this host: its work directory, its credentials, and a log that is
// scrubbed of secrets. Package runner starts the processes.
package enginerun

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/teamsecrets"
	"github.com/sutler-portal/sutler/app/infra/tfstate"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/platform/slot"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// Host is what this node runs the engine with.
type Host struct {
	Runner      *runner.Runner
	Credentials config.Credentials
	State       *tfstate.Backend
	Vault       teamsecrets.Vault
	// Sandboxed runs have no real provider and no state but the built-in one.
	Sandboxed bool
}

// Run is one use of the engine. It is an io.Writer that turns the engine's output into a scrubbed log.
type Run struct {
	ID request.RunID
	// Workspace has the root's own engine.
	Workspace     *runner.Workspace
	EngineVersion string
	// EngineMissing is true for a run that only follows an apply, and cannot run the root's engine itself.
	EngineMissing bool
	// Env is the engine's environment, and Secrets are all that the run knows of so far.
	Env     runner.Env
	Secrets plan.Secrets

	host *Host
	form *catalog.Form
	// job is nil for a run whose log is not stored.
	job *step.Job
	// visible are the objects that the requester may read about. It is nil if that is all that the engine says.
	visible slot.Objects
	// given are the secrets that came from settings and credentials commands, and not from a plan or a state.
	given []string
	// lostSecret is a field whose secret the var file names, and the database does not have.
	lostSecret string

	log      runLog
	warnings warningLines
}

// Unlogged returns a run in the work directory of that name, whose log is not stored. It starts no command.
func (h *Host) Unlogged(root *platform.Root, workspace string) (*Run, error) {
	engine, err := h.engineFor(root)
	if err != nil {
		return nil, err
	}
	return h.newRun(engine, root, workspace), nil
}

// Logged returns a run of the job's request, whose log is stored. Before it starts the engine, it has to load its credentials.
func (h *Host) Logged(ctx context.Context, j *step.Job, id request.RunID, root *platform.Root) (*Run, error) {
	engine, err := h.engineFor(root)
	if err != nil {
		return nil, err
	}
	rn := h.newLoggedRun(ctx, j, id, engine, root)
	if err := rn.LoadTeamSecrets(ctx, j.Request.Root, j.Request.Current.Values()); err != nil {
		return nil, err
	}
	return rn, rn.learnStoredSecrets(ctx)
}

// Following returns a run that scrubs the log of an apply which is under way, and which an earlier process may have started.
// An error means that its output cannot be made safe to show.
func (h *Host) Following(ctx context.Context, j *step.Job, id request.RunID, root *platform.Root) (*Run, error) {
	engine, err := h.engineFor(root)
	engineMissing := err != nil
	if engineMissing {
		engine = h.Runner
	}
	rn := h.newLoggedRun(ctx, j, id, engine, root)
	rn.EngineMissing = engineMissing
	rn.log.holdsBack = len(root.Form.Kind.SecretOutputs()) > 0
	if err := rn.LoadTeamSecrets(ctx, j.Request.Root, j.Request.Current.Values()); err != nil {
		return nil, err
	}
	if err := rn.learnApplySecrets(ctx); err != nil {
		return nil, err
	}
	if err := rn.LearnSavedPlan(ctx); err != nil {
		return nil, err
	}
	return rn, nil
}

func (h *Host) engineFor(root *platform.Root) (*runner.Runner, error) {
	engine, err := root.Engine(h.Runner)
	switch {
	case err == nil:
		return engine, nil
	case h.Sandboxed && !errors.Is(err, platform.ErrAppliedElsewhere):
		return h.Runner, nil // The state is a throwaway one, which no other version has to read.
	}
	return nil, step.Hold(request.HoldSetup, "Sutler cannot plan or apply this, because the code in "+err.Error()+".")
}

func (h *Host) newRun(engine *runner.Runner, root *platform.Root, workspace string) *Run {
	rn := &Run{Workspace: engine.Workspace(workspace), host: h, form: root.Form}
	_, rn.EngineVersion = engine.Version()
	rn.Secrets.WatchOutputs(root.Form.Kind.SecretOutputs()...)
	rn.addSecrets(runner.InheritedSecrets()...)
	rn.learnConfiguredSecrets(rn.subject())
	return rn
}

// learnConfiguredSecrets learns the secrets of both phases: what one wrote into the state the other may print.
func (rn *Run) learnConfiguredSecrets(subject config.Subject) {
	for _, phase := range []config.Phase{config.PlanPhase, config.ApplyPhase} {
		env, secrets := rn.host.Credentials.For(subject, phase)
		rn.addSecrets(append(secrets, rn.form.Secrets(env)...)...)
	}
}

func (h *Host) newLoggedRun(ctx context.Context, j *step.Job, id request.RunID, engine *runner.Runner, root *platform.Root) *Run {
	rn := h.newRun(engine, root, string(j.Request.ID))
	rn.ID, rn.job = id, j
	if move := j.Request.Move; move != nil { // The state may hold the secrets of either team, and both read the plan.
		for _, address := range []request.ResourceID{j.Request.Resource, move.To} {
			rn.learnConfiguredSecrets(config.Subject{ResourceID: address, Target: rn.form.TargetName()})
		}
	}
	rn.log.save = func(lines []store.Line) error { return j.Store.AppendLog(ctx, id, lines) }
	if own := root.Objects(j.Request.Versions()...); !own.Whole() {
		rn.visible = own
	}
	if root.BuiltInState() {
		rn.Env = h.State.Env(id)
		rn.addSecrets(rn.Env["TF_HTTP_PASSWORD"])
	}
	return rn
}

// Init lays the work directory out afresh, and has the engine get ready in it.
func (rn *Run) Init(ctx context.Context, spec runner.Spec) error {
	if err := rn.Workspace.Prepare(spec); err != nil {
		return err
	}
	return rn.Workspace.Init(ctx, rn.Env, rn)
}

// Plan saves a plan in the work directory, and returns it as JSON.
func (rn *Run) Plan(ctx context.Context, scope runner.Scope) ([]byte, error) {
	return rn.Workspace.Plan(ctx, rn.Env, scope, rn)
}

// ReadState returns the state, and learns the secrets in it. What the engine says meanwhile goes to log.
func (rn *Run) ReadState(ctx context.Context, log io.Writer) (plan.State, error) {
	stateJSON, err := rn.Workspace.ShowState(ctx, rn.Env, log)
	if err != nil {
		return plan.State{}, err
	}
	return plan.ParseState(stateJSON, &rn.Secrets)
}

// LearnSavedPlan tells the run of the secrets in the plan that its work directory holds, if that has one.
func (rn *Run) LearnSavedPlan(ctx context.Context) error {
	reading, done := context.WithCancel(ctx)
	defer done() // A large plan is not kept while the apply runs, so others need not wait for that.
	planJSON, err := rn.Workspace.ReadSavedPlan(reading)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	_, err = plan.Parse(planJSON, &rn.Secrets, nil)
	return err
}

// CheckRoot refuses a root that this host must not run, or whose run would differ from one in a checkout.
func (h *Host) CheckRoot(root *platform.Root) error {
	if h.Sandboxed && root.Reach != "" {
		return step.NotAllowed("The demo reaches nothing outside itself, and " + root.Reach + ". " +
			"You can try the form and see the change to the file, but the demo cannot plan or apply it.")
	}
	differences, err := root.Differences()
	if err != nil {
		return step.RepoFault(err)
	}
	if len(differences.Certain) > 0 {
		return step.Hold(request.HoldSetup,
			"Sutler would get a different result from this code than someone who runs it by hand, so the code has to be changed. "+
				differences.Certain[0])
	}
	return nil
}
