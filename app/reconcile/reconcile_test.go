package reconcile_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/embedded"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
	"github.com/sutler-portal/sutler/app/infra/tfstate"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/reconcile"
	"github.com/sutler-portal/sutler/app/reconcile/applier/builtin"
	"github.com/sutler-portal/sutler/app/reconcile/enginerun"
	"github.com/sutler-portal/sutler/app/reconcile/step"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// TestMain lets the test binary be the supervisor. While $SCRATCH/die-early exists, the supervisor
// removes it and ends before it has begun.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "supervise" {
		os.Exit(m.Run())
	}
	if os.Remove(filepath.Join(os.Getenv("SCRATCH"), "die-early")) == nil || runner.Supervise(os.Args[2:]) != nil {
		os.Exit(1)
	}
}

// unreliable is the real embedded forge behind a line that can drop a reply after the forge has acted.
type unreliable struct {
	forge.Forge
	// lose names the call whose next reply is dropped.
	lose        string
	beforeMerge func()
}

func (u *unreliable) reply(call string, err error) error {
	if u.lose == call {
		u.lose = ""
		return errors.New("the reply was lost")
	}
	return err
}

func (u *unreliable) Push(ctx context.Context, branch, commit string, over []string) error {
	return u.reply("push", u.Forge.Push(ctx, branch, commit, over))
}

func (u *unreliable) Open(ctx context.Context, draft forge.Draft) (forge.MR, error) {
	mr, err := u.Forge.Open(ctx, draft)
	if err := u.reply("open", err); err != nil {
		return forge.MR{}, err
	}
	return mr, nil
}

func (u *unreliable) Report(ctx context.Context, mr forge.MR, report forge.Report) (time.Time, error) {
	posted, err := u.Forge.Report(ctx, mr, report)
	return posted, u.reply("report", err)
}

func (u *unreliable) Merge(ctx context.Context, m forge.MergeOptions) (forge.MR, error) {
	if u.beforeMerge != nil {
		u.beforeMerge()
	}
	mr, err := u.Forge.Merge(ctx, m)
	return mr, u.reply("merge", err)
}

// worker is a worker with its host, either of which a test may change.
type worker struct {
	*reconcile.Worker
	*enginerun.Host
}

// rig is the whole pipeline without the job queue, so that a test decides when work happens.
type rig struct {
	t        *testing.T
	worker   worker
	portal   *portal.Portal
	forge    *unreliable
	embedded *embedded.Forge
	bare     testrepo.Checkout
	scratch  testrepo.Checkout
	skipped  atomic.Int64
	id       request.ID
	// hideOutputs has the state backend refuse whoever comes to publish.
	hideOutputs atomic.Bool
}

var (
	engineer = actor("engineer", "ml-alpha")
	reviewer = actor("reviewer", "platform")
)

func actor(id, group string) access.Actor {
	a, _ := access.Resolve(access.User{Person: request.Person{ID: id}, Groups: []string{group}}, &catalog.Catalog{Settings: settings.Settings{
		Teams:     []settings.Team{{Name: "alpha", Members: settings.Members{Groups: []string{"ml-alpha"}}}},
		Reviewers: []settings.Reviewers{{Members: settings.Members{Groups: []string{"platform"}}}},
	}})
	return a
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRig(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	g := &rig{t: t, scratch: testrepo.Checkout{T: t, Dir: t.TempDir()}}
	now := func() time.Time { return time.Now().Add(time.Duration(g.skipped.Load())) }
	s, ring, log := storetest.Open(t, now), must(keys.New(make([]byte, keys.Size))), slog.New(slog.DiscardHandler)
	repo := must(gitrepo.Import(filepath.Join(t.TempDir(), "repo.git"), testrepo.New(t, nil), func(*gitrepo.Repo) error { return nil }))
	state := &tfstate.Backend{Store: s, Keys: ring, Log: log}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if g.hideOutputs.Load() && new(must(s.Request(r.Context(), g.id))).Next() == request.Publish {
			r.Header.Del("Authorization")
		}
		state.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	state.URL = server.URL

	source, direct := platform.NewSource(repo, false), embedded.New(repo, s, now)
	g.forge, g.bare = &unreliable{Forge: direct}, testrepo.Checkout{T: t, Dir: repo.Dir()}
	g.portal = portal.New(portal.Config{Store: s, Source: source, Forge: direct, Embedded: direct, Keys: ring, Now: now})
	g.embedded = direct
	host := &enginerun.Host{
		State:       state,
		Credentials: config.Credentials{{Env: map[string]string{"SCRATCH": g.scratch.Dir}}},
		Runner: must(runner.New(t.Context(), runner.Config{
			Engine: os.Getenv("SUTLER_ENGINE"), Dir: t.TempDir(), Mirrors: []string{t.TempDir()}, Supervisor: []string{must(os.Executable()), "supervise"},
		})),
	}
	env := &step.Env{Store: s, Repo: repo, Source: source, Forge: g.forge, Keys: ring, Directory: reviewersOnly{}, Now: now, Log: log}
	g.worker = worker{&reconcile.Worker{Env: env, BuiltIn: &builtin.Applier{Host: host}}, host}
	g.id = must(g.portal.Requests.Submit(t.Context(), engineer, requests.Submission{
		Action: request.Create, Resource: request.ResourceID{Environment: "dev", Team: "alpha", Kind: "note", Name: "one"},
		Answers: forms.Typed{}, Reason: "For a test",
	})).ID
	return g
}

func (g *rig) request() *request.Request {
	return new(must(g.worker.Store.Request(g.t.Context(), g.id)))
}

// advance does one job's worth of work, after any pause that trouble has asked for.
func (g *rig) advance() *request.Request {
	g.t.Helper()
	g.skipped.Add(int64(time.Hour))
	if err := g.worker.Advance(g.t.Context(), g.id, store.QueueOf(g.request().Next())); err != nil {
		g.t.Fatal(err)
	}
	return g.request()
}

func (g *rig) settle(want request.Phase) {
	g.t.Helper()
	r := g.request()
	for i := 0; i < 10 && r.Next() != request.Wait; i++ {
		r = g.advance()
	}
	if r.Phase() != want || r.Next() != request.Wait || r.Backoff != nil {
		g.t.Fatalf("the request is %s with %s next, want %s: %s", r.Phase(), r.Next(), want, r.Wording().WaitingFor())
	}
}

func (g *rig) approve() {
	must(g.portal.Requests.Approve(g.t.Context(), reviewer, g.id, request.Consent{Seal: g.request().Current.Plan.Seal.String()}))
}

// check counts what has happened outside the database.
func (g *rig) check(want string) {
	g.t.Helper()
	mrs := 0
	for _, err := g.embedded.Page(g.t.Context(), 1); err == nil; _, err = g.embedded.Page(g.t.Context(), mrs+1) {
		mrs++
	}
	effects, _ := os.ReadFile(filepath.Join(g.scratch.Dir, "effects"))
	got := fmt.Sprintf("%d MRs, %d branches, %s merges, %d applies", mrs, len(strings.Fields(g.bare.Git("branch", "--list", "sutler/*"))),
		g.bare.Git("rev-list", "--count", "--merges", "main"), len(strings.Fields(string(effects))))
	if got != want {
		g.t.Errorf("%s, want %s", got, want)
	}
}

const landedOnce = "1 MRs, 0 branches, 1 merges, 1 applies"

func TestALostReplyDoublesNothing(t *testing.T) {
	for _, call := range []string{"push", "open", "report", "merge"} {
		t.Run(call, func(t *testing.T) {
			g := newRig(t)
			g.forge.lose = call
			g.settle(request.InReview)
			g.check("1 MRs, 1 branches, 0 merges, 0 applies")
			g.approve()
			g.settle(request.Done)
			g.check(landedOnce)
			if g.forge.lose != "" {
				t.Error("no reply was lost")
			}
		})
	}
}

func TestCancellingClosesAMergeRequestThatWasNeverRecorded(t *testing.T) {
	g := newRig(t)
	g.forge.lose = "open"
	if r := g.advance(); r.LatestMR() != nil || !strings.Contains(r.Wording().WaitingFor(), "could not propose the change on the git server and will try again") {
		t.Fatalf("after the lost reply: %s", r.Wording().WaitingFor())
	}
	must(g.portal.Requests.Cancel(t.Context(), engineer, g.id, ""))
	g.settle(request.Cancelled)
	g.check("1 MRs, 0 branches, 0 merges, 0 applies")
	if state := must(g.embedded.Page(t.Context(), 1)).State; state != forge.Closed {
		t.Errorf("the merge request is %s", state)
	}
}

func TestAModuleThatChangesJustBeforeTheMergeIsNotAppliedUnreviewed(t *testing.T) {
	g := newRig(t)
	g.settle(request.InReview)
	g.approve()
	g.forge.beforeMerge = func() {
		person := testrepo.Clone(t, g.bare.Dir)
		person.Replace("environments/dev/note.tfvars", "north", "west")
		person.Push()
	}
	g.settle(request.InReview)
	g.check("1 MRs, 0 branches, 1 merges, 0 applies")
	g.approve()
	g.settle(request.Done)
	g.check(landedOnce)
}

func TestAnApplyThatProvablyNeverBeganIsPlannedAgain(t *testing.T) {
	g := newRig(t)
	g.settle(request.InReview)
	g.approve()
	g.scratch.Write("die-early", "")
	g.settle(request.Done)
	g.check(landedOnce)
	var runs []string
	for _, run := range must(g.worker.Store.Runs(t.Context(), g.id)) {
		runs = append(runs, string(run.Purpose)+":"+string(run.Result))
	}
	const want = "plan:succeeded final_plan:succeeded apply:unseen final_plan:succeeded apply:succeeded outputs:succeeded"
	if got := strings.Join(runs, " "); got != want {
		t.Errorf("runs: %s", got)
	}
}

func TestAServerThatCannotStartAppliesHoldsTheRequest(t *testing.T) {
	g := newRig(t)
	g.settle(request.InReview)
	g.approve()
	g.worker.Runner = must(runner.New(t.Context(), runner.Config{
		Engine: os.Getenv("SUTLER_ENGINE"), Dir: t.TempDir(), Mirrors: []string{t.TempDir()}, Supervisor: []string{filepath.Join(t.TempDir(), "gone")},
	}))
	g.settle(request.Held)
	g.check("1 MRs, 0 branches, 1 merges, 0 applies")
}

func TestAMergeByHandIsNotLostToACancellation(t *testing.T) {
	mergeByHand := func(g *rig) {
		person := testrepo.Clone(g.t, g.bare.Dir)
		person.Git("push", "origin", "origin/"+g.request().Branch().Name+":main")
	}
	t.Run("just before it", func(t *testing.T) {
		g := newRig(t)
		g.settle(request.InReview)
		mergeByHand(g)
		if _, err := g.portal.Requests.Cancel(t.Context(), engineer, g.id, ""); !strings.Contains(fmt.Sprint(err), "has just merged the") {
			t.Errorf("cancelling gives %v", err)
		}
	})
	t.Run("just after it", func(t *testing.T) {
		g := newRig(t)
		g.settle(request.InReview)
		must(g.portal.Requests.Cancel(t.Context(), engineer, g.id, ""))
		mergeByHand(g)
		g.settle(request.Cancelled)
		if events := must(g.worker.Store.Events(t.Context(), g.id)); !strings.Contains(events[len(events)-1].Note, "in the repository, but they were not applied") {
			t.Errorf("the timeline ends with %+v", events[len(events)-1])
		}
	})
}

func TestAFailedCreateIsNotRevertedAgainstAnotherBackend(t *testing.T) {
	g := newRig(t)
	g.settle(request.InReview)
	g.approve()
	g.scratch.Write("fail-apply", "")
	g.settle(request.Failed)

	empty := httptest.NewServer(http.NotFoundHandler())
	defer empty.Close()
	person := testrepo.Clone(t, g.bare.Dir)
	person.Write("environments/dev/backend.hcl", `backend "http" { address = "`+empty.URL+`/${root}" }`)
	person.Push()
	must(g.portal.Requests.Revert(t.Context(), engineer, g.id, ""))
	if g.settle(request.Held); !strings.Contains(g.request().Wording().WaitingFor(), "state backend has changed") {
		t.Error(g.request().Wording().WaitingFor())
	}
}

func TestOutputsArePublishedEvenIfTheWorkDirectoryIsGone(t *testing.T) {
	g := newRig(t)
	g.settle(request.InReview)
	g.approve()
	g.hideOutputs.Store(true)
	if r := g.advance(); r.Next() != request.Publish || r.Phase() != request.Applying || g.worker.Runner.Workspace(string(g.id)).Planned() {
		t.Fatalf("after outputs could not be read: %s, %s", r.Phase(), r.Wording().WaitingFor())
	}
	g.hideOutputs.Store(false)
	g.settle(request.Done)
	g.check(landedOnce)
	if got := string(must(g.portal.Resources.Outputs(t.Context(), engineer, g.request().Resource, "env")).Content); got != "GPUS=0\nTEXT=hello\n" {
		t.Errorf("outputs: %s", got)
	}
}

func TestCredentialsThatCannotBeHadDelayThenHoldAndMergeNothing(t *testing.T) {
	tier.Long(t)
	g := newRig(t)
	sealed := filepath.Join(g.scratch.Dir, "sealed")
	g.worker.Credentials = append(g.worker.Credentials, config.Credential{
		Phase: config.ApplyPhase, Command: []string{"sh", "-c", `[ ! -e "$0" ] && echo '{"secrets": {"CLOUD_KEY": "short-lived"}}'`, sealed},
	})
	g.scratch.Write("sealed", "")
	g.settle(request.InReview)
	g.approve()
	if r := g.advance(); r.Backoff == nil || len(r.Current.Approvals) != 1 {
		t.Fatalf("after one failure the request is %s: %s", r.Phase(), r.Wording().WaitingFor())
	}
	g.settle(request.Held)
	if got := g.request().Wording().WaitingFor(); !strings.Contains(got, "could not get the credentials to apply with") {
		t.Errorf("the hold says %q", got)
	}
	g.check("1 MRs, 1 branches, 0 merges, 0 applies")

	if err := os.Remove(sealed); err != nil {
		t.Fatal(err)
	}
	must(g.portal.Requests.Retry(t.Context(), engineer, g.id, ""))
	g.settle(request.InReview)
	g.approve()
	g.settle(request.Done)
	g.check(landedOnce)
	if kept := must(g.worker.Store.KeptSecrets(t.Context(), g.id)); len(kept) > 0 {
		t.Errorf("a closed request keeps %d secrets", len(kept))
	}
}

// reviewersOnly stands in for the directory, which the rig's actors have never signed in to. Everyone is a reviewer, and stays one.
type reviewersOnly struct{ step.Directory }

func (reviewersOnly) RolesOf(context.Context, request.Approval, *request.Request, bool) ([]string, error) {
	return []string{request.RoleReviewers}, nil
}
