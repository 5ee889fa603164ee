package e2e

import (
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
)

// outsideRoot keeps its state, and its side effects, in a directory that Sutler is not told of. The file "drift" there changes its plans.
const outsideRoot = `
terraform {
  backend "local" { path = "DIR/state" }
}
variable "disks" { type = map(object({ size = optional(number, 1) })) }
variable "key" {
  default   = "applier-only-77aa"
  sensitive = true
}
resource "terraform_data" "disk" {
  for_each = var.disks
  input    = [each.value.size, var.key, fileexists("DIR/drift")]
  provisioner "local-exec" { command = "echo ${each.key} >> 'DIR/effects'" }
}
output "disks" { value = { for name, disk in var.disks : name => { uri = "disk://${name}" } } }`

// outside is a portal with the kind "disk", whose root something else applies.
type outside struct {
	sited
	dir, token string
}

func newOutside(t *testing.T, start forgetest.Start, external string) outside {
	t.Helper()
	dir := t.TempDir()
	s := newSited(t, start, scaffold.Files{
		"disks/main.tf": []byte(strings.ReplaceAll(outsideRoot, "DIR", dir)), "disks/terraform.tfvars": []byte("disks = {}\n"), "disks/.gitignore": []byte(".terraform\nplan\n"),
		"policies/size.rego": []byte("package main\n\ndeny contains \"Too large\" if input.resource_changes[_].change.after.input[0] > 100\n"),
	})
	clone := s.site.Clone(t)
	clone.Replace("sutler.hcl", `kind "note"`, fmt.Sprintf(`kind "disk" {
  shared "dev" {
    root     = "disks"
    file     = "terraform.tfvars"
    variable = "disks"
    output   = "disks"
    applier  = "External"
    external {
      account = %q
      %s
    }
  }
}
kind "note"`, s.site.Login(forgetest.Colleague), external))
	clone.Push()
	s.open().signIn(reviewer2).post("/tokens", url.Values{"name": {"x"}, "team": {"root:dev:disks"}, "days": {"7"}}).expect(403)
	t.Cleanup(func() { equal(t, "what Sutler's own engine ran", s.read("plans")+s.read("applies"), "") })
	return outside{s, dir, s.signIn(admin).makeToken("applier", "root:dev:disks")}
}

func (s outside) ask(name string) api.Request {
	s.t.Helper()
	return s.until(s.submit(alpha, s.wish("create", "dev/alpha/disk/"+name, `{}`)), "merge request #")
}

// until waits for the request to say those words.
func (s outside) until(r api.Request, words string) api.Request {
	s.t.Helper()
	eventually(s.t, r.Name+" says "+words, func() bool {
		r = s.get(r)
		return strings.Contains(r.WaitingFor, words) || r.Plan != nil && words == "merge request #"
	})
	return r
}

func (s outside) made() []string {
	return strings.Fields((&server{scratch: s.dir}).read("effects"))
}

// pipeline runs a script in the root at that commit, or branch, and returns its exit code and all that it printed.
func (s outside) pipeline(ref, script string) (int, string) {
	s.t.Helper()
	clone := s.site.Clone(s.t)
	clone.Git("checkout", "--quiet", ref)
	env := []string{"SUTLER_URL=" + s.URL, "SUTLER_TOKEN=" + s.token, "SUTLER_COMMIT=" + clone.Git("rev-parse", "HEAD"), "E=" + engine, "PATH=" + filepath.Dir(sutler) + ":/usr/bin:/bin"}
	out, err := run(s.t, filepath.Join(clone.Dir, "disks"), env, "sh", "-ec", "exec 2>&1\n"+script)
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return exit.ExitCode(), out
	}
	must(s.t, err)
	return 0, out
}

const (
	planning = `"$E" init >/dev/null; "$E" plan -out=plan >/dev/null; "$E" show -json plan > plan.json; `
	applying = planning + `sutler gate plan.json; "$E" apply plan; "$E" show -json | sutler report outputs -; sutler report result Applied`
)

func branchOf(r api.Request) string { return "sutler/" + r.ID + "/1" }

// applier is a script, or Atlantis.
type applier interface {
	// plan returns once a plan of the request's newest commit has been reported.
	plan(r api.Request)
	// apply returns what it has printed.
	apply(r api.Request) string
}

type scripted struct {
	outside
	mergeFirst bool
}

func (s scripted) plan(r api.Request) { s.planAt(branchOf(r)) }

func (s scripted) planAt(ref string) {
	s.t.Helper()
	if code, out := s.pipeline(ref, planning+"sutler report plan plan.json"); code != 0 {
		s.t.Fatal(out)
	}
}

func (s scripted) apply(r api.Request) string {
	ref := branchOf(r)
	if s.mergeFirst && s.mr(r).State == "merged" {
		ref = "main"
	}
	_, out := s.pipeline(ref, applying)
	return out
}

func TestForgeWithAnApplierThatAppliesAndThenMerges(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := newOutside(t, start, "gate = true")
		s.applyThenMerge(scripted{outside: s})
	})
}

func (s outside) applyThenMerge(by applier) {
	t := s.t
	one, two := s.ask("one"), s.ask("two")
	by.plan(one)
	by.plan(two)
	one, two = s.until(one, "1 approval"), s.until(two, "1 approval")
	equal(t, "the plan", *one.Plan, api.Plan{Add: 1})
	contains(t, s.signIn(alpha).text("/requests/"+one.ID), `terraform_data.disk["one"]`, "lets only the approved plan through")
	contains(t, by.apply(one), "may not be applied now", "1 approval")

	s.approve(reviewer2, one).expect(200)
	s.until(one, "Waiting for the applier to apply")
	s.refuseAChangedPlan(by, one)

	// S5: it is applied, and the forge will not merge.
	s.site.Protect(forgetest.Rules{Checks: forgetest.Gated.Checks, Reviews: 1})
	s.approve(reviewer2, one).expect(200)
	s.until(one, "Waiting for the applier to apply")
	s.approve(reviewer2, two).expect(200)
	contains(t, by.apply(one), "Apply complete")
	head := s.mr(one).Head
	equal(t, "the phase", s.until(one, "applied, but not merged").Phase, "applying")
	contains(t, s.signIn(alpha).text("/notifications"), "Applied, not merged")
	s.call(alpha, "GET", "/resources/dev/alpha/disk/one/outputs", nil).expect(404)
	s.amend(alpha, one, `{"size": 2}`).expect(409)
	absent(t, by.apply(two), "Apply complete") // Atlantis refuses by its own lock, before it asks the gate.
	equal(t, "what has been made meanwhile", s.made(), []string{"one"})
	code, out := s.pipeline("main", planning+"sutler gate plan.json")
	equal(t, "the gate on main meanwhile: "+out, code, 5)
	s.site.Protect(forgetest.Gated)
	equal(t, "how it was applied", s.until(one, "ready to use").Applier, "enforced")
	equal(t, "the head that was merged", s.mr(one).Head, head)
	equal(t, "an output", s.output("dev/alpha/disk/one", "uri"), "disk://one")

	// The second is written again on top of the first, and its approval holds.
	s.until(two, "Waiting for the applier to apply")
	by.plan(two)
	contains(t, by.apply(two), "1 added, 0 changed, 0 destroyed")
	s.until(two, "ready to use")
	equal(t, "what was made", s.made(), []string{"one", "two"})
	absent(t, s.onDisk()+s.read("server.log"), "applier-only-77aa")
}

// refuseAChangedPlan has the gate meet a plan that nobody has reported. It leaves the request in review, with its first plan.
func (s outside) refuseAChangedPlan(by applier, one api.Request) {
	code, out := s.pipeline(branchOf(one), `export TF_VAR_key=another; `+applying)
	equal(s.t, "the gate's exit code", code, 5)
	contains(s.t, out, "not the approved plan")
	changed := s.until(one, "1 approval")
	equal(s.t, "a new seal, and nothing made", []bool{changed.Seal != one.Seal, len(s.made()) == 0}, []bool{true, true})
	contains(s.t, s.signIn(admin).text("/audit?action=request.gate"), "not the approved plan")
	by.plan(one)
	eventually(s.t, "the first plan is back", func() bool { return s.get(one).Seal == one.Seal })
}

func TestForgeWithAnApplierThatMergesAndThenApplies(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := newOutside(t, start, "gate = true\norder = \"Merge then apply\"")
		by, r := scripted{s, true}, s.ask("one")
		s.amend(alpha, r, `{"size": 500}`).expect(200)
		eventually(t, "the amendment is pushed", func() bool { return s.get(r).Revision == 2 && strings.Contains(s.get(r).WaitingFor, "merge request #") })
		by.plan(r)
		s.until(r, "Too large")
		absent(t, by.apply(r), "Too large", "Apply complete")
		s.amend(alpha, r, `{"size": 5}`).expect(200)
		s.until(r, "merge request #")
		by.plan(r)
		s.approve(reviewer2, s.until(r, "1 approval")).expect(200)
		s.until(r, "Waiting for the applier to apply main")

		code, out := s.pipeline("main", "touch '"+s.dir+"/drift'; "+applying)
		equal(t, "the gate on a changed plan: "+out, code, 5)
		s.approve(reviewer2, s.until(r, "1 approval")).expect(200)
		contains(t, by.apply(r), "Apply complete")
		s.until(r, "ready to use")
		equal(t, "an output", s.output("dev/alpha/disk/one", "uri"), "disk://one")
		contains(t, by.apply(r), "has begun already")
		equal(t, "what was made", s.made(), []string{"one"})
		s.call(alpha, "POST", "/requests", api.Submission{Action: "forget", Environment: "dev", Team: "alpha", Kind: "disk", Name: "one", Confirm: "one", Reason: "Keep"}).expect(422, "outside Sutler")
		s.call(alpha, "POST", "/resources/dev/alpha/disk/one/refresh", nil)
		team := s.signIn(alpha)
		eventually(t, "the check is over", func() bool { return !strings.Contains(team.text("/resources/dev/alpha/disk/one"), "Checking") })

		clone := s.site.Clone(t)
		clone.Write("disks/more.tf", "# By hand.\n")
		clone.Push()
		code, out = s.pipeline("main", planning+"sutler report plan plan.json; sutler report result failure; sutler gate plan.json")
		equal(t, "the gate on a commit by hand: "+out, code, 4)
		equal(t, "reports that recorded nothing", strings.Count(out, "Nothing was recorded"), 2)
		pushedTo := s.ask("two")
		clone = s.checkout(pushedTo)
		clone.Write("README.md", "And this.\n")
		clone.Push()
		code, out = s.pipeline(branchOf(pushedTo), planning+"sutler gate plan.json")
		equal(t, "the gate on a person's commit on a request's branch: "+out, code, 5)
		s.Tokens["applier"] = s.token
		equal(t, "requests that its token sees", s.call("applier", "GET", "/requests", nil).body, "[]\n")
	})
}
