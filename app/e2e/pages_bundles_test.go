//go:build lab

package e2e

import (
	"testing"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/views/paths"
)

// furnishBundles gives a demo a bundle that is done, one that has failed and one in review, and returns the pages that show them.
func furnishBundles(t *testing.T) (*Server, []visit) {
	s := StartNotes(t, nil)
	repo := s.Clone()
	repo.Write("modules/fleet/main.tf", fleetModule)
	repo.Write("crew.md.tmpl", "The workers run `{{ .Parts.workers.Outputs.image }}`.\n\n```sh\necho {{ .Name }}\n```\n")
	repo.Replace("sutler.hcl", `kind "note"`, `kind "fleet" { module = "modules/fleet" }
bundle "crew" {
  label       = "Crew of workers"
  description = "Workers, and a standby with the same image."
  usage       = "crew.md.tmpl"
  part "workers" { kind = "fleet" }
  part "standby" {
    kind   = "fleet"
    values = { image = part.workers.outputs.image }
  }
}
kind "note"`)
	repo.Push()
	ask := func(name, values string) string {
		b := s.AwaitBundle(s.SubmitBundle(Alpha, s.BundleSubmission("dev/alpha/crew/"+name, values)), "in_review")
		if phase := name; phase == "done" || phase == "failed" {
			s.LandBundle(b, phase)
		}
		return "/bundles/" + b.ID
	}
	done, failed, open := ask("done", `{}`), ask("failed", `{"workers": {"image": "broken"}}`), ask("open", `{}`)
	return s, []visit{
		{"bundle-form", Alpha, paths.NewBundle("crew")}, {"bundle-done", Alpha, done}, {"bundle-promote", Alpha, done + "/promote"},
		{"bundle-failed", Alpha, failed}, {"bundles", Alpha, paths.Bundles}, {"home-bundles", Alpha, "/"},
		{"bundle-review", Reviewer2, open}, {"inbox-bundles", Reviewer2, "/inbox"},
	}
}
