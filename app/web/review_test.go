package web_test

import (
	"html"
	"net/url"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/proptest"
)

// titles returns the names in the titles of the requests that a page lists.
func titles(b *Session, path string) string {
	b.T.Helper()
	return strings.Join(b.Page(path).Expect(200).All(`class="title" href="/requests/[^>]*>\w+ \w+ (\S+)`), " ")
}

func TestEachReviewerSeesWhatChangedSinceTheirOwnLastLook(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	r := s.InReview("prod/alpha/note/one", `{"gpus": 16}`)
	path, early, late := "/requests/"+r.ID, s.SignIn(Reviewer1), s.SignIn(Reviewer2)
	s.Approve(Reviewer2, r).Expect(200)
	Absent(t, early.Text(path), "Changed since")
	early.Post(path+"/request-changes", url.Values{"reason": {" "}}).Expect(422, "Say why")
	early.Post(path+"/request-changes", url.Values{"reason": {"Would 8 do?"}}).Expect(303)
	held := s.Get(r)
	Equal(t, "after the request for changes", []any{held.Phase, held.Turn, held.ApprovedBy}, []any{"held", "team", []string{}})
	s.Approve(Reviewer2, r).Expect(409)
	Contains(t, s.SignIn(Alpha).Text("/"), "Waiting for your team Create note one", "A reviewer asked for changes")

	s.Amend(Alpha, r, `{"gpus": 12}`).Expect(200)
	s.Await(r, "in_review")
	early.Page(path + "/live").Expect(200) // A tab that was left open.
	Contains(t, late.Text(path), "Changed since its first plan Revision 1 → 2")
	s.Amend(Alpha, r, `{"gpus": 8, "text": "smaller"}`).Expect(200)
	s.Await(r, "in_review")
	for range 2 { // A reload keeps it.
		Contains(t, early.Text(path), "Changed since your last look Revision 1 → 3", "Text hello → smaller GPUs 16 → 12 → 8", "- input.gpus: 16", "has sensitive values")
		Contains(t, late.Text(path), "Changed since your last look Revision 2 → 3", "GPUs 12 → 8", "+ input.gpus: 8")
	}
}

func TestNoChangeIsTakenAsSeenUnlessAPageHasPointedItOut(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	s.Engine.Hold("plan")
	r, b := s.Submit(Alpha, s.Submission("create", Note, `{"gpus": 1}`)), s.SignIn(Reviewer2)
	path := "/requests/" + r.ID
	amend := func(values string) { s.Amend(Alpha, r, values).Expect(200); s.Await(r, "in_review") }
	b.Page(path).Expect(200)
	s.Engine.Release("plan")
	s.Await(r, "in_review")
	b.Page(path + "/live").Expect(200)

	// The reviewer answers revision 1, which is still on their screen, and is led to a page of revision 2.
	amend(`{"gpus": 64}`)
	b.Post(path+"/request-changes", url.Values{"reason": {"Add a text."}}).Expect(303)
	b.Page(path).Expect(200)
	Contains(t, s.SignIn(Alpha).Text(path+"/amend"), "reviewer-2 asked for changes: Add a text.")
	amend(`{"text": "added"}`)
	Contains(t, b.Text(path), "your last look Revision 1 → 3", "GPUs 1 → 64")

	// What they were shown by a live update is taken back.
	amend(`{"gpus": 2}`)
	b.Page(path + "/live").Expect(200)
	amend(`{"gpus": 64}`)
	Contains(t, b.Text(path), "your last look Revision 3 → 5", "GPUs 64 → 2 → 64")
}

func TestCommentsStayTextAndARefusedOneIsKept(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	r, b := s.InReview(Note, `{}`), s.SignIn(Alpha)
	path := "/requests/" + r.ID
	var want []string
	for _, text := range proptest.Awkward {
		if strings.TrimSpace(text) != "" {
			b.Post(path+"/comment", url.Values{"reason": {strings.ReplaceAll(text, "\n", "\r\n")}}).Expect(303)
			want = append(want, strings.TrimSpace(text))
		}
	}
	Equal(t, "the thread", b.Page(path).All(`<blockquote class="words">([^<]*)</blockquote>`), want)
	long := strings.Repeat("я", 2001)
	Equal(t, "the box", b.Post(path+"/comment", url.Values{"reason": {long}}).Expect(422, "2000 characters").Find(`id="comment-text"[^>]*>([^<]*)`), long)
	s.Land(r, "done")
}

func TestTheInboxHoldsWhatOneCanApproveByRiskAndThenByAge(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, scaffold.Files{"modules/note/disk.tf": []byte(`resource "terraform_data" "disk" { triggers_replace = var.gpus }`)})
	for _, name := range []string{"modified", "replaced"} {
		s.Land(s.InReview("dev/alpha/note/"+name, `{}`), "done")
	}
	older := s.InReview("dev/alpha/note/amended", `{}`)
	s.InReview("dev/alpha/note/added", `{}`)
	s.Approve(Reviewer2, s.InReview("prod/alpha/note/half-approved", `{}`)).Expect(200)
	s.Await(s.Submit(Reviewer1, s.Submission("update", "dev/alpha/note/modified", `{"text": "new"}`)), "in_review")
	s.Await(s.Submit(Alpha, s.Submission("update", "dev/alpha/note/replaced", `{"gpus": 1}`)), "in_review")
	s.Await(s.Submit(Beta, s.Submission("create", "dev/beta/note/broken", `{"fault": "plan"}`)), "held")
	s.Amend(Alpha, older, `{"gpus": 1}`).Expect(200)
	s.Await(older, "in_review")

	one, two := s.SignIn(Reviewer1), s.SignIn(Reviewer2)
	Equal(t, "without what they asked for", titles(one, "/inbox"), "replaced half-approved added amended")
	Equal(t, "without what they approved", titles(two, "/inbox"), "replaced modified added amended")
	Equal(t, "by age", titles(two, "/inbox?sort=age"), "added modified replaced amended")
	Equal(t, "with others", titles(two, "/inbox?show=others"), "half-approved")
	Equal(t, "stuck", titles(two, "/inbox?show=stuck"), "broken")
	Equal(t, "narrowed", titles(one, "/inbox?environment=PROD"), "half-approved")
	Equal(t, "unread calls", two.Page("/notifications?show=unread").All(`class="title"[^>]*>\w+ \w+ (\S+)`), []string{"amended", "replaced", "modified", "half-approved", "added"})

	overview := s.SignIn(Admin).Text("/overview")
	Contains(t, overview, "6 open Planning 0 In review 5 Approved 0 Applying 0 On hold 1", "median of 2 requests;", "1 in 14 days", "1 request, oldest first Create note broken")
}

func TestAPageThatWaitsForNewsGetsNoneOrTheNextVersion(t *testing.T) {
	t.Parallel()
	s := NewNotes(t, nil)
	s.Engine.Hold("plan")
	r := s.Start().Submit(Alpha, s.Submission("create", Note, `{}`))
	Eventually(t, "only the plan is missing", func() bool { return s.Engine.Count("plan") > 0 && s.Get(r).MergeRequest != nil })
	b := s.SignIn(Alpha)
	live := html.UnescapeString(b.Page("/requests/" + r.ID).Find(LivePath.String()))
	b.Page(live).Expect(204)
	s.SignIn(Beta).Page(live).Expect(404)
	s.Engine.Release("plan")
	s.Await(r, "in_review")
	b.Page(live).Expect(200, "In review")
}
