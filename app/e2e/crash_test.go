package e2e

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// crashes lets whatever the server is talking to have it killed at that very moment.
type crashes struct {
	OnForge
	asked chan chan struct{}
	count int
}

// now is for other goroutines, and returns once the server is dead.
func (c *crashes) now() {
	done := make(chan struct{})
	select {
	case c.asked <- done:
		<-done
	case <-c.T.Context().Done():
	}
}

// until kills and restarts the server as often as that is asked for. The engine asks with a file.
func (c *crashes) until(what string, happened func() bool) {
	c.T.Helper()
	Eventually(c.T, what, func() bool {
		done, byEngine := make(chan struct{}), c.Read("crash") != ""
		select {
		case done = <-c.asked:
		default:
			if !byEngine {
				return happened()
			}
		}
		c.Stop(syscall.SIGKILL)
		close(done)
		c.Remove("crash")
		c.count++
		c.Start()
		return false
	})
}

// aroundTheEngine has the server killed once before, and once after, the apply and the reading of outputs.
func (c *crashes) aroundTheEngine() {
	c.Write("crashing-engine", `#!/bin/sh
crash() {
  mkdir "$SCRATCH/crashed-$1" 2>/dev/null || return 1
  echo "$1" > "$SCRATCH/crash"
  while [ -e "$SCRATCH/crash" ]; do sleep 0.05; done
}
case "$*" in
  apply*) crash before-apply; "$SCRATCH/engine" "$@"; code=$?; crash after-apply; exit $code ;;
  *.tfplan*) ;;
  show*) crash before-outputs && exit 1; "$SCRATCH/engine" "$@"; code=$?; crash after-outputs; exit $code ;;
esac
exec `+fmt.Sprintf("%q", filepath.Join(c.Scratch, "engine"))+` "$@"
`)
	c.Env = append(c.Env, "SUTLER_ENGINE="+filepath.Join(c.Scratch, "crashing-engine"))
}

func TestForgeSeesEachEffectOnceThoughTheServerIsKilledBeforeAndAfterEach(t *testing.T) {
	tier.Long(t)
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		c := &crashes{OnForge: NewOnForge(t, start, nil), asked: make(chan chan struct{})}
		c.aroundTheEngine()
		// The first message dies on its way. The second arrives, and its answer does not.
		var mu sync.Mutex
		calls, told := 0, map[string]string{}
		hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			mu.Lock()
			calls++
			call := calls
			if call > 1 {
				told[r.Header.Get("Webhook-Id")] = string(body)
			}
			if mu.Unlock(); call <= 2 {
				c.now()
			}
		}))
		t.Cleanup(hook.Close)
		c.AddWebhook("program", &Receiver{Server: hook})
		c.Open()
		for _, call := range []string{forgetest.Pushing, forgetest.Opening, forgetest.Commenting, forgetest.Merging} {
			c.Site.Line.Cut(call, false, c.now)
			c.Site.Line.Cut(call, true, c.now)
		}

		r := c.Submit(Alpha, c.Submission("create", Note, `{}`))
		c.until("it is in review, commented on and told of", func() bool { r = c.Get(r); return r.Phase == "in_review" && c.count == 8 })
		c.Approve(Reviewer2, r).Expect(200)
		c.until("it is done and told of", func() bool {
			mu.Lock()
			heard := len(told)
			mu.Unlock()
			r = c.Get(r)
			return r.Phase == "done" && heard == 2 || r.Turn == "team"
		})

		Equal(t, "the end", r.WaitingFor, "It is applied and ready to use.")
		Equal(t, "crashes", c.count, 14)
		Equal(t, "effects", c.Effects(), []string{"one"})
		Equal(t, "the output", c.Output(Note, "text"), "hello")
		Equal(t, "the merge request", c.AwaitComment(r, "Done").State, forge.Merged)
		Equal(t, "merge requests", len(c.Site.MRs()), 1)
		Equal(t, "commits that wrote the values", c.Site.Clone(t).Git("rev-list", "--count", "HEAD", "--", "environments/dev/alpha"), "1")
		mu.Lock()
		defer mu.Unlock()
		Contains(t, strings.Join(slices.Collect(maps.Values(told)), " "), `"request.review"`, `"request.done"`)
		checkNoWorkDirectories(c.Server)
	})
}

func checkNoWorkDirectories(s *Server) {
	s.T.Helper()
	Eventually(s.T, "no work directory is left", func() bool {
		left, err := os.ReadDir(filepath.Join(s.Data, "engine", "work"))
		return err == nil && len(left) == 0
	})
}
