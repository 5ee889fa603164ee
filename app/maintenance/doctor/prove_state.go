package doctor

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/runner"
)

// scratchWorkspace is the workspace of an s3 backend that holds the scratch state. The engine can delete the state of any workspace
// but the default one.
const scratchWorkspace = "scratch"

// stateProof has the engine write a scratch state to a backend that the platform repo configures.
type stateProof struct {
	*Report
	DryRun
	id      request.ResourceID
	backend settings.BackendSettings

	workspace         *runner.Workspace
	planEnv, applyEnv runner.Env
	// touched is true once the backend may hold the scratch state, and written once it is known to.
	touched, written bool
}

// ProveStates writes, locks, reads, unlocks and removes a scratch state in each environment's backend.
func (r *Report) ProveStates(ctx context.Context, t DryRun, builtIn BuiltInBackend) {
	for _, environment := range t.Main.Catalog.Environments {
		if ctx.Err() != nil {
			return
		}
		id, offered := t.sampleWithOwnState(environment.Name)
		if offered {
			r.proveState(ctx, t, builtIn, scratchResource(id))
		}
		id, inBuiltIn := r.noteSharedStates(t, environment.Name)
		if inBuiltIn && !offered {
			r.proveBuiltInState(ctx, builtIn, scratchResource(id))
		}
	}
}

func (r *Report) proveState(ctx context.Context, t DryRun, builtIn BuiltInBackend, id request.ResourceID) {
	backend, block, err := t.backend(id)
	switch {
	case err != nil:
		r.unproved(stateTopic(id), "Not proved, because of the fault in "+layout.Backend(id.Environment)+".", "")
	case block == "":
		r.proveBuiltInState(ctx, builtIn, id)
	default:
		proof := &stateProof{Report: r, DryRun: t, id: id, backend: backend, workspace: t.Engine.Workspace(Workspace)}
		proof.run(ctx, block)
	}
}

// noteSharedStates names the shared roots that have a backend of their own, where the only state is the real one. It returns a resource
// of a shared root that uses the built-in backend, if there is one.
func (r *Report) noteSharedStates(t DryRun, environment string) (builtIn request.ResourceID, found bool) {
	for _, shared := range t.Main.Catalog.SharedMaps() {
		id, offered := t.sample(func(id request.ResourceID) bool {
			return id.Kind == shared.Kind && id.Environment == shared.Environment && id.Environment == environment
		})
		if !offered || !t.Main.RunsEngine(id) {
			continue
		}
		root, err := t.Main.Root(id, shared.Slot(id.Name), shared.Root())
		switch {
		case err != nil: // SharedRoots has reported it.
		case root.OwnBackend:
			r.unproved(stateTopic(id), "Writing was not tried for "+shared.Dir+", which has a backend of its own that holds its real state.", "")
		default:
			builtIn, found = id, true
		}
	}
	return builtIn, found
}

func stateTopic(id request.ResourceID) string { return "test state in " + id.Environment }

func (p *stateProof) run(ctx context.Context, block string) {
	defer func() { _ = p.workspace.Remove() }() // It holds nothing that matters.
	defer p.remove(ctx)
	prepare := func(ctx context.Context) bool { return p.prepare(ctx, block) }
	if runSteps(ctx, p.fetchCredentials, prepare, p.claim, p.write, p.read, p.checkUnlocked) {
		p.OK(stateTopic(p.id), "Sutler wrote, locked, read and unlocked a state in the %s backend. A second lock was refused.\n"+
			"It used the credentials of team %s for the kind %s%s.", p.backend.Type, p.id.Team, p.id.Kind, inTarget(p.subjectOf(p.id).Target))
	}
}

// fail records what could not be done with the credentials of a phase, and returns false.
func (p *stateProof) fail(what string, phase config.Phase, err error) bool {
	p.Fail(stateTopic(p.id), fmt.Sprintf("Sutler could not %s: %s", what, err),
		fmt.Sprintf("Check %s, and the %s credentials for it in SUTLER_CONFIG.", layout.Backend(p.id.Environment), phase))
	return false
}

// engine runs a command, and adds the engine's own words to its error.
func (p *stateProof) engine(command func(log io.Writer) error) error {
	var output bytes.Buffer
	err := command(&output)
	if errors.Is(err, runner.ErrEngine) {
		return fmt.Errorf("%w: %.800s", err, engineErrors(p.secrets.Scrub(fromFirstError(output.String())), nil))
	}
	return err
}

func (p *stateProof) fetchCredentials(ctx context.Context) bool {
	planEnv, planSecrets, err := p.fetch(ctx, p.subjectOf(p.id), config.PlanPhase)
	if err != nil {
		return p.fail("get the credentials", config.PlanPhase, err)
	}
	applyEnv, applySecrets, err := p.fetch(ctx, p.subjectOf(p.id), config.ApplyPhase)
	if err != nil {
		return p.fail("get the credentials", config.ApplyPhase, err)
	}
	p.planEnv, p.applyEnv = planEnv, applyEnv
	p.secrets.Add(planSecrets...)
	p.secrets.Add(applySecrets...)
	p.hideBackendSecrets(p.backend)
	return true
}

// prepare starts a root module that has one output and no provider.
func (p *stateProof) prepare(ctx context.Context, block string) bool {
	code := fmt.Sprintf("output \"sutler_doctor\" {\n  value = %q\n}\n", p.id.Name)
	spec := runner.Spec{Files: map[string]runner.File{"scratch/main.tf": {Content: []byte(code)}}, Dir: "scratch", Backend: block}
	if p.backend.Type == "s3" {
		// This puts the workspace below the key that a real state would have, so that the bucket's policy treats both alike.
		prefix := "workspace_key_prefix = " + tfvars.Literal(cty.StringVal(p.backend.Strings["key"])) + "\n"
		spec.BackendConfig = "scratch/scratch.tfbackend"
		spec.Files[spec.BackendConfig] = runner.File{Content: []byte(prefix)}
	}
	if err := p.workspace.Prepare(spec); err != nil {
		p.Fail(stateTopic(p.id), err.Error(), "Check the free space and the permissions of SUTLER_WORK_DIR.")
		return false
	}
	// A request's work directory is initialised for its plan.
	err := p.engine(func(log io.Writer) error { return p.workspace.Init(ctx, p.planEnv, log) })
	p.touched = !readsWithoutWriting(p.backend.Type)
	if err != nil {
		return p.fail("initialise the backend", config.PlanPhase, err)
	}
	return true
}

// claim makes sure that what is written next is a new state.
func (p *stateProof) claim(ctx context.Context) bool {
	if p.backend.Type == "s3" {
		p.touched = true
		err := p.engine(func(log io.Writer) error {
			return p.workspace.CreateBackendWorkspace(ctx, p.applyEnv, scratchWorkspace, log)
		})
		if err != nil {
			return p.fail("create a state", config.ApplyPhase, err)
		}
		p.written = true
		return true
	}
	state, err := p.show(ctx)
	if err != nil {
		return p.fail("read a state", config.PlanPhase, err)
	}
	if bytes.Contains(state, []byte(`"values"`)) {
		p.touched = false
		p.Fail(stateTopic(p.id), "The backend has a state for "+p.id.String()+" already, although that name is new. Sutler left it alone.",
			"Make sure that each value of ${root} in "+layout.Backend(p.id.Environment)+" leads to a state of its own.")
		return false
	}
	return true
}

func (p *stateProof) show(ctx context.Context) (state []byte, err error) {
	err = p.engine(func(log io.Writer) (err error) {
		state, err = p.workspace.ShowState(ctx, p.planEnv, log)
		return err
	})
	return state, err
}

func (p *stateProof) tryLock(ctx context.Context) (free bool, err error) {
	err = p.engine(func(log io.Writer) (err error) {
		free, err = p.workspace.TryLock(ctx, p.applyEnv, log)
		return err
	})
	return free, err
}

// write applies the root module, and asks for a second lock while the apply has the first.
func (p *stateProof) write(ctx context.Context) bool {
	var lockedTwice bool
	var lockErr error
	err := p.engine(func(log io.Writer) error {
		return p.workspace.ApplyAfter(ctx, p.applyEnv, log, func() {
			p.touched = true
			lockedTwice, lockErr = p.tryLock(ctx)
		})
	})
	p.written = p.written || err == nil
	switch {
	case lockedTwice: // The apply may then have failed to release its own lock.
		p.Fail(stateTopic(p.id), "The backend gave out a second lock on a state that was locked. Two applies at once could damage a state.",
			"Turn locking on in "+layout.Backend(p.id.Environment)+". An http backend needs lock_address and unlock_address. "+
				"With use_lockfile, the S3 server has to support conditional writes.")
		return false
	case err != nil:
		return p.fail("lock and write a state", config.ApplyPhase, err)
	case lockErr != nil:
		return p.fail("try a second lock", config.ApplyPhase, lockErr)
	}
	return true
}

// read uses the credentials with which Sutler reads a resource's outputs.
func (p *stateProof) read(ctx context.Context) bool {
	const goal = "read the state that it wrote"
	state, err := p.show(ctx)
	if err != nil {
		return p.fail(goal, config.PlanPhase, err)
	}
	if !bytes.Contains(state, []byte(p.id.Name)) {
		return p.fail(goal, config.PlanPhase, errors.New("the backend does not return what was written"))
	}
	return true
}

func (p *stateProof) checkUnlocked(ctx context.Context) bool {
	const goal = "unlock the state"
	free, err := p.tryLock(ctx)
	if err != nil {
		return p.fail(goal, config.ApplyPhase, err)
	}
	if !free {
		return p.fail(goal, config.ApplyPhase, errors.New("it is still locked after the apply"))
	}
	return true
}

// remove deletes the scratch state, or says where it stays.
func (p *stateProof) remove(ctx context.Context) {
	if !p.touched {
		return
	}
	ctx, cancel := forCleanUp(ctx)
	defer cancel()
	var err error
	switch p.backend.Type {
	case "s3":
		err = p.removeWorkspace(ctx)
	case "http":
		err = p.removeOverHTTP(ctx)
	default:
		err = errors.New("the engine cannot delete a state of this backend")
	}
	verb := "may remain"
	if p.written {
		verb = "remains"
	}
	switch {
	case err != nil:
		p.Warn(cleanUpTopic, fmt.Sprintf("The scratch state %s %s: %s", p.location(), verb, err),
			"Delete it by hand, with any lock on it. It manages nothing, and no request uses it.")
	case p.written:
		p.OK(cleanUpTopic, "Removed the scratch state %s.", p.location())
	}
}

// location names the scratch state for someone who looks for it. It quotes only settings that hold no secret.
func (p *stateProof) location() string {
	set := p.backend.Strings
	switch p.backend.Type {
	case "s3":
		return "s3://" + set["bucket"] + "/" + set["key"] + "/" + scratchWorkspace + "/" + set["key"]
	case "gcs":
		return "gs://" + set["bucket"] + "/" + set["prefix"] + "/default.tfstate"
	case "azurerm":
		return set["key"] + " in the container " + set["container_name"]
	}
	return "of " + p.id.String() + " in the " + p.backend.Type + " backend"
}

func (p *stateProof) removeWorkspace(ctx context.Context) error {
	return p.engine(func(log io.Writer) error {
		listed, err := p.workspace.DeleteBackendWorkspace(ctx, p.applyEnv, scratchWorkspace, log)
		if err == nil && !listed && p.written {
			return errors.New("the apply credentials may not list it, so the engine cannot delete it")
		}
		return err
	})
}

// removeOverHTTP sends the DELETE that the backend's protocol has, and that no command of the engine sends.
func (p *stateProof) removeOverHTTP(ctx context.Context) error {
	set := p.backend.Strings
	call, err := http.NewRequestWithContext(ctx, http.MethodDelete, cmp.Or(set["address"], p.applyEnv["TF_HTTP_ADDRESS"]), nil)
	if err != nil {
		return err
	}
	if user := cmp.Or(set["username"], p.applyEnv["TF_HTTP_USERNAME"]); user != "" {
		call.SetBasicAuth(user, cmp.Or(set["password"], p.applyEnv["TF_HTTP_PASSWORD"]))
	}
	// A redirect could turn the call into a GET, or lead it to another state.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	answer, err := client.Do(call)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err // Without the address, which may hold a token.
	}
	if err != nil {
		return err
	}
	defer func() { _ = answer.Body.Close() }()
	neverSaved := answer.StatusCode == http.StatusNotFound && !p.written
	if answer.StatusCode >= http.StatusMultipleChoices && !neverSaved {
		return fmt.Errorf("the backend answers a DELETE with %s", answer.Status)
	}
	return nil
}
