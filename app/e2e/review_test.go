package e2e

import (
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	"github.com/sutler-portal/sutler/app/testkit/proptest"
)

// all returns the first group of each match.
func (r reply) all(pattern string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)"+pattern).FindAllStringSubmatch(r.body, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

// titles returns the names in the titles of the requests that a page lists.
func (b *session) titles(path string) string {
	b.t.Helper()
	return strings.Join(b.page(path).expect(200).all(`class="title" href="/requests/[^>]*>\w+ \w+ (\S+)`), " ")
}

func TestEachReviewerSeesWhatChangedSinceTheirOwnLastLook(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	r := s.inReview("prod/alpha/note/one", `{"gpus": 16}`)
	path, early, late := "/requests/"+r.ID, s.signIn(reviewer1), s.signIn(reviewer2)
	s.approve(reviewer2, r).expect(200)
	absent(t, early.text(path), "Changed since")
	early.post(path+"/request-changes", url.Values{"reason": {" "}}).expect(422, "Say why")
	early.post(path+"/request-changes", url.Values{"reason": {"Would 8 do?"}}).expect(303)
	held := s.get(r)
	equal(t, "after the request for changes", []any{held.Phase, held.Turn, held.ApprovedBy}, []any{"held", "team", []string{}})
	s.approve(reviewer2, r).expect(409)
	contains(t, s.signIn(alpha).text("/"), "Waiting for your team Create note one", "A reviewer asked for changes")

	s.amend(alpha, r, `{"gpus": 12}`).expect(200)
	s.await(r, "in_review")
	early.page(path + "/live").expect(200) // A tab that was left open.
	contains(t, late.text(path), "Changed since its first plan Revision 1 → 2")
	s.amend(alpha, r, `{"gpus": 8, "text": "smaller"}`).expect(200)
	s.await(r, "in_review")
	for range 2 { // A reload keeps it.
		contains(t, early.text(path), "Changed since your last look Revision 1 → 3", "Text hello → smaller GPUs 16 → 12 → 8", "- input.gpus: 16", "has sensitive values")
		contains(t, late.text(path), "Changed since your last look Revision 2 → 3", "GPUs 12 → 8", "+ input.gpus: 8")
	}
}

func TestNoChangeIsTakenAsSeenUnlessAPageHasPointedItOut(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	s.hold("hold-plan")
	r, b := s.submit(alpha, s.wish("create", note, `{"gpus": 1}`)), s.signIn(reviewer2)
	path := "/requests/" + r.ID
	amend := func(values string) { s.amend(alpha, r, values).expect(200); s.await(r, "in_review") }
	b.page(path).expect(200)
	s.release("hold-plan")
	s.await(r, "in_review")
	b.page(path + "/live").expect(200)

	// The reviewer answers revision 1, which is still on their screen, and is led to a page of revision 2.
	amend(`{"gpus": 64}`)
	b.post(path+"/request-changes", url.Values{"reason": {"Add a text."}}).expect(303)
	b.page(path).expect(200)
	contains(t, s.signIn(alpha).text(path+"/amend"), "reviewer-2 asked for changes: Add a text.")
	amend(`{"text": "added"}`)
	contains(t, b.text(path), "your last look Revision 1 → 3", "GPUs 1 → 64")

	// What they were shown by a live update is taken back.
	amend(`{"gpus": 2}`)
	b.page(path + "/live").expect(200)
	amend(`{"gpus": 64}`)
	contains(t, b.text(path), "your last look Revision 3 → 5", "GPUs 64 → 2 → 64")
}

func TestCommentsStayTextAndARefusedOneIsKept(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	r, b := s.inReview(note, `{}`), s.signIn(alpha)
	path := "/requests/" + r.ID
	var want []string
	for _, text := range proptest.Awkward {
		if strings.TrimSpace(text) != "" {
			b.post(path+"/comment", url.Values{"reason": {strings.ReplaceAll(text, "\n", "\r\n")}}).expect(303)
			want = append(want, strings.TrimSpace(text))
		}
	}
	equal(t, "the thread", b.page(path).all(`<blockquote class="words">([^<]*)</blockquote>`), want)
	long := strings.Repeat("я", 2001)
	equal(t, "the box", b.post(path+"/comment", url.Values{"reason": {long}}).expect(422, "2000 characters").find(`id="comment-text"[^>]*>([^<]*)`), long)
	s.land(r, "done")
}

func TestTheInboxHoldsWhatOneCanApproveByRiskAndThenByAge(t *testing.T) {
	t.Parallel()
	s := startNotes(t, scaffold.Files{"modules/note/disk.tf": []byte(`resource "terraform_data" "disk" { triggers_replace = var.gpus }`)})
	for _, name := range []string{"modified", "replaced"} {
		s.land(s.inReview("dev/alpha/note/"+name, `{}`), "done")
	}
	older := s.inReview("dev/alpha/note/amended", `{}`)
	s.inReview("dev/alpha/note/added", `{}`)
	s.approve(reviewer2, s.inReview("prod/alpha/note/half-approved", `{}`)).expect(200)
	s.await(s.submit(reviewer1, s.wish("update", "dev/alpha/note/modified", `{"text": "new"}`)), "in_review")
	s.await(s.submit(alpha, s.wish("update", "dev/alpha/note/replaced", `{"gpus": 1}`)), "in_review")
	s.await(s.submit(beta, s.wish("create", "dev/beta/note/broken", `{"fault": "plan"}`)), "held")
	s.amend(alpha, older, `{"gpus": 1}`).expect(200)
	s.await(older, "in_review")

	one, two := s.signIn(reviewer1), s.signIn(reviewer2)
	equal(t, "without what they asked for", one.titles("/inbox"), "replaced half-approved added amended")
	equal(t, "without what they approved", two.titles("/inbox"), "replaced modified added amended")
	equal(t, "by age", two.titles("/inbox?sort=age"), "added modified replaced amended")
	equal(t, "with others", two.titles("/inbox?show=others"), "half-approved")
	equal(t, "stuck", two.titles("/inbox?show=stuck"), "broken")
	equal(t, "narrowed", one.titles("/inbox?environment=PROD"), "half-approved")
	equal(t, "unread calls", two.page("/notifications?show=unread").all(`class="title"[^>]*>\w+ \w+ (\S+)`), []string{"amended", "replaced", "modified", "half-approved", "added"})

	overview := s.signIn(admin).text("/overview")
	contains(t, overview, "6 open Planning 0 In review 5 Approved 0 Applying 0 On hold 1", "median of 2;", "1 in 14 days", "1 request, oldest first Create note broken")
}

func TestAPlanOfTwoThousandObjectsIsPagedWithItsDeletionFirst(t *testing.T) {
	t.Parallel()
	s := startNotes(t, scaffold.Files{"modules/note/many.tf": []byte(`
resource "terraform_data" "many" {
  count = var.gpus * 1000
  input = "value-${count.index}"
}
resource "terraform_data" "zz_last" { count = var.gpus == 0 ? 1 : 0 }`)})
	s.land(s.inReview(note, `{}`), "done")
	r, b := s.await(s.submit(alpha, s.wish("update", note, `{"gpus": 2}`)), "in_review"), s.signIn(reviewer2)
	const addresses = `class="change" data-keep="([^"]*)"`
	first := b.page("/requests/"+r.ID).expect(200, "1–50 of 2,002", "This starts at line")
	equal(t, "the first changes", first.all(addresses)[:5],
		[]string{"terraform_data.zz_last[0]", "module.part[0].terraform_data.this", "terraform_data.many[0]", "terraform_data.many[1]", "terraform_data.many[2]"})
	equal(t, "whether the page stays small", len(first.body) < 150_000, true)
	second := b.page(strings.TrimSuffix(first.find(`rel="next" href="([^"]*)"`), "#plan")).expect(200, "51–100 of 2,002")
	equal(t, "the page after an update", b.page(strings.Replace(second.find(`hx-get="([^"]*/live[^"]*)"`), "version=", "version=0", 1)).all(addresses), second.all(addresses))
	equal(t, "found by a value", b.page("/requests/"+r.ID+"?verb=Create&q=VALUE-1999").all(addresses), []string{"terraform_data.many[1999]"})
	contains(t, b.page(first.find(`href="([^"]*)">The whole log`)).expect(200).body, "Initializing", "many[1999]: Plan to create")
	equal(t, "changes in the API", fmt.Sprint(len(decode[api.Detail](s.call(alpha, "GET", "/requests/"+r.ID+"/detail", nil)).Changes)), "2002")
}
