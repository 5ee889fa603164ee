package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/demo/sandboxtf"
	"github.com/sutler-portal/sutler/app/infra/runner"
)

// scratchVariable names the directory in which the provisioners of the test modules note their effects. They fail while it has a file
// whose name begins with "fail-".
const scratchVariable = "SCRATCH"

const lockFile = ".terraform.lock.hcl"

// run is one command, on its way to be replayed or recorded.
type run struct {
	runner.Command
	executor *Executor
	names    *placeholders
	// input is the digest of all that the engine is given.
	input string
	// planFile is where a plan is to be saved, or "".
	planFile string
}

func (e *Executor) newRun(command runner.Command) (*run, error) {
	r := &run{Command: command, executor: e, names: newPlaceholders()}
	var input strings.Builder
	for _, arg := range command.Args {
		if file, writes := strings.CutPrefix(arg, "-out="); writes {
			r.planFile, arg = r.pathOf(file), "-out"
		} else if strings.HasSuffix(arg, ".tfplan") || arg == runner.PlanInMemory {
			saved, err := e.savedPlan(r.pathOf(arg))
			if err != nil {
				return nil, err
			}
			r.names, arg = saved.names.clone(), saved.id
		}
		fmt.Fprintln(&input, "argument", arg)
	}
	for _, name := range slices.Sorted(maps.Keys(command.Env)) {
		if !leadsToAServer(name) && name != scratchVariable {
			fmt.Fprintln(&input, "variable", name, r.names.hide(command.Env[name]))
		}
	}
	if command.Args[0] == "apply" {
		fmt.Fprintln(&input, "provisioners", r.failFiles())
	}
	if command.Tree != "" {
		r.names.values["<<dir>>"] = filepath.Dir(command.Tree)
		if err := r.describeTree(&input); err != nil {
			return nil, fmt.Errorf("read the work directory: %w", err)
		}
	}
	r.input = digest(input.String())
	return r, nil
}

// pathOf returns the name that a file of the command has in this process.
func (r *run) pathOf(name string) string {
	if name == runner.PlanInMemory {
		return fmt.Sprint("/dev/fd/", r.Files[0].Fd())
	}
	return name
}

// secretID matches the random ID that a var file has in the place of a secret.
var secretID = regexp.MustCompile(`(?m)^(# sutler: secret \S+ = )\S+`)

func leadsToAServer(variable string) bool {
	return strings.HasPrefix(variable, "TF_HTTP_") || strings.HasPrefix(variable, "SANDBOX_")
}

// describeTree lists the root module's directory and each file, but for those that the engine keeps for itself.
func (r *run) describeTree(input io.Writer) error {
	root, err := os.Readlink(r.Dir)
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintln(input, "root", root)
	tree := os.DirFS(r.Tree)
	return fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".terraform":
			return fs.SkipDir
		case entry.IsDir() || strings.Contains(entry.Name(), ".tfstate"):
			return nil
		}
		content, err := fs.ReadFile(tree, name)
		if strings.Contains(string(content), "127.0.0.1:") {
			content = []byte(r.names.hide(string(content)))
		}
		_, _ = fmt.Fprintln(input, "file", name, digest(secretID.ReplaceAllString(string(content), "$1")))
		return err
	})
}

// failFiles names the files that tell provisioners to fail.
func (r *run) failFiles() []string {
	if r.Env[scratchVariable] == "" {
		return nil
	}
	names, _ := fs.Glob(os.DirFS(r.Env[scratchVariable]), "fail-*") // The pattern is valid.
	return names
}

// addEffects adds to the files in the test's scratch directory.
func (r *run) addEffects(effects map[string]string) error {
	for name, text := range effects {
		file, err := os.OpenFile(filepath.Join(r.Env[scratchVariable], name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return err
		}
		_, err = file.WriteString(text)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// notePlan remembers which recording the saved plan comes from.
func (r *run) notePlan(from recording) error {
	content, err := os.ReadFile(r.planFile)
	if err != nil {
		return err
	}
	r.executor.mu.Lock()
	defer r.executor.mu.Unlock()
	r.executor.plans[digest(string(content))] = savedPlan{id: from.id(), names: r.names}
	return nil
}

func (e *Executor) savedPlan(file string) (savedPlan, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return savedPlan{}, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	saved, known := e.plans[digest(string(content))]
	if !known {
		return savedPlan{}, fmt.Errorf("%s was saved by another executor", file)
	}
	return saved, nil
}

// The servers that the engine calls.
const (
	stateServer   = "state"
	sandboxServer = "sandbox"
)

// request is what the engine sends to a server.
type request struct {
	Server string `json:"server"`
	Method string `json:"method"`
	// Path follows the server's address, and may have a query.
	Path string `json:"path,omitempty"`
	Body string `json:"body,omitempty"`
}

// savesState reports whether this is the call with which an apply ends its work.
func (q request) savesState() bool { return q.Server == stateServer && q.Method == http.MethodPost }

// call is a request with the answer that it got.
type call struct {
	request
	Status int `json:"status"`
	// Answer is a digest. A replay gets the text from the server.
	Answer string `json:"answer"`
}

func (r *run) digestAnswer(answer string) string { return digest(r.names.hide(sortChecks(answer))) }

// cutOff reports whether the server has refused a run that is over, or has failed. That says nothing about the engine.
func (c call) cutOff() bool {
	return c.Status == http.StatusUnauthorized || c.Status >= http.StatusInternalServerError
}

// send makes a request to the real server, with the run's credentials.
func (r *run) send(ctx context.Context, q request) (status int, answer string, err error) {
	base := r.Env["TF_HTTP_ADDRESS"]
	if q.Server == sandboxServer {
		base = r.Env[sandboxtf.URLVariable]
	}
	req, err := http.NewRequestWithContext(ctx, q.Method, base+q.Path, strings.NewReader(q.Body))
	if err != nil {
		return 0, "", err
	}
	req.Close = true // A connection that is kept would delay the end of the server.
	if q.Server == sandboxServer {
		req.Header.Set("Authorization", r.Env[sandboxtf.TokenVariable])
	} else {
		req.SetBasicAuth(r.Env["TF_HTTP_USERNAME"], r.Env["TF_HTTP_PASSWORD"])
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, "", err
	}
	defer func() { _ = resp.Body.Close() }()
	text, err := io.ReadAll(resp.Body)
	return resp.StatusCode, string(text), err
}
