package stories

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// press is a button on a page, and what it has to lead to.
type press struct {
	who *Session
	// page has a form whose action ends with action. typed are names and values that are filled in.
	page, action string
	typed        []string
	status       int
	// logs is the action of which the audit log gains one entry, or "".
	logs string
}

// read returns the form's target, and its fields as a browser would send them.
func (p press) read() (string, url.Values) {
	p.who.T.Helper()
	page := p.who.Page(p.page).Expect(200)
	start := `<form[^>]* action="([^"]*` + regexp.QuoteMeta(p.action) + `)"`
	form := Reply{T: page.T, Body: page.Find(`(` + start + `.*?)</form>`)}
	fields := url.Values{}
	for _, name := range form.All(`type="hidden" name="([^"]*)"`) {
		fields.Set(name, form.Input(name))
	}
	for pair := range slices.Chunk(p.typed, 2) {
		fields.Set(pair[0], pair[1])
	}
	return page.Find(start), fields
}

// again sends the form twice at once and a third time afterwards, and returns the last answer.
func (p press) again(s *Server) Reply {
	s.T.Helper()
	target, fields := p.read()
	return p.repeat(s, target, fields)
}

// repeat checks that each sending ends on the same page, and that only one of them acts.
func (p press) repeat(s *Server, target string, fields url.Values) Reply {
	s.T.Helper()
	entries := func() int {
		return strings.Count(s.Call(Admin, "GET", "/audit?action="+p.logs, nil).Expect(200).Body, "\n")
	}
	logged := entries()
	replies := make([]Reply, 3)
	var together sync.WaitGroup
	for i := range 2 {
		together.Go(func() { replies[i] = p.who.Post(target, fields) })
	}
	together.Wait()
	replies[2] = p.who.Post(target, fields)

	outcome := func(r Reply) []string {
		return append(r.All(`(<h1>.*?</h1>|id="secret".*?</code>)`), r.Header.Get("Location"))
	}
	for _, reply := range replies {
		Equal(s.T, "the page after "+target, outcome(reply.Expect(p.status)), outcome(replies[0]))
	}
	if p.logs != "" {
		Equal(s.T, "new entries for "+p.logs+" after "+target, entries()-logged, 1)
	}
	return replies[2]
}

func TestEveryButtonOfTheAccountAndAdminPagesIsSafeToPressTwice(t *testing.T) {
	t.Parallel()
	hook := NewReceiver(t, 200)
	s := NewNotes(t, nil).AddWebhook("hook", hook).Start()
	admin, alpha := s.SignIn(Admin), s.SignIn(Alpha)
	s.SignIn(Beta)
	freeze := press{admin, "/operations", "/freezes", []string{"covers", "prod", "until", "2 hours", "reason", "Audit"}, 303, "freeze.start"}
	for _, p := range []press{
		freeze,
		{admin, "/operations", "/lift", nil, 303, "freeze.lift"},
		freeze, // The same words on a newly shown page are a new freeze.
		{admin, "/overview", "/targets/hook/test", nil, 200, "target.test"},
		{alpha, "/tokens", "/tokens", []string{"name", "nightly", "days", "7"}, 201, "token.create"},
		{alpha, "/tokens?q=nightly", "/revoke", nil, 303, "token.revoke"},
		{admin, "/people?q=" + Beta, "/revoke", nil, 303, "user.revoke_access"},
	} {
		p.again(s)
	}
	Equal(t, "freezes in force", len(s.Operations().Freezes), 1)
	Equal(t, "tests that arrived", len(hook.Await(t, 1)), 1)

	resend := press{admin, "/overview", "/targets/hook/test", nil, 303, "target.resend"} // It is a second button of that form.
	_, fields := resend.read()
	resend.repeat(s, "/targets/hook/resend", fields)
}

func TestEveryButtonOfAResourceIsSafeToPressTwice(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	leased := s.Submission("create", Note, `{"text": "first", "gpus": 2}`)
	leased.ExpiresAt = "30 days"
	s.Land(s.Await(s.Submit(Alpha, leased), "in_review"), "done")
	s.Land(s.Await(s.Submit(Alpha, s.Submission("update", Note, `{"text": "by hand", "gpus": 8}`)), "in_review"), "done")
	s.Engine.Hold("plan")

	const page = "/resources/" + Note
	admin, alpha := s.SignIn(Admin), s.SignIn(Alpha)
	removal := []string{"reason", "Not needed", "confirm", "one"}
	press{alpha, page, "/refresh", nil, 303, ""}.again(s)
	press{admin, page + "/state", "/restore", append(removal, "version", "1"), 303, "state.restore"}.again(s)

	repo := s.Clone()
	repo.Write("modules/note/more.tf", "# The module has changed.\n")
	repo.Push()
	for _, p := range []press{
		{alpha, page, "/sync", nil, 303, "request.submit"},
		{alpha, "/attention", "/attention/sync", nil, 200, "request.submit"},
		{alpha, page, "/delete", removal, 303, "request.submit"},
		{alpha, page, "/forget", removal, 303, "request.submit"},
		{alpha, page, "/extend", nil, 303, "request.submit"},
	} {
		reply := p.again(s)
		id := path.Base(reply.Header.Get("Location"))
		if p.status == 200 {
			id = reply.Expect(200, "Opened 1 request").Find(`href="/requests/(req-\w+)"`)
		}
		s.Decide(Alpha, "cancel", api.Request{ID: id}, nil).Expect(200)
	}

	deletion := press{who: alpha, page: page, action: "/delete", typed: removal}
	target, fields := deletion.read()
	_, inOtherTab := deletion.read()
	id := path.Base(alpha.Post(target, fields).Expect(303).Header.Get("Location"))
	alpha.Post(target, inOtherTab).Expect(409, "No request was made.", `href="/requests/`+id+`"`, "A request to delete it", "Not needed</textarea>")
}

func TestGivingAndTakingBackAnEntryIsSafeToPressTwice(t *testing.T) {
	t.Parallel()
	s := StartStores(t, StoresFile, "stores = {\n  spare = {}\n}\n")
	s.Engine.Hold("plan")
	admin := s.SignIn(Admin)
	press{admin, "/unclaimed", "/claim", []string{"team", "beta"}, 303, "entry.claim"}.again(s)
	press{admin, "/resources/dev/beta/store/spare", "/release", nil, 303, "entry.release"}.again(s)
	Equal(t, "commits on the owners' branch", strings.Count(s.Git("log", "--all", "--format=%s"), "store spare for beta"), 2)
}

func TestForgeAllowsAHandWrittenPlanOnceWhenPressedTwice(t *testing.T) {
	tier.Long(t)
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		s := withAccounts(t, start, "")
		s.Land(s.InReview(Note, `{}`), "done")
		s.Engine.Hold("plan")
		clone := s.Site.Clone(t)
		clone.Git("checkout", "--quiet", "-b", "by-hand")
		clone.Write(NoteFile, "gpus = 2\n")
		clone.Push()
		mr := api.Request{MergeRequest: &api.MergeRequest{Number: s.Site.OpenMR(forgetest.Colleague, "by-hand")}}
		s.AwaitComment(mr, "**1 resource**")
		reviewer := s.SignIn(Reviewer2)
		page := reviewer.Page("/hand-written").Expect(200).Find(`class="title" href="([^"]*)"`)
		press{reviewer, page, "/release", nil, 303, "merge_request.release"}.again(s.Server)
	})
}
