// Package runner runs the engine, OpenTofu or Terraform, in private work directories. It is the one
// home of os/exec.
//
// The engine gets a clean environment and, where that is asked for, a user of its own. Neither is a sandbox.
package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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
	Limits
}

// Runner is safe for concurrent use.
type Runner struct {
	config Config
	engine string
	user   identity
	// product is "OpenTofu" or "Terraform".
	product string
	version string
	// installing guards the provider cache, which the engine does not.
	installing *sync.Mutex
	// supervisors holds, by work directory, a channel that is closed when this process's child there has ended.
	supervisors *sync.Map
	// large is shared by all engines.
	large *largeTurn
	more  []*Runner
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
func New(ctx context.Context, config Config) (r *Runner, err error) {
	r = &Runner{config: config, installing: &sync.Mutex{}, supervisors: &sync.Map{}, large: &largeTurn{}}
	if r.engine, err = FindEngine(config.Engine); err != nil {
		return nil, err
	}
	if r.user, err = parseUser(config.User); err != nil {
		return nil, err
	}
	if err := r.writeCLIConfig(ctx); err != nil {
		return nil, fmt.Errorf("configure the engine: %w", err)
	}
	for _, setting := range config.More {
		other := &Runner{config: config, user: r.user, installing: r.installing, supervisors: r.supervisors, large: r.large}
		if other.engine, err = FindEngine(strings.TrimSpace(setting)); err != nil {
			return nil, fmt.Errorf("SUTLER_MORE_ENGINES names %q, which is no program", setting)
		}
		if err := other.identify(ctx); err != nil {
			return nil, err
		}
		r.more = append(r.more, other)
	}
	return r, r.identify(ctx)
}

func (r *Runner) identify(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	version := r.command(ctx, r.engine, "version")
	version.Dir, version.Env = r.config.Dir, r.environ(r.config.Dir, nil)
	out, err := version.Output()
	if r.user != nil && errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("the engine's user %s has to be able to run %s and to reach %s: %w", r.config.User, r.engine, r.config.Dir, err)
	}
	if err != nil {
		return fmt.Errorf("run %s version: %w", r.engine, err)
	}
	_, _ = fmt.Sscan(string(out), &r.product, &r.version) // Anything else fails the next line.
	if r.product != "OpenTofu" && r.product != "Terraform" {
		return fmt.Errorf("%s is neither OpenTofu nor Terraform", r.engine)
	}
	return nil
}

// Find returns the first engine that will do, or nil.
func (r *Runner) Find(accepts func(command, version string) bool) *Runner {
	for _, engine := range append([]*Runner{r}, r.more...) {
		if accepts(engine.Command(), engine.version) {
			return engine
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
			if _, err := os.ReadDir(mirror); err != nil {
				return fmt.Errorf("read the provider mirror: %w", err)
			}
			if open, err := r.Exposes(ctx, mirror); r.user != nil && !open {
				return errors.Join(fmt.Errorf("the engine's user %s cannot read the provider mirror %s", r.config.User, mirror), err)
			}
			methods.AppendNewBlock("filesystem_mirror", nil).Body().SetAttributeValue("path", cty.StringVal(mirror))
		}
	}
	if err := errors.Join(r.makePassage(r.config.Dir), os.MkdirAll(r.providerCache(), 0o700)); err != nil {
		return err
	}
	// It holds no secret, and the engine's user may read it but not change it.
	return errors.Join(r.handOver(r.providerCache()), os.WriteFile(r.cliConfig(), file.Bytes(), 0o600), os.Chmod(r.cliConfig(), 0o644)) //nolint:gosec // See above.
}

// Env is what a run adds to the engine's environment: credentials, and the way to its state.
type Env map[string]string

// inherited is all that the engine gets of the server's own environment.
var inherited = []string{
	"PATH", "SSL_CERT_FILE", "SSL_CERT_DIR",
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
}

// InheritedSecrets returns the passwords in the proxy settings that the engine inherits.
func InheritedSecrets() (secrets []string) {
	for _, name := range inherited {
		if proxy, err := url.Parse(os.Getenv(name)); err == nil && proxy.User != nil {
			password, _ := proxy.User.Password()
			_, written, _ := strings.Cut(proxy.User.String(), ":")
			secrets = append(secrets, password, written)
		}
	}
	return secrets
}

func (r *Runner) environ(home string, extra Env) []string {
	env := Env{
		"HOME": home, "TMPDIR": home, "TF_CLI_CONFIG_FILE": r.cliConfig(),
		"TF_IN_AUTOMATION": "1", "TF_INPUT": "0", "CHECKPOINT_DISABLE": "1",
		// The engine and its providers are Go programs that live for seconds. Collecting their garbage, and writing a trace that
		// nobody reads, would take a fifth of that.
		"GOGC": "300", "TF_LOG_SDK": "off",
		// A provider's socket would go in TMPDIR, whose path may be too long for one.
		"PLUGIN_UNIX_SOCKET_DIR": "/tmp",
		// The host's own cloud identity is not a run's, unless the credentials turn this back.
		"AWS_EC2_METADATA_DISABLED": "true",
	}
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			env[name] = value
		}
	}
	maps.Copy(env, extra)
	var list []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		list = append(list, name+"="+env[name])
	}
	return list
}
