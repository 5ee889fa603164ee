package e2e

import (
	"testing"

	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
)

const checkedModule = `
check "small" {
  assert {
    condition     = var.gpus < 2
    error_message = "<b>Oversized</b> for this tier."
  }
}
output "url" { value = var.gpus > 100 ? "https://a.example.test" : null }
output "key" {
  value     = "never-shown"
  sensitive = true
}
`

func TestAFailedCheckAndMissingOutputsAreToldOnEveryPage(t *testing.T) {
	t.Parallel()
	s := startNotes(t, scaffold.Files{
		"modules/note/checked.tf":    []byte(checkedModule),
		"modules/note/USAGE.md.tmpl": []byte("{{ with .Outputs.url }}Open {{ . }}{{ else }}No address.{{ end }} Use {{ .Outputs.key }}."),
	})
	r := s.inReview(note, `{"gpus": 2}`)
	for _, who := range []string{alpha, reviewer1} {
		page := s.signIn(who).page("/requests/" + r.ID).body
		contains(t, page, "&lt;b&gt;Oversized&lt;/b&gt; for this tier.", "1 failed check")
		absent(t, page, "own rules")
	}
	shown, err := s.cli(alpha, "show", r.ID)
	must(t, err)
	contains(t, shown, "Failed check", "for this tier.")

	s.land(r, "done")
	team := s.signIn(alpha)
	pages := []string{"/resources/" + note, "/teams/alpha"}
	for _, path := range pages {
		contains(t, team.page(path).body, "No address. Use &lt;not available&gt;.", "does not publish")
	}

	repo := s.clone()
	repo.Write("modules/note/USAGE.md.tmpl", "{{ range 1000000000 }}Again. {{ end }}")
	repo.Push()
	for _, path := range pages {
		contains(t, team.page(path).body, "their template fails")
	}
	contains(t, s.signIn(reviewer1).page(pages[0]).body, "past a limit")
}

func TestOnlyReviewersReadTheMessageOfASharedRootsCheck(t *testing.T) {
	t.Parallel()
	s := startStores(t, "stacks/storage/checked.tf", `
check "few" {
  assert {
    condition     = length(var.stores) < 1
    error_message = "Too many for ${var.project}: `+private+`."
  }
}`)
	r := s.inReview("dev/alpha/store/mine", `{}`)
	own := s.everythingAbout(alpha, r)
	contains(t, own, "1 failed check", "only the platform reviewers can read the message")
	absent(t, own, private)
	contains(t, s.everythingAbout(reviewer2, r), "Too many for", private)
}

func TestForgeMergesNothingBackThatAForcePushHasDropped(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := newSited(t, start, nil)
		repo := s.site.Clone(t)
		repo.Write("leaked.txt", "A password")
		repo.Push()
		s.open()
		r := s.inReview(note, `{}`)
		s.site.Unprotect()
		repo.Git("push", "--force", "origin", "HEAD~:main")
		s.site.Protect(forgetest.Gated)
		s.land(r, "done")
		repo.Git("fetch", "origin")
		equal(t, "commits that have the file", repo.Git("log", "--oneline", "origin/main", "--", "leaked.txt"), "")
	})
}
