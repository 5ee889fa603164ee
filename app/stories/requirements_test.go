package stories

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/infra/notify"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

const leadFirst = `require "lead" {
  team_leads = true
  first      = true
}`

// withRequirements is the company's sutler.hcl, with leads in team alpha and with those blocks in dev.
func withRequirements(blocks string) scaffold.Files {
	text := strings.NewReplacer(
		`team "alpha" { groups = ["ml-alpha"] }`, AlphaWithLeads,
		`environment "dev" {}`, "environment \"dev\" {\n"+blocks+"\n}",
	).Replace(string(Company["sutler.hcl"]))
	return scaffold.Files{"sutler.hcl": []byte(text)}
}

func askLeadFirst(repo testrepo.Checkout, more string) {
	repo.Replace("sutler.hcl", `team "alpha" { groups = ["ml-alpha"] }`, AlphaWithLeads)
	repo.Replace("sutler.hcl", `environment "dev" {}`, "environment \"dev\" {\n"+leadFirst+"\n"+more+"\n}")
	repo.Push()
}

// standing writes each requirement as "name given/needed", with a star where it is those people's turn.
func standing(requirements []api.Requirement) string {
	var parts []string
	for _, q := range requirements {
		part := fmt.Sprintf("%s %d/%d", q.Name, q.Given, q.Needed)
		if q.Due {
			part += "*"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

// headlines lists what someone has been notified of, oldest first.
func headlines(s *Server, who string) []string {
	list := []string{}
	for _, n := range slices.Backward(Decode[[]api.Notification](s.Call(who, "GET", "/notifications", nil).Expect(200))) {
		list = append(list, n.Headline)
	}
	return list
}

func TestTheLeadIsAskedFirstAndThePlatformReviewersAfterThem(t *testing.T) {
	t.Parallel()
	tier.Long(t)
	hook := NewReceiver(t, 200)
	s := NewNotes(t, withRequirements(leadFirst)).BehindFakeSSO().AddWebhook("hook", hook).Start().MakeTokens().SignInApprovers(AlphaLead)
	const ready, reminder = "Ready for review", "Reminder: ready for review"
	Contains(t, s.SignIn(Alpha).Text("/new/note"), "dev 2 approvals", "1 approval from the leads of team alpha. They are asked first.")
	Contains(t, s.SignIn(AlphaLead).Text("/new/note"), "You are one of them")

	r := s.InReview(Note, `{}`)
	Equal(t, "at first", standing(r.Requirements), "lead 0/1*, approvals 0/1")
	Equal(t, "the lead's notices", headlines(s, AlphaLead), []string{ready})
	Equal(t, "the reviewer's notices", headlines(s, Reviewer2), []string{})
	Contains(t, s.SignIn(AlphaLead).Text("/inbox"), "Your turn 1")
	Contains(t, s.SignIn(Reviewer2).Text("/inbox"), "Your turn 0", "With others 1")
	Contains(t, s.AwaitMergeRequest(r, "waits for the leads of team alpha"), "From the platform reviewers: 0 of 1, not asked yet")
	s.Approve(Reviewer2, r).Expect(409, "not your turn")
	s.Approve(Beta, r).Expect(404)
	var payload notify.Payload
	Must(t, json.Unmarshal(hook.Await(t, 1)[0].Body, &payload))
	Equal(t, "in the webhook", fmt.Sprint(payload.Data.Requirements), "[{lead 1 0 true} {approvals 1 0 false}]")

	s.Skip(25 * time.Hour)
	Eventually(t, "the lead is reminded", func() bool { return slices.Contains(headlines(s, AlphaLead), reminder) })
	Equal(t, "the reviewer's notices after a day", headlines(s, Reviewer2), []string{})

	s.Approve(AlphaLead, r).Expect(200)
	Equal(t, "after the lead", standing(s.Get(r).Requirements), "lead 1/1, approvals 0/1*")
	Equal(t, "the reviewer's notices after the lead", headlines(s, Reviewer2), []string{ready})
	Contains(t, s.SignIn(Reviewer2).Text("/notifications"), "It has the approval of the leads of team alpha.")
	shown, err := s.CLI(Reviewer2, "show", r.ID)
	Must(t, err)
	Contains(t, shown, "1 of 1 from the leads of team alpha. Approved by alpha-lead.", "0 of 1 from the platform reviewers. It is their turn.")

	s.Skip(25 * time.Hour)
	Eventually(t, "the reviewer is reminded", func() bool { return slices.Contains(headlines(s, Reviewer2), reminder) })
	Equal(t, "the lead's notices in the end", headlines(s, AlphaLead), []string{ready, reminder})
	s.Land(r, "done")
	Contains(t, s.SignIn(Alpha).Text("/resources/"+Note+"/history"), "alpha-lead (for the leads of team alpha)")
	Contains(t, s.SignIn(Alpha).Text("/resources/"+Note), "The request will need 1 approval from the leads of team alpha and")
}

func TestAnEditThatCrossesALimitAsksTheNamedApproverWhoSeesNothingElse(t *testing.T) {
	t.Parallel()
	tier.Long(t)
	s := StartNotes(t, withRequirements(`require "network" {
  groups = ["network"]
  when   = var.gpus > 8
}`))
	preview := func(values string) string {
		reply := s.Call(Alpha, "POST", "/requests/preview", s.Submission("create", Note, values)).Expect(200)
		return standing(Decode[api.Preview](reply).Requirements)
	}
	Equal(t, "a preview below the limit", preview(`{"gpus": 8}`), "approvals 0/1*")
	Equal(t, "a preview above it", preview(`{"gpus": 9}`), "network 0/1*, approvals 0/1*")
	dryRun, err := s.CLI(Alpha, "request", Note, "gpus=9", "--dry-run")
	Must(t, err)
	Contains(t, dryRun, "2 approvals.", "1 approval from the network approvers. Who: network.")

	r, approver := s.InReview(Note, `{"gpus": 2}`), s.SignIn(NetworkApprover)
	approver.Page("/requests/" + r.ID).Expect(404)
	s.Amend(Alpha, r, `{"gpus": 16}`).Expect(200)
	s.Await(r, "in_review")
	Contains(t, approver.Text("/inbox"), "Your turn 1")

	s.Amend(Alpha, r, `{"gpus": 2}`).Expect(200)
	s.Approve(NetworkApprover, s.Await(r, "in_review")).Expect(403)
	Contains(t, approver.Text("/inbox"), "Your turn 0", "With others 0")

	s.Amend(Alpha, r, `{"gpus": 16}`).Expect(200)
	r = s.Await(r, "in_review")
	s.Approve(Reviewer2, r).Expect(200)
	Equal(t, "after the reviewer", standing(s.Await(r, "in_review").Requirements), "network 0/1*, approvals 1/1")
	s.Approve(NetworkApprover, r).Expect(200)
	s.Await(r, "done")

	for _, page := range []string{"/", "/inbox", "/requests", "/requests/" + r.ID, "/notifications"} {
		for _, link := range approver.Page(page).Expect(200).All(`<a [^>]*href="(/[^"#]*)`) {
			if status := approver.Page(strings.ReplaceAll(link, "&amp;", "&")).Status; status >= 400 {
				t.Errorf("%s leads the approver to %s, which answers %d", page, link, status)
			}
		}
	}
	Absent(t, approver.Text("/requests/"+r.ID), "What your code needs", "no longer manages")
	s.Call(NetworkApprover, "GET", "/resources/"+Note, nil).Expect(404)
}

func TestARuleReplacesOnlyTheReviewersUnlessItNamesMore(t *testing.T) {
	t.Parallel()
	tier.Long(t)
	s := StartNotes(t, withRequirements(leadFirst+`
auto_approve "small" {
  kind = "note"
  bound "gpus" { max = 2 }
}`))
	r := s.InReview(Note, `{"gpus": 2}`)
	Equal(t, "with the rule", standing(r.Requirements), "lead 0/1*, approvals 1/1")
	Equal(t, "the rule", r.Requirements[1].Rule, "small")
	Equal(t, "the reviewer's notices", headlines(s, Reviewer2), []string{})
	s.Approve(Reviewer2, r).Expect(409, "does not need your approval")

	withoutLeads := s.Await(s.Submit(Beta, s.Submission("create", "dev/beta/note/other", `{"gpus": 2}`)), "in_review")
	Contains(t, s.SignIn(Beta).Text("/requests/"+withoutLeads.ID), "nobody is named as one of the leads of team beta")

	s.Approve(AlphaLead, r).Expect(200)
	s.Await(r, "done")

	repo := s.Clone()
	repo.Replace("sutler.hcl", `auto_approve "small" {`, "auto_approve \"small\" {\nreplaces = [\"approvals\", \"lead\"]")
	repo.Push()
	r = s.Await(s.Submit(Alpha, s.Submission("create", "dev/alpha/note/two", `{"gpus": 2}`)), "done")
	Equal(t, "with a rule that names both", standing(r.Requirements), "lead 1/1, approvals 1/1")
}

// demote takes the lead's role away at the identity provider, and lets the groups that Sutler has for them grow old.
func demote(s *Server) {
	s.SSO.Set(AlphaLead, InGroups("ml-alpha"))
	s.Skip(11 * time.Minute)
}

// reinstate gives the role back, and has Sutler learn of that.
func reinstate(s *Server) {
	s.SSO.Set(AlphaLead, InGroups("ml-alpha-leads"))
	s.SignIn(AlphaLead)
}

func TestAnApprovalStopsCountingIfItsGiverLosesTheRoleBeforeTheApply(t *testing.T) {
	t.Parallel()
	tier.Long(t)
	s := NewNotes(t, withRequirements(leadFirst)).BehindFakeSSO().Start().MakeTokens().SignInApprovers(AlphaLead)
	r := s.InReview(Note, `{}`)
	s.Approve(AlphaLead, r).Expect(200)
	demote(s)
	s.Approve(Reviewer2, r).Expect(200)
	Equal(t, "after the last approval", standing(s.Await(r, "in_review").Requirements), "lead 0/1*, approvals 1/1")
	Equal(t, "effects", s.Effects(), []string{})
	Equal(t, "whether it is merged", s.OnMain(NoteFile), false)
	Contains(t, s.SignIn(Alpha).Text("/requests/"+r.ID), "no longer has the role", "given by alpha-lead")

	reinstate(s)
	s.Approve(AlphaLead, r).Expect(200)
	s.Await(r, "done")
}

func TestForgeGateRefusesOnceAnApproverHasLostTheRole(t *testing.T) {
	tier.Long(t)
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		s := NewExternal(t, start, "gate = true")
		askLeadFirst(s.Site.Clone(t), "")
		s.SSO.Set(AlphaLead, InGroups("ml-alpha-leads"))
		Eventually(t, "the lead has the role", func() bool { return strings.Contains(s.SignIn(AlphaLead).Text("/profile"), "Lead of team alpha") })
		s.SignInApprovers(AlphaLead)
		by, r := ScriptedApplier{External: s}, s.Ask("one")
		by.Plan(r)
		r = s.Until(r, "from the leads")
		s.Approve(AlphaLead, r).Expect(200)
		s.Approve(Reviewer2, r).Expect(200)
		s.Until(r, "pipeline to apply")

		demote(s.Server)
		Absent(t, by.Apply(r), "Apply complete")
		Equal(t, "after the gate", standing(s.Get(r).Requirements), "lead 0/1*, approvals 1/1")
		Equal(t, "what was made", len(s.Made()), 0)

		reinstate(s.Server)
		s.Approve(AlphaLead, r).Expect(200)
		s.Until(r, "pipeline to apply")
		Contains(t, by.Apply(r), "Apply complete")
		s.Until(r, "ready to use")
	})
}

func TestForgeReviewOfALeadCountsAndTheCommentShowsEachRequirement(t *testing.T) {
	tier.Long(t)
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		s := NewOnForge(t, start, nil)
		repo := s.Site.Clone(t)
		repo.Replace("sutler.hcl", `kind "note"`, fmt.Sprintf("forge_accounts = { %q = \"alpha-lead@example.com\", %q = \"reviewer-2@example.com\" }\n"+
			`kind "note"`, s.Site.Login(forgetest.Colleague), s.Site.Login(forgetest.Maintainer)))
		askLeadFirst(repo, "forge_reviews = true")
		s.Open().SignInApprovers(AlphaLead)

		r := s.InReview(Note, `{}`)
		view := s.AwaitComment(r, "It is the turn of the leads of team alpha.")
		Contains(t, view.Comments[0], "`lead`, from the leads of team alpha: 0 of 1", "`approvals`, from the platform reviewers: 0 of 1, not asked yet")
		Equal(t, "the status", view.Checks[forge.ApprovalCheck], forge.Pending)
		reviewOnForge(s, forgetest.Maintainer, r) // It counts only once the lead has approved.
		reviewOnForge(s, forgetest.Colleague, r)
		r = s.AwaitNotice(r, "done")
		Equal(t, "the approvers", r.ApprovedBy, []string{AlphaLead, Reviewer2})
	})
}
