package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/platform"
)

// EngineVersion checks the version of an engine that runs.
func (r *Report) EngineVersion(engine *runner.Runner) {
	product, version := engine.Version()
	var major, minor int
	_, err := fmt.Sscanf(version, "v%d.%d", &major, &minor)
	tooOld := major < 1 || major == 1 && minor < 10
	if err != nil || tooOld {
		r.Fail("engine", product+" "+version+" is too old.", "Install version 1.10 or later, and put it on PATH or in SUTLER_ENGINE.")
		return
	}
	r.OK("engine", "%s %s.", product, version)
}

// Catalog checks sutler.hcl and each kind's form.
func (r *Report) Catalog(main *platform.Snapshot) {
	const topic = "platform repo"
	if main.Broken != nil {
		r.Fail(topic, main.Broken.Error(), "Merge a fix. Until then, nothing is planned, and roles come from the last valid sutler.hcl.")
		return
	}
	r.OK(topic, "Read sutler.hcl at commit %.12s.", main.Commit)
	r.kinds(main.Catalog)
	r.teams(main)
	r.capacities(main)
}

func (r *Report) kinds(c *catalog.Catalog) {
	const advice = "Merge a fix. Until then, nobody can request this kind."
	for _, kind := range c.Kinds {
		if kind.Broken != nil {
			r.Fail("kind "+kind.Name, kind.Broken.Error(), advice)
		}
	}
	for _, shared := range c.SharedMaps() {
		if shared.Broken != nil {
			r.Fail("kind "+shared.Kind, "In "+shared.Environment+": "+shared.Broken.Error(), advice)
		}
	}
	r.requirements(c)
	for _, notice := range c.Notices {
		r.Warn("platform repo", notice, "")
	}
}

// DryRun is what the checks need that run the engine on the platform repo. They plan nothing.
type DryRun struct {
	Main   *platform.Snapshot
	Engine *runner.Runner
	Worker
	// BuiltInOnly is true if the server ignores the state backends that the repo configures.
	BuiltInOnly bool
}

// Workspace names the work directory of the checks.
const Workspace = "sutler-doctor"

// sampleName is the name of the made-up resource that the checks are run for.
const sampleName = "sutler-doctor"

// sample returns something that could be asked for, in an environment that the worker serves, and that wanted accepts.
func (t DryRun) sample(wanted func(request.ResourceID) bool) (request.ResourceID, bool) {
	c := t.Main.Catalog
	for _, environment := range c.Environments {
		for _, kind := range c.Kinds {
			for _, team := range c.Teams {
				id := request.ResourceID{Environment: environment.Name, Team: team.Name, Kind: kind.Name, Name: sampleName}
				if t.serves(id.Environment) && kind.Fault(id.Environment) == nil && c.OffersNew(id) && wanted(id) {
					return id, true
				}
			}
		}
	}
	return request.ResourceID{}, false
}

func (t DryRun) hasOwnState(id request.ResourceID) bool {
	return t.Main.Catalog.Kind(id.Kind).Shared == nil
}

// sampleWithOwnState returns a resource whose state would be in the environment's backend.
func (t DryRun) sampleWithOwnState(environment string) (request.ResourceID, bool) {
	return t.sample(func(id request.ResourceID) bool { return id.Environment == environment && t.hasOwnState(id) })
}

// Providers installs what each kind's module needs.
func (r *Report) Providers(ctx context.Context, t DryRun) {
	for _, kind := range t.Main.Catalog.Kinds {
		id, offered := t.sample(func(id request.ResourceID) bool { return id.Kind == kind.Name && kind.Shared == nil })
		if !offered || ctx.Err() != nil {
			continue
		}
		if err := t.install(ctx, id); err != nil {
			r.Fail("kind "+kind.Name, err.Error(),
				"Check the module in "+kind.Dir+". "+
					"If a provider is missing, add it to SUTLER_PROVIDER_MIRROR, or let this host reach its registry.")
			continue
		}
		r.OK("kind "+kind.Name, "Its providers and modules can be installed.")
	}
}

// install initialises the root of a resource that has one of its own, with a local backend.
func (t DryRun) install(ctx context.Context, id request.ResourceID) error {
	place := t.Main.PlaceIn(id, t.subjectOf(id).Target)
	root, err := t.Main.WithoutBackends().Root(id, place.Slot, place.Root)
	if err != nil {
		return err
	}
	root.Backend = runner.LocalBackend
	return t.start(ctx, t.Engine, root)
}

// SharedRoots starts each shared root with its own engine and backend, and reads its state.
func (r *Report) SharedRoots(ctx context.Context, t DryRun) {
	for _, shared := range t.Main.Catalog.SharedMaps() {
		id, offered := t.sample(func(id request.ResourceID) bool {
			return id.Kind == shared.Kind && id.Environment == shared.Environment
		})
		if !offered || ctx.Err() != nil {
			continue
		}
		topic := "kind " + shared.Kind
		if !t.Main.RunsEngine(id) {
			r.OK(topic, "In %s, an external applier (Atlantis or CI) applies it, so Sutler did not try to run it.", shared.Environment)
			continue
		}
		engine, err := t.startShared(ctx, id, shared.Slot(id.Name), shared.Root())
		if err != nil {
			r.Fail(topic, "In "+shared.Environment+": "+err.Error(),
				"Check "+shared.Dir+", its shared block in sutler.hcl, and the plan credentials for it in SUTLER_CONFIG.")
			continue
		}
		r.OK(topic, "In %s, %s starts with %s.", shared.Environment, shared.Dir, engine.Command())
	}
}

// startShared initialises a shared root, and returns the engine that it runs with.
func (t DryRun) startShared(ctx context.Context, id request.ResourceID, slot request.Slot, rootID request.RootID) (*runner.Runner, error) {
	root, err := t.Main.Root(id, slot, rootID)
	if err != nil {
		return nil, err
	}
	engine, err := root.Engine(t.Engine)
	if err != nil {
		return nil, err
	}
	if !root.OwnBackend {
		root.Backend = runner.LocalBackend
	}
	return engine, t.start(ctx, engine, root)
}

// start runs the root with its var files as git has them.
func (t DryRun) start(ctx context.Context, engine *runner.Runner, root *platform.Root) error {
	spec, err := root.AsCommitted()
	if err != nil {
		return err
	}
	return t.run(ctx, engine, config.Subject{ResourceID: root.Form.Resource, Target: root.Form.TargetName()}, spec)
}

// run initialises a root and reads its state. Its error has the engine's diagnostics, without the secrets that it was given.
func (t DryRun) run(ctx context.Context, engine *runner.Runner, id config.Subject, spec runner.Spec) error {
	env, given, err := t.fetch(ctx, id, config.PlanPhase)
	if err != nil {
		return err
	}
	var output bytes.Buffer
	err = readState(ctx, engine, spec, env, &output)
	if errors.Is(err, runner.ErrEngine) {
		return fmt.Errorf("%w: %.800s", err, engineErrors(output.String(), given))
	}
	return err
}

func readState(ctx context.Context, engine *runner.Runner, spec runner.Spec, env runner.Env, output io.Writer) error {
	ws := engine.Workspace(Workspace)
	if err := ws.Prepare(spec); err != nil {
		return err
	}
	if err := ws.Init(ctx, env, output); err != nil {
		return err
	}
	_, err := ws.ShowState(ctx, env, output)
	return err
}

// fromFirstError drops the progress that the engine prints, in plain text, before its errors.
func fromFirstError(output string) string {
	if start := strings.Index(output, "\nError: "); start >= 0 {
		return output[start:]
	}
	return output
}

// engineErrors puts the errors in the engine's output, and what in it is not JSON, on one line without secrets.
func engineErrors(output string, givenSecrets []string) string {
	var secrets plan.Secrets
	secrets.Add(givenSecrets...)
	secrets.Add(runner.InheritedSecrets()...)
	var words []string
	for line := range strings.Lines(output) {
		text, diagnostic := plan.LogLine(strings.TrimSpace(line), &secrets)
		if diagnostic != nil || !strings.HasPrefix(line, "{") {
			words = append(words, strings.Fields(text)...)
		}
	}
	return strings.Join(words, " ")
}
