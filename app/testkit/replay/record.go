package replay

import (
	"context"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sutler-portal/sutler/app/demo/sandboxtf"
	"github.com/sutler-portal/sutler/app/infra/runner"
)

// recorder stands between the real engine and all that it reaches.
type recorder struct {
	*run
	// scratch is the engine's own $SCRATCH, so that its effects are not mixed with those of another apply.
	scratch string

	mu        sync.Mutex
	recording recording
	// spoilt is true once something has happened that a replay must not repeat.
	spoilt bool
}

// record runs the command on the real engine. The recording is nil if the command did not run its course.
func (r *run) record(ctx context.Context, engine runner.Executor) (*recording, error) {
	scratch, err := os.MkdirTemp("", "sutler-scratch-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	c := &recorder{run: r, scratch: scratch, recording: recording{Command: r.Args[0], Input: r.input}}
	proxy := httptest.NewServer(c)
	defer proxy.Close()

	command := r.Command
	command.Env, err = c.environment(proxy.URL)
	if err != nil {
		return nil, err
	}
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = io.MultiWriter(r.Stdout, &stdout), io.MultiWriter(r.Stderr, &stderr)
	if r.Stdout == r.Stderr {
		command.Stderr = command.Stdout
	}
	failure := engine.Run(ctx, command)
	proxy.Close() // It waits for the last call.
	if err := c.passOnEffects(); err != nil {
		return nil, err
	}

	made := &c.recording
	made.Stdout, made.Stderr = r.names.hide(stdout.String()), r.names.hide(stderr.String())
	if made.Command == "init" {
		written, _ := os.ReadFile(filepath.Join(r.Dir, lockFile)) // A root without providers has none.
		made.LockFile = string(written)
	}
	if failure == nil && r.planFile != "" {
		if err := r.notePlan(*made); err != nil {
			return nil, err
		}
	}
	code, ended := exitCodeOf(failure)
	if !ended || c.spoilt || ctx.Err() != nil {
		return nil, failure
	}
	made.Exit = code
	return made, failure
}

// environment leads the engine to the proxy and to the recorder's scratch directory.
func (c *recorder) environment(proxy string) (runner.Env, error) {
	env := runner.Env{}
	maps.Copy(env, c.Env)
	for _, name := range []string{"TF_HTTP_ADDRESS", "TF_HTTP_LOCK_ADDRESS", "TF_HTTP_UNLOCK_ADDRESS"} {
		if env[name] != "" {
			env[name] = proxy + "/" + stateServer
		}
	}
	if env[sandboxtf.URLVariable] != "" {
		provider, err := c.executor.provider()
		if err != nil {
			return nil, err
		}
		env[sandboxtf.URLVariable], env[sandboxtf.ProgramVariable] = proxy+"/"+sandboxServer, provider
	}
	if env[scratchVariable] != "" {
		env[scratchVariable] = c.scratch
	}
	for _, name := range c.failFiles() {
		if err := os.WriteFile(filepath.Join(c.scratch, name), nil, 0o600); err != nil {
			return nil, err
		}
	}
	return env, nil
}

// passOnEffects moves what provisioners have written so far to the test's scratch directory, and into the recording.
func (c *recorder) passOnEffects() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	scratch, effects := os.DirFS(c.scratch), map[string]string{}
	names, _ := fs.Glob(scratch, "*") // The pattern is valid.
	for _, name := range names {
		text, err := fs.ReadFile(scratch, name)
		if err != nil {
			return err
		}
		if len(text) > len(c.recording.Effects[name]) {
			effects[name] = string(text[len(c.recording.Effects[name]):])
		}
	}
	for name, text := range effects {
		if c.recording.Effects == nil {
			c.recording.Effects = map[string]string{}
		}
		c.recording.Effects[name] += text
	}
	return c.addEffects(effects)
}

// ServeHTTP passes one of the engine's calls on to the real server.
func (c *recorder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, answer, err := c.pass(r)
	if err != nil {
		c.mu.Lock()
		c.spoilt = true
		c.mu.Unlock()
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, answer)
}

func (c *recorder) pass(r *http.Request) (status int, answer string, err error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return 0, "", err
	}
	q := request{Server: stateServer, Method: r.Method, Body: string(body)}
	if strings.HasPrefix(r.RequestURI, "/"+sandboxServer) {
		q.Server = sandboxServer
	}
	q.Path = strings.TrimPrefix(r.RequestURI, "/"+q.Server)
	if q.savesState() && c.Args[0] == "apply" {
		if err := c.passOnEffects(); err != nil {
			return 0, "", err
		}
		if err := c.executor.awaitRelease(r.Context(), "apply"); err != nil {
			return 0, "", err
		}
	}
	status, answer, err = c.send(r.Context(), q)
	if err != nil {
		return 0, "", err
	}
	c.note(q, status, answer)
	return status, answer, nil
}

// note adds a call to the recording, unless it only reads again what has been read.
func (c *recorder) note(q request, status int, answer string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	q.Path, q.Body = c.names.hide(q.Path), c.names.hide(sortChecks(q.Body))
	made := call{request: q, Status: status, Answer: c.digestAnswer(answer)}
	// The engine reports a lock that is in its way with the name of the host and the time, so that is not recorded.
	c.spoilt = c.spoilt || made.cutOff() || status == http.StatusLocked
	if q.Method != http.MethodGet || !slices.Contains(c.recording.Calls, made) {
		c.recording.Calls = append(c.recording.Calls, made)
	}
}
