package apptest

import (
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge"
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

// The statuses that an applier sets, and the settings that name them.
const (
	PlanStatus  = "atlantis/plan: disks/default"
	ApplyStatus = "atlantis/apply: disks/default"
	ByStatuses  = "plan_status = \"" + PlanStatus + "\"\napply_status = \"" + ApplyStatus + "\"\n"
)

// External is a portal with the kind "disk", whose root something else applies.
type External struct {
	OnForge
	Dir, Token string
}

// NewExternal is NewMixed for a test in which Sutler's own engine must never run.
func NewExternal(t *testing.T, start forgetest.Start, external string) External {
	t.Helper()
	s := NewMixed(t, start, external)
	t.Cleanup(func() { Equal(t, "what Sutler's own engine ran", s.Engine.Count("plan")+s.Engine.Count("apply"), 0) })
	return s
}

const sizePolicy = `package main

deny contains "Too large" if input.resource_changes[_].change.after.input[0] > 100
`

// NewMixed starts a portal that applies notes itself, and leaves disks to an applier. external is the body of that block.
func NewMixed(t *testing.T, start forgetest.Start, external string) External {
	t.Helper()
	dir := t.TempDir()
	s := NewOnForge(t, start, scaffold.Files{
		"disks/main.tf":          []byte(strings.ReplaceAll(outsideRoot, "DIR", dir)),
		"disks/terraform.tfvars": []byte("disks = {}\n"),
		"disks/.gitignore":       []byte(".terraform\nplan\n"),
		"policies/size.rego":     []byte(sizePolicy),
	})
	clone := s.Site.Clone(t)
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
kind "note"`, s.Site.Login(forgetest.Colleague), external))
	clone.Push()
	s.Open().SignIn(Reviewer2).Post("/tokens", url.Values{"name": {"x"}, "team": {"root:dev:disks"}, "days": {"7"}}).Expect(403)
	return External{s, dir, s.SignIn(Admin).MakeToken("applier", "root:dev:disks")}
}

// Ask submits a disk, and returns once its merge request is open.
func (s External) Ask(name string) api.Request {
	s.T.Helper()
	return s.Until(s.Submit(Alpha, s.Submission("create", "dev/alpha/disk/"+name, `{}`)), " request #")
}

// Until waits for the request to say those words.
func (s External) Until(r api.Request, words string) api.Request {
	s.T.Helper()
	Eventually(s.T, r.Name+" says "+words, func() bool {
		r = s.Get(r)
		return strings.Contains(r.WaitingFor, words) || r.Plan != nil && words == " request #"
	})
	return r
}

// SetStatus sets a status on the request's newest commit, as the applier.
func (s External) SetStatus(r api.Request, name string, state forge.CheckState) {
	s.Site.SetCheckAs(forgetest.Colleague, s.MR(r).Head, name, state)
}

// Made lists the disks that have been made, once for each time.
func (s External) Made() []string {
	return strings.Fields((&Server{Scratch: s.Dir}).Read("effects"))
}

// Pipeline runs a script in the root at that commit, or branch, and returns its exit code and all that it printed.
func (s External) Pipeline(ref, script string) (int, string) {
	s.T.Helper()
	clone := s.Site.Clone(s.T)
	clone.Git("checkout", "--quiet", ref)
	env := []string{
		"SUTLER_URL=" + s.URL, "SUTLER_TOKEN=" + s.Token, "SUTLER_COMMIT=" + clone.Git("rev-parse", "HEAD"),
		"E=" + EngineProgram(), "PATH=" + filepath.Dir(Program()) + ":/usr/bin:/bin",
	}
	out, err := Run(s.T, filepath.Join(clone.Dir, "disks"), env, "sh", "-ec", "exec 2>&1\n"+script)
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return exit.ExitCode(), out
	}
	Must(s.T, err)
	return 0, out
}

// The scripts of a pipeline. $E is the engine.
const (
	PlanScript  = `"$E" init >/dev/null; "$E" plan -out=plan >/dev/null; "$E" show -json plan > plan.json; `
	ApplyScript = PlanScript + `sutler gate plan.json; "$E" apply plan; ` +
		`"$E" show -json | sutler report outputs -; sutler report result Applied`
)

// BranchOf names the request's first branch.
func BranchOf(r api.Request) string { return "sutler/" + r.ID + "/1" }

// ScriptedApplier is an external applier that is a shell script around the real engine.
type ScriptedApplier struct {
	External
	MergeFirst bool
}

// Plan plans the request's branch, and reports the plan.
func (s ScriptedApplier) Plan(r api.Request) { s.PlanAt(BranchOf(r)) }

// PlanAt plans a commit or a branch, and reports the plan.
func (s ScriptedApplier) PlanAt(ref string) {
	s.T.Helper()
	if code, out := s.Pipeline(ref, PlanScript+"sutler report plan plan.json"); code != 0 {
		s.T.Fatal(out)
	}
}

// Apply asks the gate, applies and reports. It returns all that was printed.
func (s ScriptedApplier) Apply(r api.Request) string {
	ref := BranchOf(r)
	if s.MergeFirst && s.MR(r).State == "merged" {
		ref = "main"
	}
	_, out := s.Pipeline(ref, ApplyScript)
	return out
}
