package web_test

import (
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestAnOpenObjectionStandsBesideApprove(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	r := s.InReview(Note, `{}`)
	s.Decide(Reviewer1, "request-changes", r, api.Explanation{Reason: "Give it an end."}).Expect(200)
	s.Decide(Alpha, "retry", r, nil).Expect(200)
	s.Await(r, "in_review")

	review := s.SignIn(Reviewer2).Page("/requests/" + r.ID).Find(`id="review"(.*?)id="approve"`)
	Contains(t, review, "objected, and nothing has been changed since", "Give it an end.")
	shown, err := s.CLI(Reviewer2, "show", r.ID)
	Must(t, err)
	Contains(t, shown, "Objection")
}

func TestAFreezeShowsWhereverARequestIsDecided(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	dev, prod := s.InReview(Note, `{}`), s.InReview("prod/alpha/note/two", `{}`)
	s.Approve(Reviewer1, prod).Expect(200)
	s.Approve(Reviewer2, prod).Expect(200)
	b := s.SignIn(Reviewer2)
	Contains(t, b.Text("/requests/"+dev.ID), "as soon as you approve")
	Absent(t, b.Text("/inbox"), "Frozen")

	s.Freeze("dev", "1h")
	s.Freeze("prod", "1h")
	page := b.Text("/requests/" + dev.ID)
	Contains(t, page, "Changes here are frozen until", "It is applied once the freeze is over.")
	Absent(t, page, "as soon as you approve")
	Contains(t, b.Text("/inbox"), "Frozen")
	Contains(t, s.SignIn(Admin).Text("/operations"), "Waiting for a freeze to end", dev.Title, prod.Title)

	s.Approve(Reviewer2, dev).Expect(200)
	s.AwaitPause(dev)
	Contains(t, s.SignIn(Alpha).Text("/"), "waiting until a later date "+dev.Title)
}

func TestPagesClaimNothingThatTheyDoNotKnow(t *testing.T) {
	t.Parallel()
	s, resource := StartSandbox(t), "dev/alpha/bucket/logs"
	b := s.SignIn(Admin)
	s.SignIn(Beta)
	person := b.Page("/people?q=" + Beta).Find(`<li id="([^"]+)"`)
	Absent(t, b.Text("/people?q="+person+"&revoked="+person), "tokens are gone")

	s.Land(s.InReview(resource, `{"lifecycle_days": 90}`), "done")
	team := s.SignIn(Alpha)
	page := team.Text("/resources/" + resource)
	Contains(t, page, "Sutler never empties a bucket", "one that is not empty")
	Absent(t, page, "destroyed with any data in it")

	const undone = "It was changed outside Sutler. That change is undone"
	Absent(t, team.Text("/resources/"+resource+"/change"), undone)
	SetExpiry(t, S3Client(t, s.SandboxAddress("s3"), "any", "any"), "alpha-dev-logs", 5)
	s.Call(Alpha, "POST", "/resources/"+resource+"/refresh", nil)
	Eventually(t, "the drift is found", func() bool { return s.Resource(resource).Sync == "drifted" })
	Contains(t, team.Text("/resources/"+resource+"/change"), undone)
}
