package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/layout"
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
	if _, err := fmt.Sscanf(version, "v%d.%d", &major, &minor); err != nil || major < 1 || major == 1 && minor < 10 {
		r.Fail("engine", product+" "+version+" is too old.", "Install version 1.10 or later, and put it on PATH or in SUTLER_ENGINE.")
		return
	}
	r.OK("engine", "%s %s.", product, version)
}

// Catalog checks sutler.hcl and each kind's form.
func (r *Report) Catalog(main *platform.Snapshot) {
	const topic = "platform repo"
	if main.Broken != nil {
		r.Fail(topic, main.Broken.Error(), "Merge a fix. Until then the last good sutler.hcl decides roles, and nothing is planned.")
		return
	}
	r.OK(topic, "Read sutler.hcl at commit %.12s.", main.Commit)
	r.kinds(main.Catalog)
}

func (r *Report) kinds(c *catalog.Catalog) {
	const mend = "Merge a fix. Until then it is not on offer."
	for _, kind := range c.Kinds {
		if kind.Broken != nil {
			r.Fail("kind "+kind.Name, kind.Broken.Error(), mend)
		}
	}
	for _, shared := range c.SharedMaps() {
		if shared.Broken != nil {
			r.Fail("kind "+shared.Kind, "In "+shared.Environment+": "+shared.Broken.Error(), mend)
		}
	}
	for _, notice := range c.Notices {
		r.Warn("platform repo", notice, "")
	}
}

// Trial runs the engine on the platform repo without planning anything.
type Trial struct {
	Main        *platform.Snapshot
	Engine      *runner.Runner
	Credentials config.Credentials
}

// trialName is the resource that trials are made for.
const trialName = "sutler-doctor"

// sample returns something that could be asked for and that wanted accepts.
func (t Trial) sample(wanted func(request.ResourceID) bool) (request.ResourceID, bool) {
	c := t.Main.Catalog
	for _, environment := range c.Environments {
		for _, kind := range c.Kinds {
			for _, team := range c.Teams {
				id := request.ResourceID{Environment: environment.Name, Team: team.Name, Kind: kind.Name, Name: trialName}
				if kind.Fault(id.Environment) == nil && !c.Withholds(id) && wanted(id) {
					return id, true
				}
			}
		}
	}
	return request.ResourceID{}, false
}

// Providers installs what each kind's module needs.
func (r *Report) Providers(ctx context.Context, t Trial) {
	for _, kind := range t.Main.Catalog.Kinds {
		id, offered := t.sample(func(id request.ResourceID) bool { return id.Kind == kind.Name && kind.Shared == nil })
		if !offered {
			continue
		}
		root, err := t.Main.WithoutBackends().Root(id, layout.Slot(id), layout.Root(id))
		if err == nil {
			root.Backend = runner.LocalBackend
			err = t.start(ctx, t.Engine, root)
		}
		if err != nil {
			r.Fail("kind "+kind.Name, err.Error(), "Mend "+kind.Dir+". If a provider is missing, add it to SUTLER_PROVIDER_MIRROR, or let this host reach its registry.")
			continue
		}
		r.OK("kind "+kind.Name, "Its providers and modules install.")
	}
}

// SharedRoots starts each shared root with its own engine and backend, and reads its state.
func (r *Report) SharedRoots(ctx context.Context, t Trial) {
	for _, shared := range t.Main.Catalog.SharedMaps() {
		id, offered := t.sample(func(id request.ResourceID) bool {
			return id.Kind == shared.Kind && id.Environment == shared.Environment
		})
		if !offered {
			continue
		}
		if shared.Applier != nil {
			r.OK("kind "+shared.Kind, "In %s it has an external applier, so no engine was run on it.", shared.Environment)
			continue
		}
		var engine *runner.Runner
		root, err := t.Main.Root(id, shared.Slot(id.Name), shared.Root())
		if err == nil {
			engine, err = root.Engine(t.Engine)
		}
		if err == nil {
			if !root.OwnBackend {
				root.Backend = runner.LocalBackend
			}
			err = t.start(ctx, engine, root)
		}
		if topic := "kind " + shared.Kind; err != nil {
			r.Fail(topic, "In "+shared.Environment+": "+err.Error(), "Check "+shared.Dir+", its shared block in sutler.hcl, and the plan credentials for it in SUTLER_CONFIG.")
		} else {
			r.OK(topic, "In %s, %s starts with %s.", shared.Environment, shared.Dir, engine.Command())
		}
	}
}

// Backends reads a state that does not exist from each environment's backend.
func (r *Report) Backends(ctx context.Context, t Trial) {
	for _, environment := range t.Main.Catalog.Environments {
		id, offered := t.sample(func(id request.ResourceID) bool {
			return id.Environment == environment.Name && t.Main.Catalog.Kind(id.Kind).Shared == nil
		})
		if !offered {
			continue
		}
		topic := "state in " + environment.Name
		backend, err := catalog.Backend(t.Main.Files, environment.Name, layout.Root(id))
		if backend != "" {
			err = t.run(ctx, t.Engine, id, runner.Spec{Files: map[string]runner.File{}, Dir: "empty", Backend: backend})
		}
		switch {
		case err != nil:
			r.Fail(topic, err.Error(), "Check "+layout.Backend(environment.Name)+", and the plan credentials for it in SUTLER_CONFIG.")
		case backend == "":
			r.OK(topic, "Kept in the built-in backend.")
		default:
			r.OK(topic, "The backend answers to the plan credentials of team %s. Writing was not tried.", id.Team)
		}
	}
}

// start runs the root with its var files as git has them.
func (t Trial) start(ctx context.Context, engine *runner.Runner, root *platform.Root) error {
	spec, err := root.AsCommitted()
	if err != nil {
		return err
	}
	return t.run(ctx, engine, root.Form.Resource, spec)
}

// run's error has the engine's diagnostics, without the secrets that it was given.
func (t Trial) run(ctx context.Context, engine *runner.Runner, id request.ResourceID, spec runner.Spec) error {
	env, given, _, err := t.Credentials.Fetch(ctx, id, config.PlanPhase, runner.Helper)
	if err != nil {
		return err
	}
	var output bytes.Buffer
	ws := engine.Workspace(trialName)
	if err = ws.Prepare(spec); err == nil {
		err = ws.Init(ctx, env, &output)
	}
	if err == nil {
		_, err = ws.ShowState(ctx, env, &output)
	}
	if !errors.Is(err, runner.ErrEngine) {
		return err
	}
	var secrets plan.Secrets
	secrets.Add(append(given, runner.InheritedSecrets()...)...)
	var said []string
	for line := range strings.Lines(output.String()) {
		if text, diagnostic := plan.LogLine(strings.TrimSpace(line), &secrets); diagnostic != nil || !strings.HasPrefix(line, "{") {
			said = append(said, strings.Fields(text)...)
		}
	}
	return fmt.Errorf("%w: %.800s", err, strings.Join(said, " "))
}
