//go:build lab

package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// newReplica is another process of the same installation, with a data directory, an engine and credentials of its own.
func newReplica(s OnForge, env ...string) *Server {
	next := NewServer(s.T)
	next.Env = append(slices.Clone(s.Env), "SUTLER_DATA="+next.Data)
	next.ForNotes().ChoosePort()
	next.Env, next.Serve, next.SSO, next.Tokens = append(next.Env, env...), true, s.SSO, s.Tokens
	return next
}

func newCluster(t *testing.T, start forgetest.Start) OnForge {
	t.Helper()
	s := NewOnForge(t, start, nil)
	s.Write("shared.key", strings.Repeat("5e", 32))
	s.Env = append(s.Env, "SUTLER_DATABASE_URL="+storetest.On(t, lab(t, "POSTGRES")), "SUTLER_SECRET_KEY_FILE="+filepath.Join(s.Scratch, "shared.key"),
		"SUTLER_BASE_URL="+s.URL, "SUTLER_WORKER_LOST_AFTER=20s")
	return s
}

func TestClusterOfThreeOnGiteaLosesOneInMidWork(t *testing.T) {
	t.Parallel()
	web := newCluster(t, forgetest.StartGitea)
	both := newReplica(web, "SUTLER_ENVIRONMENTS= Dev,")
	worker := newReplica(web, "SUTLER_ROLE=Worker", "SUTLER_ENVIRONMENTS=prod;dev")
	web.Env = append(web.Env, "SUTLER_ROLE=web", "SUTLER_ENGINE=/no/engine/here", "SUTLER_CONFIG=")
	web.Open()
	both.Tokens = web.Tokens
	both.Start()

	// Nobody has prod's credentials yet.
	prod := web.Submit(Alpha, web.Submission("create", "prod/alpha/note/live", `{}`))
	browser := web.SignIn(Alpha)
	Contains(t, browser.Text("/requests/"+prod.ID), "works on prod (its worker) is not running")
	both.AwaitMetrics(`sutler_queue_depth{environment="prod",queue="plans"} 1`, `sutler_workers{environment="prod"} 0`, `sutler_workers{environment="dev"} 1`)

	// One session works on both web nodes, and the one without an engine shows the other's apply as it runs.
	applying := web.InReview(Note, `{}`)
	both.Engine.Hold("apply")
	both.Approve(Reviewer2, applying).Expect(200)
	for _, node := range []*Server{web.Server, both} {
		Eventually(t, "the live log shows", func() bool {
			return strings.Contains((&Session{Client: node.Client, HTTP: browser.HTTP}).Text("/requests/"+applying.ID), "the effect has begun")
		})
	}
	both.Engine.Hold("plan")
	planning := web.Submit(Alpha, web.Submission("create", "dev/alpha/note/two", `{}`))
	Eventually(t, "its plan has begun", func() bool { return both.Engine.Count("plan") == 3 })
	worker.Start()
	worker.Probe("/readyz").Expect(200)
	worker.Probe("/").Expect(404)
	worker.Probe("/api/v1/requests").Expect(404)
	web.Await(prod, "in_review")

	// The plan moves to the other worker. The apply cannot, and is nobody's to repeat.
	both.Stop(syscall.SIGKILL)
	web.Land(web.Await(planning, "in_review"), "done")
	Contains(t, web.Await(applying, "interrupted").WaitingFor, "does not know how much of the change was made")
	Contains(t, browser.Text("/requests/"+applying.ID), "has stopped answering")
	Equal(t, "effects on each worker", [][]string{both.Effects(), worker.Effects()}, [][]string{{"one"}, {"two"}})
	Contains(t, web.SignIn(Admin).Text("/operations"), "Not responding", "Runs plans and applies for dev, prod.", "Serves the portal.")
	Must(t, syscall.Kill(enginePID(both), syscall.SIGKILL))
	unlock(web.Server, applying)
	web.Decide(Alpha, "retry", applying, nil).Expect(200)
	web.Land(web.Await(applying, "in_review"), "done")

	// It comes back, and the two race through merges. Each web node builds on what has just been merged, whoever did that.
	both.Engine.Release("plan")
	both.Engine.Release("apply")
	checkNoWorkDirectories(both.Start())
	var burst []api.Request
	for i := range 4 {
		burst = append(burst, []*Server{web.Server, both}[i%2].Submit(Alpha, web.Submission("create", fmt.Sprint("dev/alpha/note/burst-", i), `{}`)))
	}
	for _, r := range burst {
		both.Approve(Reviewer2, web.Await(r, "in_review")).Expect(200)
	}
	for _, r := range burst {
		both.Await(r, "done")
	}
	web.Await(web.Submit(Alpha, web.Submission("update", "dev/alpha/note/burst-3", `{"text": "again"}`)), "in_review")
	Equal(t, "effects", slices.Sorted(slices.Values(slices.Concat(both.Effects(), worker.Effects()))), []string{"burst-0", "burst-1", "burst-2", "burst-3", "one", "one", "two"})
	merged := slices.DeleteFunc(web.Site.MRs(), func(mr forgetest.View) bool { return mr.State != forge.Merged })
	Equal(t, "merge requests, and merged ones", []int{len(web.Site.MRs()), len(merged)}, []int{8, 6})
	Absent(t, both.Read("server.log"), `"environment":"prod"`)
}

func TestClusterRefusesWhatWouldSplitIt(t *testing.T) {
	t.Parallel()
	s := newCluster(t, forgetest.StartGitHub).Open()
	refused := func(want string, env ...string) {
		t.Helper()
		mustRefuse(newReplica(s, env...), want, "serve", "--listen=127.0.0.1:0")
	}
	embedded := []string{"SUTLER_FORGE=", "SUTLER_FORGE_URL=", "SUTLER_FORGE_REPO=", "SUTLER_FORGE_TOKEN=", "SUTLER_REPO=" + testrepo.New(t, Company)}
	refused("Replicas need the same external forge", embedded...)
	refused("Set SUTLER_SECRET_KEY_FILE to that key's file", "SUTLER_SECRET_KEY_FILE=")
	refused("--environments names prd, and sutler.hcl has only dev, prod", "SUTLER_ENVIRONMENTS=prd")
	other := newReplica(s).Start()
	other.Stop(syscall.SIGTERM)
	mustRefuse(other, "Stop every Sutler server", "rotate-key", "--new-key-file=next.key")

	// A copied data directory takes over, and the first process goes.
	Must(t, errors.Join(os.Remove(filepath.Join(other.Data, "node.id")), os.Link(filepath.Join(s.Data, "node.id"), filepath.Join(other.Data, "node.id"))))
	other.Start()
	s.AwaitExit()
	Contains(t, s.Read("server.log"), "a data directory must not be copied or shared")

	// Two embedded forges are two repos.
	first := newReplica(s, append(embedded, "SUTLER_DATABASE_URL="+storetest.On(t, lab(t, "POSTGRES")))...).Start()
	mustRefuse(newReplica(OnForge{Server: first}), "Replicas need the same external forge", "serve", "--listen=127.0.0.1:0")
}

// cable carries connections to PostgreSQL, and drops them all while it is out.
type cable struct {
	mu   sync.Mutex
	out  bool
	live []net.Conn
}

func (c *cable) pull(out bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.live {
		_ = conn.Close()
	}
	c.out, c.live = out, nil
}

func layCable(t *testing.T, database string) (*cable, string) {
	t.Helper()
	to, err := url.Parse(database)
	Must(t, err)
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	Must(t, err)
	c, address := &cable{}, to.Host
	t.Cleanup(func() { _ = l.Close(); c.pull(true) })
	go func() {
		for near, err := l.Accept(); err == nil; near, err = l.Accept() {
			c.mu.Lock()
			if far, err := new(net.Dialer).DialContext(context.Background(), "tcp", address); err != nil {
				_ = near.Close()
			} else if c.live = append(c.live, near, far); c.out {
				_, _ = near.Close(), far.Close()
			} else {
				go func() { _, _ = io.Copy(far, near); _ = far.Close() }()
				go func() { _, _ = io.Copy(near, far); _ = near.Close() }()
			}
			c.mu.Unlock()
		}
	}()
	to.Host = l.Addr().String()
	return c, to.String()
}

func TestClusterWaitsOutADatabaseOutage(t *testing.T) {
	t.Parallel()
	line, database := layCable(t, storetest.On(t, lab(t, "POSTGRES")))
	s := StartCompany(t, "SUTLER_DATABASE_URL="+database)
	applying := startHeldApply(s)
	s.Engine.Hold("plan")
	planning := s.Submit(Alpha, s.Submission("create", "dev/alpha/note/two", `{}`))
	Eventually(t, "its plan has begun", func() bool { return s.Engine.Count("plan") == 3 })

	line.pull(true)
	s.Engine.Release("apply")
	s.Engine.Release("plan")
	s.Probe("/readyz").Expect(503, "the database does not answer")
	s.Probe("/healthz").Expect(200)
	s.AwaitMetrics("sutler_database_up 0")
	if lost := s.Call(Alpha, "POST", "/requests", s.Submission("create", "dev/alpha/note/three", `{}`)); lost.Status < http.StatusInternalServerError {
		t.Errorf("a submission without a database is answered with %d", lost.Status)
	}
	Eventually(t, "every claim has lapsed", func() bool { return strings.Contains(s.Probe("/readyz").Body, "takes no writes") })
	line.pull(false)

	s.Await(applying, "done")
	s.Land(s.Await(planning, "in_review"), "done")
	Equal(t, "effects", s.Effects(), []string{"one", "two"})
	Equal(t, "a plan afterwards", s.Await(s.Submit(Alpha, s.Submission("sync", Note, `{}`)), "in_review").Plan, &api.Plan{})
	s.Probe("/readyz").Expect(200)
}
