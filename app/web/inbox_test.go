package web_test

import (
	"html"
	"net/url"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func TestSeveralLowRiskRequestsAreApprovedAtOnceEachForItsOwnPlan(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, scaffold.Files{"modules/note/disk.tf": []byte(`resource "terraform_data" "disk" { triggers_replace = var.gpus }`)})
	s.Land(s.InReview("dev/alpha/note/replaced", `{}`), "done")
	losing := s.Await(s.Submit(Alpha, s.Submission("update", "dev/alpha/note/replaced", `{"gpus": 1}`)), "in_review")
	added, amended := s.InReview("dev/alpha/note/added", `{}`), s.InReview("dev/alpha/note/amended", `{}`)
	inProd := s.InReview("prod/alpha/note/half-approved", `{}`)
	b := s.SignIn(Reviewer2)
	pick := func(r api.Request) string { return r.ID + " " + r.Seal }
	const offered = `name="pick" value="([^"]*)"`

	Contains(t, b.Text("/inbox"), "Approve several")
	Equal(t, "in dev", b.Page("/inbox/approve?environment=dev").All(offered), []string{pick(added), pick(amended)})
	Contains(t, b.Text("/inbox/approve"), "Text hello", `input.text "hello"`, "1 other request")
	s.SignIn(Alpha).Post("/inbox/approve", url.Values{"pick": {pick(added)}}).Expect(403)
	b.Post("/inbox/approve", nil).Expect(422, "Select the requests")

	s.Amend(Alpha, amended, `{"gpus": 1}`).Expect(200)
	s.Await(amended, "in_review")
	mixedUp := inProd.ID + " " + added.Seal
	reply := b.Post("/inbox/approve", url.Values{"pick": {pick(losing), pick(amended), mixedUp, inProd.ID, pick(added)}, "confirm": {"replaced"}})
	reply.Expect(409, "Not approved: 4 requests", "loses data", "You approved 1 request")
	for _, r := range []api.Request{losing, amended, inProd} {
		Equal(t, "approvals of "+r.Title, s.Get(r).ApprovedBy, []string{})
	}
	s.Await(added, "done")

	for range 2 {
		next := b.Post("/inbox/approve?environment=prod", url.Values{"pick": {pick(inProd)}}).Expect(303).Header.Get("Location")
		Contains(t, next, "environment=prod")
		Contains(t, b.Text(next), "You approved 1 request")
	}
	Equal(t, "approvals in prod", s.Get(inProd).ApprovedBy, []string{Reviewer2})
	Absent(t, b.Text("/inbox/approve?approved="+losing.ID), "You approved")
}

func TestNextKeepsToTheFilteredInboxAndPassesOverNothing(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartNotes(t, nil)
	s.InReview(Note, `{}`)
	var inProd []api.Request
	for _, name := range []string{"two", "three", "four"} {
		inProd = append(inProd, s.InReview("prod/alpha/note/"+name, `{}`))
	}
	s.Approve(Reviewer1, inProd[0]).Expect(200)
	b := s.SignIn(Reviewer2)
	link := func(path, pattern string) string { return html.UnescapeString(b.Page(path).Expect(200).Find(pattern)) }
	next := func(path string) string {
		return b.Page(link(path, `id="next"[^>]*href="([^"]*)"`)).Expect(303).Header.Get("Location")
	}
	approve := func(path string, r api.Request) string {
		Contains(t, path, r.ID)
		return b.Post(link(path, `action="([^"]*/approve[^"]*)"`), url.Values{"seal": {r.Seal}}).Expect(303).Header.Get("Location")
	}

	// The first stays in the inbox, since it then waits for Apply. The second is skipped, and the third leaves it.
	first := link("/inbox?environment=prod", `class="title" href="([^"]*)"`)
	second := next(approve(first, inProd[0]))
	Contains(t, second, inProd[1].ID)
	afterThird := approve(next(second), inProd[2])
	Equal(t, "the way back", link(afterThird, `id="to-inbox"[^>]*href="([^"]*)"`), "/inbox?environment=prod")
	last := next(afterThird)
	Contains(t, last, inProd[0].ID)
	Equal(t, "after the last", next(last), "/inbox?environment=prod")
}

func TestAnOverdrawnPoolStandsBesideApproveAndRulesOutApprovingInAList(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	r, b := s.InReview(Note, `{"gpus": 2}`), s.SignIn(Reviewer2)
	Contains(t, b.Page("/inbox/approve").Body, r.Seal)

	s.ConfigureDev("capacity \"gpus\" {\nkind = \"note\"\nfield = \"gpus\"\ntotal = 1\n}")
	Contains(t, b.Page("/requests/"+r.ID).Find(`id="checks"(.*?)id="approve"`), "Over capacity", "1 over the total of 1")
	Contains(t, b.Text("/inbox"), "Over capacity")
	Absent(t, b.Page("/inbox/approve").Body, r.Seal)
	b.Post("/inbox/approve", url.Values{"pick": {r.ID + " " + r.Seal}}).Expect(409, "more capacity than is free")
}
