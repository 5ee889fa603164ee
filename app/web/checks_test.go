package web_test

import (
	"testing"

	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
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
	s := StartNotes(t, scaffold.Files{
		"modules/note/checked.tf":    []byte(checkedModule),
		"modules/note/USAGE.md.tmpl": []byte("{{ with .Outputs.url }}Open {{ . }}{{ else }}No address.{{ end }} Use {{ .Outputs.key }}."),
	})
	r := s.InReview(Note, `{"gpus": 2}`)
	for _, who := range []string{Alpha, Reviewer1} {
		page := s.SignIn(who).Page("/requests/" + r.ID).Body
		Contains(t, page, "&lt;b&gt;Oversized&lt;/b&gt; for this tier.", "1 failed check")
		Absent(t, page, "own rules")
	}
	shown, err := s.CLI(Alpha, "show", r.ID)
	Must(t, err)
	Contains(t, shown, "Failed check", "for this tier.")

	s.Land(r, "done")
	team := s.SignIn(Alpha)
	pages := []string{"/resources/" + Note, "/teams/alpha"}
	for _, path := range pages {
		Contains(t, team.Page(path).Body, "No address. Use &lt;not available&gt;.", "does not publish")
	}

	repo := s.Clone()
	repo.Write("modules/note/USAGE.md.tmpl", "{{ range 1000000000 }}Again. {{ end }}")
	repo.Push()
	for _, path := range pages {
		Contains(t, team.Page(path).Body, "their template fails")
	}
	Contains(t, s.SignIn(Reviewer1).Page(pages[0]).Body, "past a limit")
}

func TestOnlyReviewersReadTheMessageOfASharedRootsCheck(t *testing.T) {
	t.Parallel()
	s := StartStores(t, "stacks/storage/checked.tf", `
check "few" {
  assert {
    condition     = length(var.stores) < 1
    error_message = "Too many for ${var.project}: `+Private+`."
  }
}`)
	r := s.InReview("dev/alpha/store/mine", `{}`)
	own := s.EverythingAbout(Alpha, r)
	Contains(t, own, "1 failed check", "only the platform reviewers can read the message")
	Absent(t, own, Private)
	Contains(t, s.EverythingAbout(Reviewer2, r), "Too many for", Private)
}
