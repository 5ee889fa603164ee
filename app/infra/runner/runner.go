// Package runner runs the engine, OpenTofu or Terraform, in private work directories. It is the one
// home of os/exec. A Workspace prepares a directory and its commands, and an Executor runs them.
//
// The engine gets a clean environment and, where that is asked for, a user of its own. Neither is a sandbox.
package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Config says how to run the engine.
type Config struct {
	// Engine is a path, or a name on PATH. Empty means tofu, else terraform.
	Engine string
	// More are further engines, for roots that ask for another version.
	More []string
	// User is who the engine runs as. Empty means the server's own user.
	User string
	// Dir holds the work directories and the provider cache.
	Dir string
	// Mirrors are directories to install providers from. With none, they come from their registries.
	Mirrors []string
	// Supervisor is the command that calls Supervise: this program, and an argument that selects it.
	Supervisor []string
	// Executor returns what runs the commands in place of an engine. Nil means the engine itself.
	Executor func(engine Executor) Executor
	// Keys encrypt the protected work directories. With nil, no later process can read those.
	Keys KeySource
	Limits
}

// Runner makes the work directories of one engine. It is safe for concurrent use.
type Runner struct {
	config   Config
	executor Executor
	user     identity
	// product is "OpenTofu" or "Terraform".
	product string
	version string
	// installing guards the provider cache, which the engine does not.
	installing *sync.Mutex
	// applies holds, by work directory, a channel that is closed when the apply that this process started there has ended.
	applies *sync.Map
	// large is shared by all engines.
	large *largeDocumentLock
	// more are the engines of Config.More.
	more []*Runner
}

// FindEngine returns the absolute path of the engine.
func FindEngine(setting string) (string, error) {
	names := []string{"tofu", "terraform"}
	if setting != "" {
		names = []string{setting}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("found no program named %s. Install OpenTofu 1.10 or later (https://opentofu.org/docs/intro/install/) "+
		"and put it on PATH, or set SUTLER_ENGINE to its path", strings.Join(names, " or "))
}

// New finds the engines and checks that they run.
func New(ctx context.Context, config Config) (*Runner, error) {
	program, err := FindEngine(config.Engine)
	if err != nil {
		return nil, err
	}
	user, err := parseUser(config.User)
	if err != nil {
		return nil, err
	}
	if config.Keys == nil {
		config.Keys = keySourceOfProcess()
	}
	r := &Runner{config: config, user: user, installing: &sync.Mutex{}, applies: &sync.Map{}, large: &largeDocumentLock{}}
	if err := r.writeCLIConfig(ctx); err != nil {
		return nil, fmt.Errorf("configure the engine: %w", err)
	}
	for _, setting := range config.More {
		otherProgram, err := FindEngine(strings.TrimSpace(setting))
		if err != nil {
			return nil, fmt.Errorf("SUTLER_MORE_ENGINES names %q, which is no program", setting)
		}
		other := &Runner{config: config, user: user, installing: r.installing, applies: r.applies, large: r.large}
		if err := other.useEngine(ctx, otherProgram); err != nil {
			return nil, err
		}
		r.more = append(r.more, other)
	}
	return r, r.useEngine(ctx, program)
}

// useEngine makes program the runner's engine, and asks it for its name and version.
func (r *Runner) useEngine(ctx context.Context, program string) error {
	r.executor = engine{program: program, user: r.user, cliConfig: r.cliConfig(), supervisor: r.config.Supervisor}
	if r.config.Executor != nil {
		r.executor = r.config.Executor(r.executor)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var out strings.Builder
	err := r.executor.Run(ctx, Command{Args: []string{"version"}, Dir: r.config.Dir, Home: r.config.Dir, Stdout: &out, Stderr: io.Discard})
	if r.user != nil && errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("the engine's user %s has to be able to run %s and to reach %s: %w", r.config.User, program, r.config.Dir, err)
	}
	if err != nil {
		return fmt.Errorf("run %s version: %w", program, err)
	}
	_, _ = fmt.Sscan(out.String(), &r.product, &r.version) // Anything else fails the next line.
	if r.product != "OpenTofu" && r.product != "Terraform" {
		return fmt.Errorf("%s is neither OpenTofu nor Terraform", program)
	}
	return nil
}

// Find returns the first engine that will do, or nil.
func (r *Runner) Find(accepts func(command, version string) bool) *Runner {
	for _, candidate := range append([]*Runner{r}, r.more...) {
		if accepts(candidate.Command(), candidate.version) {
			return candidate
		}
	}
	return nil
}

// initFormat is plain text for the engines from before init had -json.
func (r *Runner) initFormat() string {
	if r.olderThan(9) {
		return "-no-color"
	}
	return "-json"
}

// Version returns the engine's name and version, such as "OpenTofu" and "v1.11.5".
func (r *Runner) Version() (product, version string) { return r.product, r.version }

// Command is the name by which people call this engine.
func (r *Runner) Command() string {
	if r.product == "OpenTofu" {
		return "tofu"
	}
	return "terraform"
}

func (r *Runner) cliConfig() string     { return filepath.Join(r.config.Dir, "cli.tfrc") }
func (r *Runner) providerCache() string { return filepath.Join(r.config.Dir, "providers") }

func (r *Runner) writeCLIConfig(ctx context.Context) error {
	file := hclwrite.NewEmptyFile()
	file.Body().SetAttributeValue("disable_checkpoint", cty.True)
	if len(r.config.Mirrors) == 0 {
		file.Body().SetAttributeValue("plugin_cache_dir", cty.StringVal(r.providerCache()))
	} else {
		methods := file.Body().AppendNewBlock("provider_installation", nil).Body()
		for _, mirror := range r.config.Mirrors {
			if err := r.checkMirror(ctx, mirror); err != nil {
				return err
			}
			methods.AppendNewBlock("filesystem_mirror", nil).Body().SetAttributeValue("path", cty.StringVal(mirror))
		}
	}
	if err := r.makeTraversable(r.config.Dir); err != nil {
		return err
	}
	if err := os.MkdirAll(r.providerCache(), 0o700); err != nil {
		return err
	}
	if err := r.chownToEngine(r.providerCache()); err != nil {
		return err
	}
	if err := os.WriteFile(r.cliConfig(), file.Bytes(), 0o600); err != nil {
		return err
	}
	return os.Chmod(r.cliConfig(), 0o644) //nolint:gosec // It holds no secret, and the engine's user has to read it.
}

// checkMirror refuses a provider mirror that the server, or the engine's own user, cannot read.
func (r *Runner) checkMirror(ctx context.Context, mirror string) error {
	if _, err := os.ReadDir(mirror); err != nil {
		return fmt.Errorf("read the provider mirror: %w", err)
	}
	if r.user == nil {
		return nil
	}
	readable, err := r.Exposes(ctx, mirror)
	if !readable {
		return errors.Join(fmt.Errorf("the engine's user %s cannot read the provider mirror %s", r.config.User, mirror), err)
	}
	return nil
}
