package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func TestInitProposesSettingsThatTheDemoTriesWithoutTheReposState(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	state := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	t.Cleanup(state.Close)
	const queues = "variable \"queues\" { type = map(object({ size = number })) }\n"
	repo := testrepo.Checkout{T: t, Dir: testrepo.New(t, testrepo.Existing(t,
		"stacks/storage/backend.tf", "terraform {\n  backend \"http\" {}\n}\n",
		"stacks/storage/zzz_override.tf", fmt.Sprintf("terraform {\n  backend \"http\" { address = %q }\n}\n", state.URL),
		"stacks/storage/backend/dev.hcl", fmt.Sprintf("address = %q\n", state.URL+"/dev"), "stacks/storage/prod.tfbackend", fmt.Sprintf("address = %q\n", state.URL+"/prod"),
		"live/staging/main.tf", queues+fmt.Sprintf("data \"terraform_remote_state\" \"net\" {\n backend = \"http\"\n config = { address = %q }\n}\n", state.URL),
		"live/staging/terraform.tfvars", "queues = {}\n",
		"live/generated/main.tf", queues, "live/generated/qa.tfvars", "queues = { for n in [] : n => {} }\n",
	))}
	Offline(t, 1, repo.Dir, "init")
	repo.Git("rm", "--quiet", "sutler.hcl")
	Contains(t, Offline(t, 0, repo.Dir, "init"), "kind stores in prod: stores in stacks/storage/prod.tfvars.json", "left out: live/generated/qa.tfvars:1: queues is built by a for")
	Equal(t, "what changed", repo.Git("diff", "--name-only", "HEAD")+repo.Git("ls-files", "--others"), "sutler.hclsutler.hcl")
	proposed, err := os.ReadFile(filepath.Join(repo.Dir, "sutler.hcl"))
	Must(t, err)
	Contains(t, string(proposed), `  shared "dev" {
    root           = "stacks/storage"
    file           = "dev.tfvars"
    variable       = "stores"
    output         = "stores"
    backend_config = "backend/dev.hcl"
    var_files      = ["common.tfvars", "dev.tfvars"]
  }`, `backend_config = "prod.tfbackend"`, `shared "staging"`, `# kind "note" { module = "modules/note" }`)
	Contains(t, Offline(t, 0, repo.Dir, "check"), "In dev: a form with 8 fields", "No faults")

	repo.Git("add", "--all")
	repo.Git("commit", "--quiet", "--message", "Adopt Sutler")
	head, s := repo.Git("rev-parse", "HEAD"), NewServer(t, "--repo", repo.Dir).Start()
	s.Land(s.InReview("dev/alpha/stores/tried", `{}`), "done")
	r := s.Await(s.Submit(Alpha, s.Submission("create", "staging/alpha/queues/jobs", `{"size": 3}`)), "held")
	Contains(t, s.SignIn(Alpha).Text("/requests/"+r.ID), "live/staging reads a remote state", `+ "jobs" = {`, "size = 3", "Merge request #2")
	Equal(t, "calls to the repo's state", calls.Load(), 0)
	Equal(t, "the repo itself", repo.Git("rev-parse", "HEAD")+repo.Git("status", "--porcelain"), head)
}

func TestForgeLandsNeighboursInOneMapAndKeepsTheirOwners(t *testing.T) {
	tier.Long(t)
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		files := testrepo.Existing(t)
		files["sutler.hcl"] = fmt.Append(nil, string(Company["sutler.hcl"]), "\n", storeKind(t))
		s := NewOnForge(t, start, files).Open()
		var requests []api.Request
		for _, name := range []string{"a", "b", "c"} {
			requests = append(requests, s.InReview("dev/alpha/store/"+name, `{}`))
		}
		for _, r := range requests {
			s.Approve(Reviewer2, r).Expect(200)
		}
		for _, r := range requests {
			s.Await(r, "done")
			Equal(t, "the merge request", s.AwaitComment(r, "Done").State, forge.Merged)
		}
		Equal(t, "the file", s.Site.Clone(t).Git("show", "main:"+StoresFile), "# Kept by hand.\nstores = {\n  a = {}\n  b = {}\n  c = {}\n} # one entry for each store")

		s.Call(Admin, "POST", "/resources/dev/alpha/store/b/release", nil).Expect(204)
		s.Call(Admin, "POST", "/unclaimed/claim", api.Claim{Environment: "dev", Kind: "store", Key: "b", Team: "beta"}).Expect(200)
		Equal(t, "the record in git", s.Site.Clone(t).Git("log", "-2", "--format=%s", "origin/sutler/owners"), "Claim store b for beta in dev\nRelease store b for alpha in dev")
	})
}
