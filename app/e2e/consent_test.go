package e2e

import (
	"net/url"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
)

func TestEveryDecisionIsForWhatItsMakerSaw(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	wish := s.wish("create", note, `{"gpus": 40}`)
	wish.ExpiresAt, wish.Ticket = "2 days", "OPS-1"
	leased := s.await(s.submit(alpha, wish), "in_review")
	path, b := "/requests/"+leased.ID, s.signIn(reviewer2)
	page := b.page(path).expect(200)
	seen := url.Values{"reason": {"Too many."}}
	for _, name := range []string{"seal", "revision"} {
		seen.Set(name, page.find(`action="`+path+`/reject".*?name="`+name+`" value="([^"]*)"`))
	}

	s.decide(alpha, "amend", leased, api.Amendment{ExpiresAt: new("")}).expect(200)
	forGood := s.await(leased, "in_review")
	s.approve(reviewer2, leased).expect(409)
	s.decide(alpha, "amend", leased, api.Amendment{Ticket: new("OPS-2"), Seal: leased.Seal}).expect(409)
	for _, verb := range []string{"reject", "request-changes"} {
		s.decide(reviewer2, verb, leased, api.Explanation{Reason: "Too many.", Seal: leased.Seal}).expect(409)
		b.post(path+"/"+verb, seen).expect(409, "Too many.")
	}
	contains(t, b.text(path), "What differs: the lease.", "→ none: it is for good", "This one is for good.")
	shown, err := s.cli(reviewer2, "show", forGood.ID)
	must(t, err)
	contains(t, shown, "OPS-1", "This one is for good.")
}

func TestAnOpenObjectionStandsBesideApprove(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	r := s.inReview(note, `{}`)
	s.decide(reviewer1, "request-changes", r, api.Explanation{Reason: "Give it an end."}).expect(200)
	s.decide(alpha, "retry", r, nil).expect(200)
	s.await(r, "in_review")

	review := s.signIn(reviewer2).page("/requests/" + r.ID).find(`id="review"(.*?)id="approve"`)
	contains(t, review, "objected, and nothing has been changed since", "Give it an end.")
	shown, err := s.cli(reviewer2, "show", r.ID)
	must(t, err)
	contains(t, shown, "Objection")
}

func TestAReviewNamesAModuleChangeThatComesAlong(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	s.land(s.inReview(note, `{}`), "done")
	repo := s.clone()
	repo.Write("modules/note/more.tf", `resource "terraform_data" "more" {}`)
	repo.Push()

	r := s.await(s.submit(alpha, s.wish("update", note, `{"text": "other"}`)), "in_review")
	page := s.signIn(reviewer1).text("/requests/" + r.ID)
	contains(t, page, "Also in this plan", "changed after this resource was last applied", "modules/note/more.tf")
}

func TestAFreezeShowsWhereverARequestIsDecided(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	dev, prod := s.inReview(note, `{}`), s.inReview("prod/alpha/note/two", `{}`)
	s.approve(reviewer1, prod).expect(200)
	s.approve(reviewer2, prod).expect(200)
	b := s.signIn(reviewer2)
	contains(t, b.text("/requests/"+dev.ID), "as soon as you approve")
	absent(t, b.text("/inbox"), "Frozen")

	s.freeze("dev", "1h")
	s.freeze("prod", "1h")
	page := b.text("/requests/" + dev.ID)
	contains(t, page, "Applies here are frozen until", "It is applied once the freeze is over.")
	absent(t, page, "as soon as you approve")
	contains(t, b.text("/inbox"), "Frozen")
	contains(t, s.signIn(admin).text("/operations"), "Held up by a freeze", dev.Title, prod.Title)
}

func TestPagesClaimNothingThatTheyDoNotKnow(t *testing.T) {
	t.Parallel()
	s, resource := startSandbox(t), "dev/alpha/bucket/logs"
	b := s.signIn(admin)
	s.signIn(beta)
	person := b.page("/people?q=" + beta).find(`<li id="([^"]+)"`)
	absent(t, b.text("/people?q="+person+"&revoked="+person), "tokens are gone")

	s.land(s.inReview(resource, `{"lifecycle_days": 90}`), "done")
	team := s.signIn(alpha)
	page := team.text("/resources/" + resource)
	contains(t, page, "a bucket that is not empty", "Sutler never empties one")
	absent(t, page, "destroyed with any data in it")

	const undone = "It was changed outside Sutler. That change is undone"
	absent(t, team.text("/resources/"+resource+"/change"), undone)
	setExpiry(t, s3Client(t, s.sandboxAddress("s3"), "any", "any"), "alpha-dev-logs", 5)
	s.call(alpha, "POST", "/resources/"+resource+"/refresh", nil)
	eventually(t, "the drift is found", func() bool { return s.resource(resource).Sync == "drifted" })
	contains(t, team.text("/resources/"+resource+"/change"), undone)
}
