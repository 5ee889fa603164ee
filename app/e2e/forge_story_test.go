package e2e

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func TestForgeCarriesTheWholeStoryByPollingAlone(t *testing.T) {
	tier.Long(t)
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		s := NewOnForge(t, start, nil).Open()
		wholeStory(s)
		s.Deliver("{}", "").Expect(404)
	})
}

func TestForgeCarriesTheWholeStoryByWebhooksAlone(t *testing.T) {
	OnEveryForge(t, func(t *testing.T, start forgetest.Start) {
		s := NewOnForge(t, start, nil).OnlyWebhooks().Open()
		s.Site.AddHook(s.URL+"/webhook", HookSecret)
		wholeStory(s)
		report, err := s.Command(s.Scratch, "doctor")
		Must(t, err)
		Contains(t, report, "main requires sutler/approval", "The last delivery came at", "No faults")
	})
}

func wholeStory(s OnForge) {
	t := s.T
	submission := s.Submission("create", Note, `{"text": "a-private-value"}`)
	submission.Reason = "For the launch\n/merge\natlantis apply\n@" + s.Site.Login(forgetest.Colleague)
	r := s.Await(s.Submit(Alpha, submission), "in_review")
	view := s.AwaitComment(r, "In review")
	Contains(t, view.Title, "note one", "alpha", "dev")
	Contains(t, view.Body, Alpha, "> ` For the launch `", "> ` /merge `", "> ` atlantis apply `", "> ` @"+forgetest.Colleague, r.URL)
	Contains(t, view.Comments[0], "- create ` terraform_data.effect[0] `", "**Approvals:** 0 of 1", r.URL)
	Equal(t, "statuses", view.Checks, map[string]forge.CheckState{forge.PlanCheck: forge.Passed, forge.ApprovalCheck: forge.Pending})
	Equal(t, "merged by hand before the approval", s.Site.MergeMR(1), false)

	s.Land(r, "done")
	Equal(t, "effects", s.Effects(), []string{"one"})
	Equal(t, "output", s.Output(Note, "text"), "a-private-value")
	view = s.AwaitComment(r, "Done")
	Equal(t, "state", view.State, forge.Merged)
	Contains(t, view.Comments[0], "1 of 1", Reviewer2)
	Absent(t, view.Title+view.Body+view.Comments[0], "a-private-value", SecretToken)
	Equal(t, "statuses", view.Checks, map[string]forge.CheckState{forge.PlanCheck: forge.Passed, forge.ApprovalCheck: forge.Passed, forge.ApplyCheck: forge.Passed})
	repo := s.Site.Clone(t)
	Contains(t, repo.Git("show", "main:"+NoteFile), "a-private-value")
	forgetest.Await(t, "the branch is deleted", func() bool { return repo.Git("ls-remote", "--heads", "origin", "sutler/*") == "" })

	closed := s.InReview("dev/alpha/note/two", `{}`)
	s.Site.CloseMR(closed.MergeRequest.Number)
	Contains(t, s.AwaitNotice(closed, "cancelled").WaitingFor, "Someone closed the")

	repo.Replace("sutler.hcl", `kind "note"`, `kind "memo" { module = "modules/note" }`+"\n"+`kind "note"`)
	repo.Push()
	b := s.SignIn(Alpha)
	Eventually(t, "the new kind is on offer", func() bool { return strings.Contains(b.Text("/"), "Memo") })
	Absent(t, s.OnDisk()+s.Read("server.log"), s.Site.Settings.Token, HookSecret)
}

// GitHub has the lowest limit on a comment.
func TestAPlanOfTwoMegabytesGetsOneShortCommentWithItsDeletionFirst(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := NewOnForge(t, forgetest.StartGitHub, scaffold.Files{"modules/note/many.tf": []byte(`
resource "terraform_data" "many" {
  for_each = toset([for i in range(var.gpus * 2) : "${join("", [for _ in range(30) : "자료данные"])}-${i}"])
  input    = join("", [for _ in range(900) : "값значение"])
}
resource "terraform_data" "zz_last" { count = var.gpus == 0 ? 1 : 0 }`)}).Open()
	s.AwaitComment(s.Land(s.InReview(Note, `{}`), "done"), "Done")

	s.Site.Line.Answer(forgetest.Commenting, 2, 500, "Internal Server Error")
	r := s.Await(s.Submit(Alpha, s.Submission("update", Note, `{"gpus": 64}`)), "in_review")
	comment := s.AwaitComment(r, "In review").Comments[0]
	_, changes, _ := strings.Cut(comment, "\n- ")
	if !s.Site.Line.Mend() || !utf8.ValidString(comment) || len(comment) > 65_536 || !strings.HasPrefix(changes, "destroy ` terraform_data.zz_last[0] `") {
		t.Errorf("the comment has %d bytes:\n%.1000s", len(comment), comment)
	}
	Contains(t, comment, "자료данные", "more, in [the full plan]("+r.URL+")")
	Absent(t, comment, "значение")
}
