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
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// replica is another process of the same installation, with a data directory, an engine and credentials of its own.
func (s sited) replica(env ...string) *server {
	next := newServer(s.t)
	next.env = append(slices.Clone(s.env), "SUTLER_DATA="+next.data)
	next.forNotes().choosePort()
	next.env, next.serve, next.idp, next.Tokens = append(next.env, env...), true, s.idp, s.Tokens
	return next
}

func newCluster(t *testing.T, start forgetest.Start) sited {
	t.Helper()
	s := newSited(t, start, nil)
	s.write("shared.key", strings.Repeat("5e", 32))
	s.env = append(s.env, "SUTLER_DATABASE_URL="+storetest.On(t, lab(t, "POSTGRES")), "SUTLER_SECRET_KEY_FILE="+filepath.Join(s.scratch, "shared.key"),
		"SUTLER_BASE_URL="+s.URL, "SUTLER_WORKER_LOST_AFTER=20s")
	return s
}

func TestClusterOfThreeOnGiteaLosesOneInMidWork(t *testing.T) {
	t.Parallel()
	web := newCluster(t, forgetest.StartGitea)
	both := web.replica("SUTLER_ENVIRONMENTS= Dev,")
	worker := web.replica("SUTLER_ROLE=Worker", "SUTLER_ENVIRONMENTS=prod;dev")
	web.env = append(web.env, "SUTLER_ROLE=web", "SUTLER_ENGINE=/no/engine/here", "SUTLER_CONFIG=")
	web.open()
	both.Tokens = web.Tokens
	both.start()

	// Nobody has prod's credentials yet.
	prod := web.submit(alpha, web.wish("create", "prod/alpha/note/live", `{}`))
	browser := web.signIn(alpha)
	contains(t, browser.text("/requests/"+prod.ID), "No worker for prod is running")
	both.awaitMetrics(`sutler_queue_depth{environment="prod",queue="plans"} 1`, `sutler_workers{environment="prod"} 0`, `sutler_workers{environment="dev"} 1`)

	// One session works on both web nodes, and the one without an engine shows the other's apply as it runs.
	applying := web.inReview(note, `{}`)
	both.hold("hold-apply")
	both.approve(reviewer2, applying).expect(200)
	for _, node := range []*server{web.server, both} {
		eventually(t, "the live log shows", func() bool {
			return strings.Contains((&session{server: node, client: browser.client}).text("/requests/"+applying.ID), "the effect has begun")
		})
	}
	both.hold("hold-plan")
	planning := web.submit(alpha, web.wish("create", "dev/alpha/note/two", `{}`))
	eventually(t, "its plan has begun", func() bool { return strings.Count(both.read("plans"), "plan") == 3 })
	worker.start()
	worker.probe("/readyz").expect(200)
	worker.probe("/").expect(404)
	worker.probe("/api/v1/requests").expect(404)
	web.await(prod, "in_review")

	// The plan moves to the other worker. The apply cannot, and is nobody's to repeat.
	both.stop(syscall.SIGKILL)
	web.land(web.await(planning, "in_review"), "done")
	contains(t, web.await(applying, "interrupted").WaitingFor, "unknown")
	contains(t, browser.text("/requests/"+applying.ID), "Its worker is gone")
	equal(t, "effects on each worker", [][]string{both.effects(), worker.effects()}, [][]string{{"one"}, {"two"}})
	contains(t, web.signIn(admin).text("/operations"), "Silent", "Works on dev, prod.", "Serves the portal.")
	must(t, syscall.Kill(both.enginePID(), syscall.SIGKILL))
	web.unlock(applying)
	web.decide(alpha, "retry", applying, nil).expect(200)
	web.land(web.await(applying, "in_review"), "done")

	// It comes back, and the two race through merges. Each web node builds on what has just been merged, whoever did that.
	both.release("hold-plan")
	both.release("hold-apply")
	both.start().checkNoWorkDirectories()
	var burst []api.Request
	for i := range 4 {
		burst = append(burst, []*server{web.server, both}[i%2].submit(alpha, web.wish("create", fmt.Sprint("dev/alpha/note/burst-", i), `{}`)))
	}
	for _, r := range burst {
		both.approve(reviewer2, web.await(r, "in_review")).expect(200)
	}
	for _, r := range burst {
		both.await(r, "done")
	}
	web.await(web.submit(alpha, web.wish("update", "dev/alpha/note/burst-3", `{"text": "again"}`)), "in_review")
	equal(t, "effects", slices.Sorted(slices.Values(slices.Concat(both.effects(), worker.effects()))), []string{"burst-0", "burst-1", "burst-2", "burst-3", "one", "one", "two"})
	merged := slices.DeleteFunc(web.site.MRs(), func(mr forgetest.View) bool { return mr.State != forge.Merged })
	equal(t, "merge requests, and merged ones", []int{len(web.site.MRs()), len(merged)}, []int{8, 6})
	absent(t, both.read("server.log"), `"environment":"prod"`)
}

func TestClusterRefusesWhatWouldSplitIt(t *testing.T) {
	t.Parallel()
	s := newCluster(t, forgetest.StartGitHub).open()
	refused := func(want string, env ...string) {
		t.Helper()
		s.replica(env...).refuse(want, "serve", "--listen=127.0.0.1:0")
	}
	embedded := []string{"SUTLER_FORGE=", "SUTLER_FORGE_URL=", "SUTLER_FORGE_REPO=", "SUTLER_FORGE_TOKEN=", "SUTLER_REPO=" + testrepo.New(t, company)}
	refused("Replicas need the same external forge", embedded...)
	refused("name that with SUTLER_SECRET_KEY_FILE", "SUTLER_SECRET_KEY_FILE=")
	refused("--environments names prd, and sutler.hcl has only dev, prod", "SUTLER_ENVIRONMENTS=prd")
	other := s.replica().start()
	other.stop(syscall.SIGTERM)
	other.refuse("stop every node first", "rotate-key", "--new-key-file=next.key")

	// A copied data directory takes over, and the first process goes.
	must(t, errors.Join(os.Remove(filepath.Join(other.data, "node.id")), os.Link(filepath.Join(s.data, "node.id"), filepath.Join(other.data, "node.id"))))
	other.start()
	<-s.exited
	s.process = nil
	contains(t, s.read("server.log"), "a data directory must not be copied or shared")

	// Two embedded forges are two repos.
	first := s.replica(append(embedded, "SUTLER_DATABASE_URL="+storetest.On(t, lab(t, "POSTGRES")))...).start()
	sited{server: first}.replica().refuse("Replicas need the same external forge", "serve", "--listen=127.0.0.1:0")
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
	must(t, err)
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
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
	s := startCompany(t, "SUTLER_DATABASE_URL="+database)
	applying := s.startHeldApply()
	s.hold("hold-plan")
	planning := s.submit(alpha, s.wish("create", "dev/alpha/note/two", `{}`))
	eventually(t, "its plan has begun", func() bool { return strings.Count(s.read("plans"), "plan") == 3 })

	line.pull(true)
	s.release("hold-apply")
	s.release("hold-plan")
	s.probe("/readyz").expect(503, "the database does not answer")
	s.probe("/healthz").expect(200)
	s.awaitMetrics("sutler_database_up 0")
	if lost := s.call(alpha, "POST", "/requests", s.wish("create", "dev/alpha/note/three", `{}`)); lost.status < http.StatusInternalServerError {
		t.Errorf("a submission without a database is answered with %d", lost.status)
	}
	eventually(t, "every claim has lapsed", func() bool { return strings.Contains(s.probe("/readyz").body, "takes no writes") })
	line.pull(false)

	s.await(applying, "done")
	s.land(s.await(planning, "in_review"), "done")
	equal(t, "effects", s.effects(), []string{"one", "two"})
	equal(t, "a plan afterwards", s.await(s.submit(alpha, s.wish("sync", note, `{}`)), "in_review").Plan, &api.Plan{})
	s.probe("/readyz").expect(200)
}
