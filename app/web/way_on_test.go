package web_test

import (
	"html"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func TestASecondPressOfAButtonIsNoErrorButAnotherDecisionIs(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	one, two := s.InReview("prod/alpha/note/two", `{}`), s.InReview(Note, `{}`)
	team, reviewer := s.SignIn(Alpha), s.SignIn(Reviewer2)
	twice := func(b *Session, r api.Request, verb, reason string) (path string, form url.Values) {
		t.Helper()
		path = "/requests/" + r.ID
		page := b.Page(path)
		form = url.Values{"seal": {s.Get(r).Seal}, "revision": {page.Input("revision")}, "reason": {reason}}
		b.Post(path+"/"+verb, form).Expect(303)
		b.Post(path+"/"+verb, form).Expect(303)
		return path + "/" + verb, form
	}
	s.Approve(Reviewer1, one).Expect(200)
	twice(reviewer, one, "approve", "")
	Equal(t, "approvals", s.Get(one).ApprovedBy, []string{Reviewer1, Reviewer2})
	twice(reviewer, one, "request-changes", "Fewer,\r\nplease.")
	twice(team, one, "retry", "")
	s.Await(one, "in_review")
	twice(team, one, "cancel", "Never mind.")

	path, form := twice(reviewer, two, "reject", "No.")
	s.SignIn(Reviewer1).Post(path, form).Expect(409)
	other := reviewer.Post(path, url.Values{"reason": {"Other words."}}).Expect(409)
	Equal(t, "the comment box", other.Find(`id="comment-text"[^>]*>([^<]*)`), "Other words.")
	s.Skip(2 * time.Minute)
	reviewer.Post(path, form).Expect(409)
}

// unsentForm reads the form with which an error page offers to send a post again.
func unsentForm(reply Reply) (path string, form url.Values) {
	form = url.Values{}
	_, fields, _ := strings.Cut(reply.Body, `id="unsent"`)
	for _, field := range regexp.MustCompile(`name="([^"]*)" value="([^"]*)"`).FindAllStringSubmatch(fields, -1) {
		form.Add(field[1], html.UnescapeString(field[2]))
	}
	return reply.Find(`id="unsent" method="post" action="([^"]*)"`), form
}

func TestACommentOutlivesASignOutInAnotherTab(t *testing.T) {
	t.Parallel()
	s := StartCompany(t)
	r, b := s.InReview(Note, `{}`), s.SignIn(Alpha)
	const words = "Two lines,\n\"quoted\" & <b>bold</b>"
	b.Post("/sign-out", nil).Expect(303)
	path, form := unsentForm(b.Post("/requests/"+r.ID+"/comment", url.Values{"reason": {words}}).Expect(401))

	b.Page(b.Leave("/auth/start", Alpha)).Expect(303)
	b.CSRF = form.Get("csrf")
	path, form = unsentForm(b.Post(path, form).Expect(403, "Send it as "+Alpha))
	Absent(t, b.Text("/requests/"+r.ID), "Two lines")
	b.CSRF = form.Get("csrf")
	b.Post(path, form).Expect(303)
	Equal(t, "the thread", b.Page("/requests/"+r.ID).All(`<blockquote class="words">([^<]*)</blockquote>`), []string{words})

	Absent(t, b.Post(path, form, "Sec-Fetch-Site", "cross-site").Expect(403).Body, "Two lines")
}

func TestAFinishedRequestOpensOnItsOutputsAsLongAsThereAreAny(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartNotes(t, nil)
	created, b := s.Land(s.InReview(Note, `{}`), "done"), s.SignIn(Alpha)
	path := "/requests/" + created.ID
	page := b.Page(path).Body
	outputs, values, logs := strings.Index(page, "data-output"), strings.Index(page, `id="asked"`), strings.Index(page, `class="run"`)
	Equal(t, "whether outputs come before the values, and those before the logs", 0 < outputs && outputs < values && values < logs, true)
	Equal(t, "logs that are unfolded", b.Page(path).All(`class="run"[^>]* (open)>`), nil)
	Absent(t, page, "A later request")

	s.Land(s.Await(s.Submit(Alpha, s.Submission("update", Note, `{"gpus": 1}`)), "in_review"), "done")
	Contains(t, b.Text(path), "A later request has changed this resource")
	s.Land(s.Await(s.AskTo("delete", Note), "in_review"), "done")
	Absent(t, b.Page(path).Expect(200, "no longer manages").Body, "data-output", "open-resource")
}

func TestHomeOffersNoFormWhileNoneWouldBeAccepted(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	b, repo := s.SignIn(Alpha), s.Clone()
	b.Page("/").Expect(200, `href="/new/note"`)
	repo.Write("sutler.hcl", "team {")
	repo.Push()
	Absent(t, b.Page("/").Expect(200, "cannot make new requests").Body, "/new/", "sutler.hcl")
}

func TestARejectedRequestCanBeMadeAgainWithoutUndoingLaterChanges(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartNotes(t, nil)
	b := s.SignIn(Alpha)
	rejected := func(action, values string) string {
		r := s.Await(s.Submit(Alpha, s.Submission(action, Note, values)), "in_review")
		b.Page("/requests/" + r.ID + "/again").Expect(409)
		s.Decide(Reviewer2, "reject", r, api.Explanation{Reason: "Not yet."}).Expect(200)
		Absent(t, s.SignIn(Reviewer2).Page("/requests/"+r.ID).Body, "ask-again")
		return b.Page("/requests/" + r.ID).Find(`id="ask-again"[^>]*href="([^"]*)"`)
	}
	valueOf := func(form Reply, name string) string {
		for _, tag := range form.All(`(<input [^>]*>)`) {
			if strings.Contains(tag, ` name="`+name+`"`) {
				return regexp.MustCompile(`value="([^"]*)"`).FindStringSubmatch(tag)[1]
			}
		}
		return "no such input"
	}
	again := rejected("create", `{"gpus": 2}`)
	s.SignIn(Beta).Page(again).Expect(404)
	form := b.Page(again).Expect(200, `action="/new/note"`)
	Equal(t, "the name and the GPUs", []string{valueOf(form, "name"), valueOf(form, "v.gpus")}, []string{"one", "2"})

	s.Land(s.InReview(Note, `{}`), "done")
	again = rejected("update", `{"gpus": 1}`)
	s.Land(s.Await(s.Submit(Alpha, s.Submission("update", Note, `{"text": "new"}`)), "in_review"), "done")
	form = b.Page(again).Expect(200, `action="/resources/`+Note+`/change"`)
	Equal(t, "the text and the GPUs", []string{valueOf(form, "v.text"), valueOf(form, "v.gpus")}, []string{"new", "1"})
}
