package runner

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const lockFile = ".terraform.lock.hcl"

// Init installs providers and modules and connects to the backend. log gets the engine's JSON lines.
func (w *Workspace) Init(ctx context.Context, env Env, log io.Writer) error {
	began := time.Now()
	if err := w.install(ctx, env, log); err != nil {
		return err
	}
	return w.useLaunchers(began)
}

func (w *Workspace) install(ctx context.Context, env Env, log io.Writer) error {
	cached := len(w.runner.config.Mirrors) == 0
	if cached {
		w.runner.installing.Lock()
		defer w.runner.installing.Unlock()
	}
	lock := filepath.Join(w.path(rootLink), lockFile)
	varFlags, err := w.varFlags("init")
	if err != nil {
		return err
	}
	args := slices.Concat([]string{"init", w.runner.initFormat()}, w.backendFlags, varFlags)
	if pinned, err := os.ReadFile(lock); err == nil {
		return w.initPinned(ctx, env, log, args, pinned)
	}
	// With no lock file to break, this only stops the engine from downloading a cached provider again.
	env = maps.Collect(maps.All(env))
	env["TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE"] = "true"
	if err := w.run(ctx, env, log, log, args...); err != nil {
		return err
	}
	// A download records more checksums than the cache does, which would give the first plan a seal
	// that no later one has. Installing again, now from the cache, evens that out.
	if written, _ := os.ReadFile(lock); cached && bytes.Contains(written, []byte(`"zh:`)) {
		if err := os.Remove(lock); err != nil {
			return err
		}
		return w.run(ctx, env, log, log, args...)
	}
	return nil
}

var lockedProvider = regexp.MustCompile(`(?m)^provider "[^"]+"`)

// initPinned installs what the lock file says, and nothing else. OpenTofu refuses every read-only lock file that names HashiCorp's
// providers at Terraform's registry, even one that it wrote. It checks versions and checksums anyway, so Sutler checks the list.
func (w *Workspace) initPinned(ctx context.Context, env Env, log io.Writer, args []string, pinned []byte) error {
	if w.runner.product == "OpenTofu" && bytes.Contains(pinned, []byte(`provider "registry.terraform.io/hashicorp/`)) {
		written, err := w.initAndRestoreLock(ctx, env, log, args, pinned)
		if err != nil {
			return err
		}
		if slices.Equal(lockedProviders(written), lockedProviders(pinned)) {
			return nil
		}
	}
	return w.run(ctx, env, log, log, append(args, "-lockfile=readonly")...)
}

// initAndRestoreLock lets init change the lock file, returns what it wrote, and puts pinned back.
func (w *Workspace) initAndRestoreLock(ctx context.Context, env Env, log io.Writer, args []string, pinned []byte) ([]byte, error) {
	dir, err := os.OpenRoot(w.dir) // The engine's user may have made links in it.
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	if err := w.run(ctx, env, log, log, args...); err != nil {
		return nil, err
	}
	lock := filepath.Join(rootLink, lockFile)
	written, err := dir.ReadFile(lock)
	if err != nil {
		return nil, err
	}
	return written, dir.WriteFile(lock, pinned, 0o600)
}

func lockedProviders(lock []byte) []string {
	return slices.Sorted(slices.Values(lockedProvider.FindAllString(string(lock), -1)))
}

// Scope narrows a plan. The zero Scope is the whole root.
type Scope struct {
	Destroy bool
	// Targets are addresses, to which the plan keeps with what they depend on.
	Targets []string
}

// Plan saves a plan without taking the state's lock, and returns it as JSON, secrets in clear.
func (w *Workspace) Plan(ctx context.Context, env Env, scope Scope, log io.Writer) ([]byte, error) {
	out, err := w.newPlan()
	if err != nil {
		return nil, err
	}
	defer out.close()
	args := []string{"plan", "-json", "-lock=false", "-out=" + out.name}
	if scope.Destroy {
		args = append(args, "-destroy")
	}
	for _, address := range scope.Targets {
		args = append(args, "-target="+address)
	}
	varFlags, err := w.varFlags("plan")
	if err != nil {
		return nil, err
	}
	if err := out.in.run(ctx, env, log, log, append(args, varFlags...)...); err != nil {
		return nil, err
	}
	if err := out.rewind(); err != nil {
		return nil, err
	}
	applyFlags, err := w.varFlags("apply")
	if err != nil {
		return nil, err
	}
	// The plan is opened with no more than the apply will have, so that a key which the apply would lack is missed before the merge.
	show := []string{"show", "-json", "-no-color"}
	if w.runner.takesVarFiles("show") {
		show = append(show, applyFlags...)
	}
	planJSON, err := out.in.capture(ctx, env, log, append(show, out.name)...)
	if err != nil {
		return nil, err
	}
	saved, err := out.save()
	if err != nil {
		return nil, err
	}
	if err := w.notePlanned(env); err != nil {
		return nil, err
	}
	return planJSON, w.saveApply(slices.Concat([]string{"apply", "-json"}, applyFlags, []string{saved}), planJSON)
}

// PlanRemoval makes the apply take those addresses out of the state, and touch nothing else. planJSON stands for its plan.
func (w *Workspace) PlanRemoval(addresses []string, planJSON []byte) error {
	if len(addresses) == 0 {
		return w.saveApply([]string{"version"}, planJSON)
	}
	varFlags, err := w.varFlags("state")
	if err != nil {
		return err
	}
	return w.saveApply(slices.Concat([]string{"state", "rm"}, varFlags, addresses), planJSON)
}

// saveApply leaves the supervisor its command. The plan goes last, because it marks the directory as planned.
func (w *Workspace) saveApply(command []string, planJSON []byte) error {
	if err := os.WriteFile(w.path(commandFile), []byte(strings.Join(command, "\x00")), 0o600); err != nil {
		return err
	}
	return w.writeRecord(planJSONFile, planJSON)
}

// applyCommand is what the engine is to be run with. A server of an earlier version records none for a saved plan.
func (w *Workspace) applyCommand() ([]string, error) {
	command, err := os.ReadFile(w.path(commandFile))
	if errors.Is(err, fs.ErrNotExist) {
		return []string{"apply", "-json", w.path(planFile)}, nil
	}
	return strings.Split(string(command), "\x00"), err
}

// ShowState returns the state as JSON with its sensitive parts marked, but in clear.
func (w *Workspace) ShowState(ctx context.Context, env Env, log io.Writer) ([]byte, error) {
	varFlags, err := w.varFlags("show")
	if err != nil {
		return nil, err
	}
	return w.capture(ctx, env, log, append([]string{"show", "-json", "-no-color"}, varFlags...)...)
}

// PullState returns the state file itself.
func (w *Workspace) PullState(ctx context.Context, env Env, log io.Writer) ([]byte, error) {
	varFlags, err := w.varFlags("state")
	if err != nil {
		return nil, err
	}
	return w.capture(ctx, env, log, append([]string{"state", "pull"}, varFlags...)...)
}

// Resolved describes the code that Init brought in from outside the repo: the engine, the
// providers by their checksums, and each file of a fetched module.
func (w *Workspace) Resolved() ([]string, error) {
	root := os.DirFS(w.path(rootLink))
	parts := []string{w.runner.product}
	proof, err := w.checkProviders()
	if err != nil {
		return nil, err
	}
	add := func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case !entry.Type().IsRegular() || name == ".terraform/modules/modules.json": // Its order varies.
			return nil
		}
		content, err := fs.ReadFile(root, name)
		if name == lockFile && proof.Lock != nil {
			content = proof.Lock
		}
		parts = append(parts, fmt.Sprintf("%s %x", name, sha256.Sum256(content)))
		return err
	}
	for _, top := range []string{lockFile, ".terraform/modules"} {
		if err := fs.WalkDir(root, top, add); err != nil {
			return nil, fmt.Errorf("read what init installed: %w", err)
		}
	}
	return parts, nil
}
