package e2e

import (
	"testing"

	"github.com/sutler-portal/sutler/app/scaffold"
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
