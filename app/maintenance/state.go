package maintenance

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/usage"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/tfstate"
	"github.com/sutler-portal/sutler/app/installation"
	"github.com/sutler-portal/sutler/app/platform"
)

// ExportState writes a resource's state to a new file, and to script the shell commands that manage
// the resource without Sutler. It works beside a running server.
func ExportState(
	ctx context.Context, s installation.Settings, id request.ResourceID, file string, script io.Writer, log *slog.Logger,
) (err error) {
	in, err := installation.Attach(ctx, s, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, in.Close()) }()

	main, resource, err := findResource(ctx, in, id)
	if err != nil {
		return err
	}
	root, state, err := findState(ctx, in, main, resource)
	if err != nil {
		return err
	}
	if err := in.Store.Audit(ctx, audit.New(hostAct(), audit.ExportState, audit.OK, "").On(id)); err != nil {
		return err
	}
	secrets, err := givenSecrets(ctx, in, root, resource)
	if err != nil {
		return err
	}
	if err := writeNewFile(file, state); err != nil {
		return err
	}
	secretFiles, err := exportSecrets(secrets, file)
	if err != nil {
		return errors.Join(err, os.Remove(file))
	}
	_, err = io.WriteString(script, plainCommands(in, resource, root, file, secretFiles))
	return err
}

// findResource also finds one whose first apply has failed, which has a state though it is not stored yet.
func findResource(
	ctx context.Context, in *installation.Installation, id request.ResourceID,
) (*platform.Snapshot, request.Resource, error) {
	source := platform.NewSource(in.Repo, false)
	main, err := source.Main()
	if err != nil {
		return nil, request.Resource{}, err
	}
	main = source.WithFormerTeam(main, id.Team)
	resource, err := in.Store.Resource(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return main, main.PlaceNew(id), nil
	}
	return main, main.Locate(resource), err
}

// findState looks where the last apply put the state, which a later backend.hcl does not change.
func findState(
	ctx context.Context, in *installation.Installation, main *platform.Snapshot, resource request.Resource,
) (*platform.Root, []byte, error) {
	root, err := main.WithoutBackends().Root(resource.ID, resource.Slot, resource.Root)
	if err != nil {
		return nil, nil, err
	}
	if resource.Backend != root.BackendDigest(in.Keys) {
		root, err = main.Root(resource.ID, resource.Slot, resource.Root)
		if err != nil {
			return nil, nil, err
		}
	}
	var state []byte
	if root.BuiltInState() {
		state, err = (&tfstate.Backend{Store: in.Store, Keys: in.Keys}).Read(ctx, resource.Root)
	} else {
		state, err = pullState(ctx, in.Settings, resource.ID, root)
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, nil, err
	}
	if len(bytes.TrimSpace(state)) == 0 {
		return nil, nil, fmt.Errorf("there is no state for %s. Check the name, and that the resource has been applied", resource.ID)
	}
	return root, state, nil
}

// pullState has the engine read a state from the root's own backend.
func pullState(ctx context.Context, s installation.Settings, id request.ResourceID, root *platform.Root) (state []byte, err error) {
	file, err := config.Load(s.Config)
	if err != nil {
		return nil, err
	}
	env, _, _, err := file.Fetch(ctx, config.Subject{ResourceID: id, Target: root.Form.TargetName()}, config.PlanPhase, runner.Helper)
	if err != nil {
		return nil, err
	}
	if err := s.MakeEngineDir(); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(s.EngineDir(), "export-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	engines, err := s.NewRunner(ctx, dir, nil)
	if err != nil {
		return nil, err
	}
	engine, err := root.Engine(engines)
	if err != nil {
		return nil, err
	}
	spec, err := root.AsCommitted()
	if err != nil {
		return nil, err
	}
	ws := engine.Workspace("export")
	if err := ws.Prepare(spec); err != nil {
		return nil, err
	}
	var output bytes.Buffer
	if err := ws.Init(ctx, env, &output); err != nil {
		return nil, withEngineOutput(err, output.String())
	}
	state, err = ws.PullState(ctx, env, &output)
	if err != nil {
		return nil, withEngineOutput(err, output.String())
	}
	return state, nil
}

func withEngineOutput(err error, output string) error {
	for line := range strings.Lines(output) {
		text, _ := plan.LogLine(strings.TrimSpace(line), &plan.Secrets{})
		err = fmt.Errorf("%w\n%s", err, text)
	}
	return err
}

// plainCommands is the shell script that manages the resource without Sutler, with the state in file.
func plainCommands(
	in *installation.Installation, resource request.Resource, root *platform.Root, file string, secretFiles []string,
) string {
	quote, dir, engine := usage.ShellWord, root.Dir, "tofu"
	if path, err := runner.FindEngine(in.Engine); err == nil {
		engine = filepath.Base(path)
	}
	engine = cmp.Or(root.Pinned.Command, engine)
	var b strings.Builder
	fmt.Fprintf(&b, "# The state of %s is in %q. It may hold secrets.\n", resource.ID, file)
	for _, name := range secretFiles {
		fmt.Fprintf(&b, "# The secrets that its team has given are in %q, not encrypted.\n", name)
	}
	b.WriteString("# To manage the resource without Sutler, set its provider's credentials and run:\n")
	fmt.Fprintf(&b, "git clone %s platform\ncd %s\n", quote(in.Origin), quote("platform/"+dir))
	if root.BuiltInState() {
		b.WriteString("# From now on, use this copy of the state. Sutler's own copy will not get your changes.\n")
		fmt.Fprintf(&b, "cp %s terraform.tfstate\n", quote(file))
	}
	return b.String() + root.PlainCommands(engine, secretFiles...)
}

// UnlockState releases the built-in backend's lock on a resource's state, which a killed engine leaves behind.
func UnlockState(ctx context.Context, s installation.Settings, id request.ResourceID, log *slog.Logger) (err error) {
	in, err := installation.Attach(ctx, s, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, in.Close()) }()
	_, resource, err := findResource(ctx, in, id)
	if err != nil {
		return err
	}
	lock, err := in.Store.StateLock(ctx, resource.Root)
	if errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("the state of %s is not locked in Sutler's built-in backend, so there is nothing to unlock", id)
	}
	if err != nil {
		return err
	}
	landing, err := in.Store.Landing(ctx, &request.Request{Root: resource.Root}, time.Now())
	if err != nil {
		return err
	}
	for _, r := range landing {
		if r.Phase() == request.Applying {
			return fmt.Errorf("request %s is being applied and needs this lock. Wait for it to end", r.ID)
		}
	}
	if err := in.Store.UnlockState(ctx, resource.Root, lock.ID); err != nil {
		return err
	}
	return in.Store.Audit(ctx, audit.New(hostAct(), audit.UnlockState, audit.OK, "").On(id))
}
