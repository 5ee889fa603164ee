package stories

import (
	"net/url"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestEveryDecisionIsForWhatItsMakerSaw(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	submission := s.Submission("create", Note, `{"gpus": 40}`)
	submission.ExpiresAt, submission.Ticket = "2 days", "OPS-1"
	leased := s.Await(s.Submit(Alpha, submission), "in_review")
	path, b := "/requests/"+leased.ID, s.SignIn(Reviewer2)
	page := b.Page(path).Expect(200)
	seen := url.Values{"reason": {"Too many."}}
	for _, name := range []string{"seal", "revision"} {
		seen.Set(name, page.Find(`action="`+path+`/reject".*?name="`+name+`" value="([^"]*)"`))
	}

	s.Decide(Alpha, "amend", leased, api.Amendment{ExpiresAt: new("")}).Expect(200)
	forGood := s.Await(leased, "in_review")
	s.Approve(Reviewer2, leased).Expect(409)
	s.Decide(Alpha, "amend", leased, api.Amendment{Ticket: new("OPS-2"), Seal: leased.Seal}).Expect(409)
	for _, verb := range []string{"reject", "request-changes"} {
		s.Decide(Reviewer2, verb, leased, api.Explanation{Reason: "Too many.", Seal: leased.Seal}).Expect(409)
		b.Post(path+"/"+verb, seen).Expect(409, "Too many.")
	}
	Contains(t, b.Text(path), "What differs: the end date.", "→ none, so it is permanent", "This one has none, so it is permanent.")
	shown, err := s.CLI(Reviewer2, "show", forGood.ID)
	Must(t, err)
	Contains(t, shown, "OPS-1", "This one has none, so it is permanent.")
}

func TestAReviewNamesAModuleChangeThatComesAlong(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	s.Land(s.InReview(Note, `{}`), "done")
	repo := s.Clone()
	repo.Write("modules/note/more.tf", `resource "terraform_data" "more" {}`)
	repo.Push()

	r := s.Await(s.Submit(Alpha, s.Submission("update", Note, `{"text": "other"}`)), "in_review")
	page := s.SignIn(Reviewer1).Text("/requests/" + r.ID)
	Contains(t, page, "Also in this plan", "after this resource was last applied", "modules/note/more.tf")
}
