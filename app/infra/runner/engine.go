package runner

import (
	"context"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// engine is the Executor that runs OpenTofu or Terraform as a process.
type engine struct {
	program string
	user    identity
	// cliConfig is the file with the engine's own settings.
	cliConfig string
	// supervisor is Config.Supervisor.
	supervisor []string
}

// stopGrace is how long a command other than an apply gets to end after it has been asked to.
const stopGrace = 15 * time.Second

func (e engine) Run(ctx context.Context, command Command) error {
	cmd := interruptible(ctx, e.user, stopGrace, e.program, command.Args...)
	cmd.Dir, cmd.Env = command.Dir, e.environ(command.Home, command.Env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = command.Stdin, command.Stdout, command.Stderr
	cmd.ExtraFiles = command.Files
	return runInSession(cmd)
}

// StartApply starts a supervisor in a session of its own, so that the apply outlives the server.
func (e engine) StartApply(apply Apply) (wait func(), err error) {
	defer func() { _ = apply.lock.Close() }()
	w := apply.workspace
	key, err := w.keyForSupervisor()
	if err != nil {
		return nil, err
	}
	for _, file := range key {
		defer func() { _ = file.Close() }()
	}
	args := slices.Concat(e.supervisor[1:], []string{w.dir, e.program, formatUser(e.user), w.runner.Limits().ApplyLimit.String()})
	cmd := exec.CommandContext(context.Background(), e.supervisor[0], args...)
	cmd.Env = e.environ(w.path(homeDir), apply.env)
	// The supervisor inherits the lock already held, so there is no moment at which it looks dead.
	cmd.ExtraFiles = append([]*os.File{apply.lock}, key...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() { _ = cmd.Wait() }, nil // The result is in the files.
}

// runInSession gives cmd a session of its own, by which its children are found and ended if it fails or is stopped.
func runInSession(cmd *exec.Cmd) error {
	cmd.SysProcAttr.Setpgid, cmd.SysProcAttr.Setsid = false, true
	err := cmd.Run()
	if err != nil && cmd.Process != nil {
		processTree{group: cmd.Process.Pid, session: cmd.Process.Pid}.kill()
	}
	return err
}

// interruptible returns a command that is stopped with SIGINT, on which the engine saves its state and unlocks. SIGKILL loses
// both, so that comes only after grace. The engine has a process group of its own, or Ctrl-C at the
// server's terminal would reach it first and look like a failure.
func interruptible(ctx context.Context, as identity, grace time.Duration, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: as}
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = grace
	return cmd
}

// Env is what a run adds to the engine's environment: credentials, and the way to its state.
type Env map[string]string

// inherited is all that the engine gets of the server's own environment.
var inherited = []string{
	"PATH", "SSL_CERT_FILE", "SSL_CERT_DIR",
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
}

// Value returns what a run is given for a variable: by e, or else by the server's own environment, if the engine inherits it.
func (e Env) Value(name string) string {
	value, set := e[name]
	if !set && slices.Contains(inherited, name) {
		return os.Getenv(name)
	}
	return value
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

// environ returns the whole environment of a command.
func (e engine) environ(home string, extra Env) []string {
	env := Env{
		"HOME": home, "TMPDIR": home, "TF_CLI_CONFIG_FILE": e.cliConfig,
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
