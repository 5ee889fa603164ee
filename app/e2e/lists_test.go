package e2e

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
)

func TestRequestsAreSearchedAsPeopleTypeAndPagedWithTheirFilters(t *testing.T) {
	t.Parallel()
	s := newNotes(t, nil)
	s.hold("hold-plan")
	s.start()
	for resource, reason := range map[string]string{"dev/alpha/note/russian": "Еженедельные ОТЧЁТЫ", "prod/alpha/note/korean": "한글 100% of a_b", "dev/alpha/note/plain": "1000 of acb"} {
		wish := s.wish("create", resource, `{}`)
		wish.Reason = reason
		s.submit(reviewer1, wish)
	}
	s.submit(beta, s.wish("create", "dev/beta/note/theirs", `{}`))
	for i := range 52 {
		s.decide(alpha, "cancel", s.submit(alpha, s.wish("create", fmt.Sprint("dev/alpha/note/n", i), `{}`)), nil).expect(200)
	}
	b := s.signIn(alpha)
	for query, want := range map[string]string{
		"q=" + url.QueryEscape("  отчёты   еженедельные "):             "russian",
		"q=" + url.QueryEscape("\u1112\u1161\u11ab\u1100\u1173\u11af"): "korean",
		"q=100%25": "korean", "q=a_b": "korean", "q=theirs": "", "q=%00%ff'": "", "q=PLAIN+reviewer-1": "plain", "environment=+Prod": "korean", "environment=%25": "",
		"kind=bucket": "", "phase=Open&q=acb": "plain", "phase=open&mine=true": "", "phase=cancelled&q=n51": "n51",
	} {
		equal(t, "found by "+query, b.titles("/requests?"+query), want)
	}
	b.page("/requests?phase=finished").expect(422, "Choose open")
	overseer := s.signIn(admin)
	for _, path := range []string{"/requests", "/inbox", "/resources", "/teams", "/teams/alpha", "/people", "/tokens", b.page("/requests").find(`class="title" href="([^"]*)"`)} {
		overseer.page(path + "?kind=note&q=" + strings.Repeat("a+", 100)).expect(200)
		overseer.page(path+"?q="+strings.Repeat("a+", 101)).expect(422, "200 characters")
	}
	equal(t, "people found by a role", overseer.page("/people?q=REVIEWER+alpha").all(`id="user-\w+"><div><strong>([^<]*)`), []string{reviewer1})

	first := b.page("/requests?mine=true&q=test&environment=dev").expect(200, `value="test"`, `<option value="dev" selected>`, `value="true" checked`)
	older := first.find(`rel="next" href="([^"]*)"`)
	equal(t, "the second page", b.titles(older), "n1 n0")
	equal(t, "the way back", b.page(older).find(`rel="prev" href="([^"]*)"`), "/requests?environment=dev&mine=true&q=test")
	listed, err := s.cli(alpha, "list", "--mine", "--phase", "cancelled", "--limit", "51", "--json")
	must(t, err)
	equal(t, "listed by the command", len(decode[[]api.Request](reply{t: t, body: listed})), 51)
}

func TestATeamsEndpointsAreOneFileForItsToken(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	s.land(s.inReview("dev/alpha/note/first-one", `{"text": "it's $HOME"}`), "done")
	s.landInProd(s.inReview("prod/alpha/note/second", `{"gpus": 2}`), "done")
	s.land(s.await(s.submit(beta, s.wish("create", "dev/beta/note/theirs", `{}`)), "in_review"), "done")
	b := s.signIn(alpha)
	s.Tokens["CI"] = b.makeToken("CI", "alpha")
	file := func(query string) reply { return s.call("CI", "GET", "/teams/alpha/endpoints"+query, nil) }

	equal(t, "JSON", file("").expect(200).body, `{"dev/alpha/note/first-one":{"gpus":0,"text":"it's $HOME"},"prod/alpha/note/second":{"gpus":2,"text":"hello"}}`+"\n")
	equal(t, "Markdown", file("?format=Markdown&environment=prod").expect(200).body, "# Endpoints of team alpha\n\n## prod/alpha/note/second\n\n- `gpus`: `2`\n- `text`: `hello`\n")
	file("?environment=prd").expect(422, "spelling")
	file("?format=xml").expect(422, "query.format")
	page := b.page("/teams/alpha?environment=dev").expect(200)
	dotenv, err := run(t, "", []string{"SUTLER_TOKEN=" + s.Tokens["CI"]}, "sh", "-ec", page.find(`id="files".*?<code class="language-sh">(.*?)</code>`))
	must(t, err)
	equal(t, "what the page's command prints", dotenv, "DEV__NOTE__FIRST_ONE__GPUS=0\nDEV__NOTE__FIRST_ONE__TEXT=\"it's \\$HOME\"\n")
	equal(t, "what the page's link gives", b.page(page.find(`href="([^"]*)">dotenv`)).body, dotenv)

	const names = `class="title" href="/resources/([^"]*)"`
	equal(t, "on the home page", b.page("/").all(names), []string{"dev/alpha/note/first-one", "prod/alpha/note/second"})
	equal(t, "found by an output", s.signIn(admin).page("/resources?q=HELLO&page=7").all(names), []string{"dev/beta/note/theirs", "prod/alpha/note/second"})
	equal(t, "past the last page of the API", decode[[]json.RawMessage](s.call(admin, "GET", "/resources?page=2", nil)), []json.RawMessage{})
}

func TestTheReferencePageHasEveryRouteOfTheAPI(t *testing.T) {
	t.Parallel()
	page := startNotes(t, nil).signedOut().page("/api/docs").expect(200, "The seal of the plan that was read.")
	parameters := strings.NewReplacer("{", ":", "}", "")
	for _, route := range registered(t) {
		if strings.Contains(route, "/api/v1/") {
			contains(t, parameters.Replace(page.body), "<code>"+route+"</code>")
		}
	}
	for _, anchor := range page.all(`href="#([^"]*)"`) {
		contains(t, page.body, `id="`+anchor+`"`)
	}
}
