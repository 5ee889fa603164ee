package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/cli"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// offline runs a command that needs no server, and returns what it printed.
func offline(t *testing.T, code int, dir string, args ...string) string {
	t.Helper()
	out, err := run(t, dir, nil, sutler, args...)
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	}
	if got != code {
		t.Errorf("sutler %v ended with %d, want %d: %v%s", args, got, code, err, out)
	}
	return out
}

func TestValidateTakesEveryVariableFromTheFile(t *testing.T) {
	t.Parallel()
	repo := testrepo.Checkout{T: t, Dir: t.TempDir()}
	repo.Write("m/main.tf", pickyModule+`
variable "name" { type = string }
variable "token" {
  sensitive = true
  default   = "long enough"
  validation {
    condition     = length(var.token) > 8
    error_message = "${var.token} is too short."
  }
}`)
	validate := func(code int, values string) (v cli.Validation) {
		t.Helper()
		repo.Write("values.json", values)
		if out := offline(t, code, repo.Dir, "validate", "m", "--values", "values.json"); code != 2 {
			must(t, json.Unmarshal([]byte(out), &v))
		}
		return v
	}
	deferred := []cli.Finding{{Field: "checksum", Message: "The plan decides the rule at main.tf:9."}}
	equal(t, "accepted", validate(0, "\ufeff{\"name\": \"Any Name\"}\r\n"), cli.Validation{Fields: 4, Errors: []cli.Finding{}, Deferred: deferred})
	equal(t, "rejected", validate(1, `{"sise": 1, "token": "hunter2"}`).Errors, []cli.Finding{
		{Field: "sise", Message: "There is no such field. Check its spelling."}, {Field: "name", Message: "Fill this in."},
		{Field: "token", Message: "The module does not accept this value."},
	})
	for _, values := range []string{`[]`, `null`, `{"name": `, `{"name": "a", "name": "b"}`} {
		validate(2, values)
	}
	repo.Write("values.json", `{}`)
	offline(t, 2, repo.Dir, "validate", "missing", "--values", "values.json")
	offline(t, 2, repo.Dir, "validate", "m", "--values", "missing.json")
}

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
	offline(t, 1, repo.Dir, "init")
	repo.Git("rm", "--quiet", "sutler.hcl")
	contains(t, offline(t, 0, repo.Dir, "init"), "kind stores in prod: stores in stacks/storage/prod.tfvars.json", "left out: live/generated/qa.tfvars:1: queues is built by a for")
	equal(t, "what changed", repo.Git("diff", "--name-only", "HEAD")+repo.Git("ls-files", "--others"), "sutler.hclsutler.hcl")
	proposed, err := os.ReadFile(filepath.Join(repo.Dir, "sutler.hcl"))
	must(t, err)
	contains(t, string(proposed), `  shared "dev" {
    root           = "stacks/storage"
    file           = "dev.tfvars"
    variable       = "stores"
    output         = "stores"
    backend_config = "backend/dev.hcl"
    var_files      = ["common.tfvars", "dev.tfvars"]
  }`, `backend_config = "prod.tfbackend"`, `shared "staging"`, `# kind "note" { module = "modules/note" }`)
	contains(t, offline(t, 0, repo.Dir, "check"), "In dev: a form with 8 fields", "No faults")

	repo.Git("add", "--all")
	repo.Git("commit", "--quiet", "--message", "Adopt Sutler")
	head, s := repo.Git("rev-parse", "HEAD"), newServer(t, "--repo", repo.Dir).start()
	s.land(s.inReview("dev/alpha/stores/tried", `{}`), "done")
	r := s.await(s.submit(alpha, s.wish("create", "staging/alpha/queues/jobs", `{"size": 3}`)), "held")
	contains(t, s.signIn(alpha).text("/requests/"+r.ID), "live/staging reads a remote state", `+ "jobs" = {`, "size = 3", "Merge request #2")
	equal(t, "calls to the repo's state", calls.Load(), 0)
	equal(t, "the repo itself", repo.Git("rev-parse", "HEAD")+repo.Git("status", "--porcelain"), head)
}

func TestCheckFindsWhatWouldBreakAForm(t *testing.T) {
	t.Parallel()
	dir := testrepo.New(t, testrepo.Existing(t,
		storesFile, "stores = {\n  a = { sise = 1 }\n  b = { rules = [{ prefix = \"x\" }] }\n}\n",
		"stacks/storage/prod.tfvars.json", `{"stores": {"c": {"tier": "warm"}}}`,
		"stacks/storage/common.tfvars", "",
		"environments/dev/alpha/note/big.tfvars", "gpus = 99\n", "environments/dev/beta/note/leak.tfvars", "token = \"x\"\n",
		"environments/prod/note.tfvars", "regoin = \"north\"\n",
	))
	contains(t, offline(t, 1, "", "check", dir),
		`dev.tfvars:2: "a": sise: There is no such field`, `dev.tfvars:3: "b": rules: This does not fit the field`, "In prod: The root fails its own rule at stacks/storage/main.tf:16",
		"Nothing in the repo sets the variable project", "big.tfvars: gpus: Ask for 64 GPUs at most.", "leak.tfvars: token: This is a secret", `note.tfvars sets "regoin"`)
	offline(t, 2, "", "check", filepath.Join(dir, "missing"))
	fresh := t.TempDir()
	offline(t, 0, fresh, "init")
	contains(t, offline(t, 0, fresh, "check"), "No faults, and 0 warnings.")
}

func TestForgeLandsNeighboursInOneMapAndKeepsTheirOwners(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		files := testrepo.Existing(t)
		files["sutler.hcl"] = fmt.Append(nil, string(company["sutler.hcl"]), "\n", storeKind(t))
		s := newSited(t, start, files).open()
		var requests []api.Request
		for _, name := range []string{"a", "b", "c"} {
			requests = append(requests, s.inReview("dev/alpha/store/"+name, `{}`))
		}
		for _, r := range requests {
			s.approve(reviewer2, r).expect(200)
		}
		for _, r := range requests {
			s.await(r, "done")
			equal(t, "the merge request", s.awaitComment(r, "Done").State, forge.Merged)
		}
		equal(t, "the file", s.site.Clone(t).Git("show", "main:"+storesFile), "# Kept by hand.\nstores = {\n  a = {}\n  b = {}\n  c = {}\n} # one entry for each store")

		s.call(admin, "POST", "/resources/dev/alpha/store/b/release", nil).expect(204)
		s.call(admin, "POST", "/unclaimed/claim", api.Claim{Environment: "dev", Kind: "store", Key: "b", Team: "beta"}).expect(200)
		equal(t, "the record in git", s.site.Clone(t).Git("log", "-2", "--format=%s", "origin/sutler/owners"), "Claim store b for beta in dev\nRelease store b for alpha in dev")
	})
}
