package reconcile_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// pinnedRoot is a shared root that only the engine of version 1.99.0 may run. Its apply waits and fails as the note's does.
const pinnedRoot = `
variable "disks" { type = map(object({ size = optional(number, 1) })) }
resource "terraform_data" "disk" {
  for_each = var.disks
  provisioner "local-exec" {
    command = <<-EOT
      echo ${each.key} >> "$SCRATCH/effects"
      while [ -e "$SCRATCH/hold-apply" ]; do sleep 0.05; done
      echo "key: $CLOUD_KEY"
      [ ! -e "$SCRATCH/fail-apply" ]
    EOT
  }
}`

// askForDisk adds a kind with a shared root, and makes a request for one of it the rig's own.
func (g *rig) askForDisk(files map[string]string, settings string) {
	g.t.Helper()
	person := testrepo.Clone(g.t, g.bare.Dir)
	person.Write("disks/main.tf", pinnedRoot)
	person.Write("disks/terraform.tfvars", "disks = {}\n")
	for name, content := range files {
		person.Write(name, content)
	}
	person.Replace("sutler.hcl", `kind "note"`, `kind "disk" {
  shared "dev" {
    root     = "disks"
    file     = "terraform.tfvars"
    variable = "disks"
    `+settings+`
  }
}
kind "note"`)
	person.Push()
	g.id = must(g.portal.Requests.Submit(g.t.Context(), engineer, requests.Submission{
		Action: request.Create, Resource: request.ResourceID{Environment: "dev", Team: "alpha", Kind: "disk", Name: "one"},
		Answers: forms.Typed{}, Reason: "For a test",
	})).ID
}

// engineWith returns a program that is the real engine, after a look at the cases of a shell's `case "$1" in`.
func (g *rig) engineWith(cases string) string {
	g.t.Helper()
	path := filepath.Join(g.t.TempDir(), "engine")
	script := "#!/bin/sh\ncase \"$1\" in\n" + cases + "\nesac\nexec '" + must(runner.FindEngine(os.Getenv("SUTLER_ENGINE"))) + "' \"$@\"\n"
	// Another process writes it: a child that a parallel test forks would keep the file open, and so keep it from being run.
	testrepo.Checkout{T: g.t, Dir: filepath.Dir(path)}.Write("script", script)
	must(runner.Helper(g.t.Context(), filepath.Dir(path), []string{"install", "-m", "700", "script", "engine"}, nil))
	return path
}

// useRunner fills in what every test's runner has.
func (g *rig) useRunner(c runner.Config) {
	if c.Engine == "" {
		c.Engine = os.Getenv("SUTLER_ENGINE")
	}
	if c.Dir == "" {
		c.Dir = g.t.TempDir()
	}
	c.Mirrors, c.Supervisor = []string{g.t.TempDir()}, []string{must(os.Executable()), "supervise"}
	g.worker.Runner = must(runner.New(g.t.Context(), c))
}

func (g *rig) awaitFile(name string) {
	g.t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if _, err := os.Stat(filepath.Join(g.scratch.Dir, name)); err == nil {
			return
		}
	}
	g.t.Fatalf("the file %s was never made", name)
}

// stopInMidApply approves the request, and ends the worker while the engine waits. letGo lets the engine go on.
func (g *rig) stopInMidApply() (letGo func()) {
	g.t.Helper()
	g.settle(request.InReview)
	g.approve()
	g.scratch.Write("hold-apply", "")
	ctx, stop := context.WithCancel(g.t.Context())
	defer stop()
	stopped := make(chan error, 1)
	go func() { stopped <- g.worker.Advance(ctx, g.id, store.Applies) }()
	g.awaitFile("effects")
	stop()
	if err := <-stopped; err != nil {
		g.t.Fatal(err)
	}
	return func() {
		if err := os.Remove(filepath.Join(g.scratch.Dir, "hold-apply")); err != nil {
			g.t.Fatal(err)
		}
	}
}

// applyOutput is the log and the diagnostics of the request's apply.
func (g *rig) applyOutput() string {
	run := g.request().Current.Apply.Run
	var text []string
	for _, line := range must(g.worker.Store.Log(g.t.Context(), run, 0, true)) {
		text = append(text, line.Text)
	}
	for _, diagnostic := range must(g.worker.Store.Findings(g.t.Context(), run)).Diagnostics {
		text = append(text, diagnostic.Summary, diagnostic.Detail)
	}
	return strings.Join(text, "\n")
}

func TestAnApplyIsFollowedToItsEndWhateverARestartTookAway(t *testing.T) {
	const secret = "cloud-key-51d0"
	losses := map[string]func(g *rig, dir string){
		"the engine":      func(g *rig, dir string) { g.useRunner(runner.Config{Dir: dir}) },
		"the credentials": func(g *rig, _ string) { g.worker.Credentials = nil },
		"the environment": func(g *rig, _ string) { g.worker.Environments = []string{"prod"} },
		"the commit": func(g *rig, _ string) {
			must(g.worker.Store.Update(g.t.Context(), g.id, func(r *request.Request) error {
				r.Current.Apply.Commit = strings.Repeat("a", 40)
				return nil
			}))
		},
	}
	for loss, lose := range losses {
		for _, want := range []request.Result{request.Succeeded, request.Errored} {
			t.Run(loss+", "+string(want), func(t *testing.T) {
				g, dir := newRig(t), t.TempDir()
				g.worker.Credentials[0].Secrets = map[string]string{"CLOUD_KEY": secret}
				g.useRunner(runner.Config{Dir: dir, More: []string{g.engineWith(`version) echo OpenTofu v1.99.0; exit;;`)}})
				g.askForDisk(map[string]string{"disks/.opentofu-version": "1.99.0\n"}, "")
				letGo := g.stopInMidApply()
				lose(g, dir)
				if want == request.Errored {
					g.scratch.Write("fail-apply", "")
				}
				letGo()

				r := g.advance()
				if r.Current.Apply.Result != want {
					t.Fatalf("the apply is %s, and the request %s: %s", r.Current.Apply.Result, r.Phase(), r.Wording().WaitingFor())
				}
				if output := g.applyOutput(); strings.Contains(output, secret) {
					t.Errorf("the secret is shown:\n%s", output)
				}
			})
		}
	}
}
