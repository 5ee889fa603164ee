package stories

import (
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestTheFinalPlanMeetsThePoliciesOfThatMomentAndABrokenOneHolds(t *testing.T) {
	t.Parallel()
	s, repo := StartPoliced(t)
	r := s.InReview(Note, `{}`)
	push := func(rule string) {
		repo.Write("policies/more.rego", "package main\n"+rule)
		repo.Push()
	}
	push(`warn contains "New." if true`)
	s.Approve(Reviewer2, r).Expect(200)
	Eventually(t, "it is back in review", func() bool { r = s.Get(r); return len(r.Policy.Warnings) > 0 })
	Equal(t, "with a warning that nobody had seen", []string{r.Phase, strings.Join(r.ApprovedBy, "")}, []string{"in_review", ""})
	push(`deny contains "Not today." if true`)
	Contains(t, s.Land(r, "held").WaitingFor, "Not today.")

	for rule, want := range map[string]string{
		`deny[msg] { msg := "old" }`: "policies/more.rego:2", `deny contains "x" if http.send({"method": "get", "url": "` + s.URL + `"})`: "http.send",
		"deny contains \"x\" if { some a in numbers.range(1, 30000); some b in numbers.range(1, 30000); a + b < 0 }": "2s",
	} {
		push(rule)
		s.Decide(Alpha, "retry", r, nil).Expect(200)
		r = s.Await(r, "held")
		Contains(t, r.WaitingFor, "could not be checked", want)
		s.Decide(Reviewer2, "waive", r, api.Waiver{Seal: r.Seal, Reason: "x"}).Expect(409, "cannot be waived")
	}
	Equal(t, "what was applied", s.Effects(), []string{})
	repo.Replace("sutler.hcl", "policy {", "policy {\nenabled = false")
	repo.Push()
	s.Decide(Alpha, "retry", r, nil).Expect(200)
	s.Land(s.Await(r, "in_review"), "done")
}

func TestAReplacementInProdNeedsATicketWhichAnAmendmentCanGive(t *testing.T) {
	t.Parallel()
	s, resource := StartSandbox(t), "prod/alpha/dns/api"
	s.LandInProd(s.InReview(resource, `{"records": ["192.0.2.1"]}`), "done")
	r := s.Await(s.Submit(Alpha, s.Submission("update", resource, `{"type": "TXT"}`)), "held")
	Contains(t, r.WaitingFor, "ticket")
	r = s.SignIn(Alpha).Send("/requests/"+r.ID+"/amend", "ticket", " OPS-1 ")
	s.Amend(Alpha, r, `{"ttl": 60}`).Expect(200)
	r = s.Await(r, "in_review")
	Equal(t, "the ticket", r.Ticket, "OPS-1")
	Contains(t, s.SignIn(Reviewer2).Text("/requests/"+r.ID), "This plan loses data It destroys or replaces 1 object: sandbox_record.this. The name stops")
}
