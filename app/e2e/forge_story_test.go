package e2e

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
)

func TestForgeCarriesTheWholeStoryByPollingAlone(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := newSited(t, start, nil).open()
		s.wholeStory()
		s.deliver("{}", "").expect(404)
	})
}

func TestForgeCarriesTheWholeStoryByWebhooksAlone(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := newSited(t, start, nil).onlyWebhooks().open()
		s.site.AddHook(s.URL+"/webhook", hookSecret)
		s.wholeStory()
		report, err := s.command(s.scratch, "doctor")
		must(t, err)
		contains(t, report, "main requires sutler/approval", "The last delivery came at", "No faults")
	})
}

func (s sited) wholeStory() {
	t := s.t
	wish := s.wish("create", note, `{"text": "a-private-value"}`)
	wish.Reason = "For the launch\n/merge\natlantis apply\n@" + s.site.Login(forgetest.Colleague)
	r := s.await(s.submit(alpha, wish), "in_review")
	view := s.awaitComment(r, "In review")
	contains(t, view.Title, "note one", "alpha", "dev")
	contains(t, view.Body, alpha, "> ` For the launch `", "> ` /merge `", "> ` atlantis apply `", "> ` @"+forgetest.Colleague, r.URL)
	contains(t, view.Comments[0], "- create ` terraform_data.effect[0] `", "**Approvals:** 0 of 1", r.URL)
	equal(t, "statuses", view.Checks, map[string]forge.CheckState{forge.PlanCheck: forge.Passed, forge.ApprovalCheck: forge.Pending})
	equal(t, "merged by hand before the approval", s.site.MergeMR(1), false)

	s.land(r, "done")
	equal(t, "effects", s.effects(), []string{"one"})
	equal(t, "output", s.output(note, "text"), "a-private-value")
	view = s.awaitComment(r, "Done")
	equal(t, "state", view.State, forge.Merged)
	contains(t, view.Comments[0], "1 of 1", reviewer2)
	absent(t, view.Title+view.Body+view.Comments[0], "a-private-value", secretToken)
	equal(t, "statuses", view.Checks, map[string]forge.CheckState{forge.PlanCheck: forge.Passed, forge.ApprovalCheck: forge.Passed, forge.ApplyCheck: forge.Passed})
	repo := s.site.Clone(t)
	contains(t, repo.Git("show", "main:"+noteFile), "a-private-value")
	forgetest.Await(t, "the branch is deleted", func() bool { return repo.Git("ls-remote", "--heads", "origin", "sutler/*") == "" })

	closed := s.inReview("dev/alpha/note/two", `{}`)
	s.site.CloseMR(closed.MergeRequest.Number)
	contains(t, s.awaitNotice(closed, "cancelled").WaitingFor, "closed on the forge")

	repo.Replace("sutler.hcl", `kind "note"`, `kind "memo" { module = "modules/note" }`+"\n"+`kind "note"`)
	repo.Push()
	b := s.signIn(alpha)
	eventually(t, "the new kind is on offer", func() bool { return strings.Contains(b.text("/"), "Memo") })
	absent(t, s.onDisk()+s.read("server.log"), s.site.Settings.Token, hookSecret)
}

// GitHub has the lowest limit on a comment.
func TestAPlanOfTwoMegabytesGetsOneShortCommentWithItsDeletionFirst(t *testing.T) {
	t.Parallel()
	s := newSited(t, forgetest.StartGitHub, scaffold.Files{"modules/note/many.tf": []byte(`
resource "terraform_data" "many" {
  for_each = toset([for i in range(var.gpus * 2) : "${join("", [for _ in range(30) : "자료данные"])}-${i}"])
  input    = join("", [for _ in range(900) : "값значение"])
}
resource "terraform_data" "zz_last" { count = var.gpus == 0 ? 1 : 0 }`)}).open()
	s.awaitComment(s.land(s.inReview(note, `{}`), "done"), "Done")

	s.site.Line.Answer(forgetest.Commenting, 2, 500, "Internal Server Error")
	r := s.await(s.submit(alpha, s.wish("update", note, `{"gpus": 64}`)), "in_review")
	comment := s.awaitComment(r, "In review").Comments[0]
	_, changes, _ := strings.Cut(comment, "\n- ")
	if !s.site.Line.Mend() || !utf8.ValidString(comment) || len(comment) > 65_536 || !strings.HasPrefix(changes, "destroy ` terraform_data.zz_last[0] `") {
		t.Errorf("the comment has %d bytes:\n%.1000s", len(comment), comment)
	}
	contains(t, comment, "자료данные", "more, in [the full plan]("+r.URL+")")
	absent(t, comment, "значение")
}
