package reconcile

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"strings"

	"github.com/sutler-portal/sutler/app/config"
	"github.com/sutler-portal/sutler/app/plan"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/app/runner"
	"github.com/sutler-portal/sutler/app/store"
)

// Bounds on what one run may put in the database.
const (
	maxLogLines    = 20_000
	maxLineBytes   = 8 << 10
	maxDiagnostics = 20
)

// run is one use of the engine: its environment, and an io.Writer that turns its output into a
// scrubbed log.
type run struct {
	id      request.RunID
	env     runner.Env
	secrets plan.Secrets
	save    func(first int, lines []string) error

	partial     []byte
	lines       int
	diagnostics []plan.Diagnostic
	// last is the last line, which explains a failure that came with no diagnostic.
	last string
}

func newRunID() request.RunID { return request.RunID("run-" + strings.ToLower(rand.Text()[:16])) }

func (j *job) newRun(ctx context.Context, id request.RunID, root *platform.Root, phase config.Phase) *run {
	env, _ := j.Credentials.For(j.r.Resource, phase)
	rn := &run{id: id, env: env, save: func(first int, lines []string) error {
		return j.Store.AppendLog(ctx, id, first, lines)
	}}
	// What one phase wrote into the state, the other may print.
	for _, phase := range []config.Phase{config.PlanPhase, config.ApplyPhase} {
		env, secrets := j.Credentials.For(j.r.Resource, phase)
		rn.secrets.Add(secrets...)
		rn.secrets.Add(root.Form.Secrets(env)...)
	}
	if root.Backend == "" {
		state := j.StateEnv(id)
		maps.Copy(rn.env, state)
		rn.secrets.Add(state["TF_HTTP_PASSWORD"])
	}
	return rn
}

func (rn *run) Write(p []byte) (int, error) {
	rn.partial = append(rn.partial, p...)
	end := bytes.LastIndexByte(rn.partial, '\n') + 1
	var batch []string
	for line := range strings.Lines(string(rn.partial[:end])) {
		text := rn.read(strings.TrimRight(line, "\r\n"))
		switch n := rn.lines + len(batch); {
		case text == "" || n > maxLogLines:
		case n == maxLogLines:
			batch = append(batch, fmt.Sprintf("The log stops here, at %d lines. The run goes on.", maxLogLines))
		default:
			batch = append(batch, text)
		}
	}
	rn.partial = rn.partial[end:]
	if len(batch) == 0 {
		return len(p), nil
	}
	rn.lines += len(batch)
	return len(p), rn.save(rn.lines-len(batch), batch)
}

func (rn *run) read(line string) string {
	text, diagnostic := plan.LogLine(line, &rn.secrets)
	if diagnostic != nil && len(rn.diagnostics) < maxDiagnostics {
		diagnostic.Detail = clip(diagnostic.Detail)
		rn.diagnostics = append(rn.diagnostics, *diagnostic)
	}
	if text = clip(strings.Trim(text, "\n")); strings.TrimSpace(text) == "" {
		return ""
	}
	rn.last = text
	return text
}

func clip(text string) string {
	if len(text) <= maxLineBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxLineBytes], "") + " […]"
}

// failure returns the findings of a run that failed.
func (rn *run) failure() store.Findings {
	_, _ = rn.Write([]byte("\n")) // A crash may end in mid-line. The findings keep it even if the log cannot.
	if len(rn.diagnostics) == 0 {
		return store.Findings{Diagnostics: []plan.Diagnostic{{Summary: "The engine stopped without a diagnostic", Detail: "Its last words: " + rn.last}}}
	}
	return store.Findings{Diagnostics: rn.diagnostics}
}

func (j *job) workspace() *runner.Workspace { return j.Runner.Workspace(string(j.r.ID)) }

// discardWorkspace is not worth failing a step for: the request's next run replaces the directory.
func (j *job) discardWorkspace(ctx context.Context) {
	if err := j.workspace().Remove(); err != nil {
		j.Log.WarnContext(ctx, "work directory not removed", "request", j.r.ID, "error", err)
	}
}

func unchanged(*request.Request) error { return nil }
