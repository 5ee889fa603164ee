package api_test

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestATeamsEndpointsAreOneFileForItsToken(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	s.Land(s.InReview("dev/alpha/note/first-one", `{"text": "it's $HOME"}`), "done")
	s.LandInProd(s.InReview("prod/alpha/note/second", `{"gpus": 2}`), "done")
	s.Land(s.Await(s.Submit(Beta, s.Submission("create", "dev/beta/note/theirs", `{}`)), "in_review"), "done")
	b := s.SignIn(Alpha)
	s.Tokens["CI"] = b.MakeToken("CI", "alpha")
	file := func(query string) Reply { return s.Call("CI", "GET", "/teams/alpha/endpoints"+query, nil) }

	Equal(t, "JSON", file("").Expect(200).Body, `{"dev/alpha/note/first-one":{"gpus":0,"text":"it's $HOME"},"prod/alpha/note/second":{"gpus":2,"text":"hello"}}`+"\n")
	Equal(t, "Markdown", file("?format=Markdown&environment=prod").Expect(200).Body, "# Endpoints of team alpha\n\n## prod/alpha/note/second\n\n- `gpus`: `2`\n- `text`: `hello`\n")
	file("?environment=prd").Expect(422, "spelling")
	file("?format=xml").Expect(422, "query.format")
	page := b.Page("/teams/alpha?environment=dev").Expect(200)
	dotenv, err := Run(t, "", []string{"SUTLER_TOKEN=" + s.Tokens["CI"]}, "sh", "-ec", page.Find(`id="files".*?<code class="language-sh">(.*?)</code>`))
	Must(t, err)
	Equal(t, "what the page's command prints", dotenv, "DEV__NOTE__FIRST_ONE__GPUS=0\nDEV__NOTE__FIRST_ONE__TEXT=\"it's \\$HOME\"\n")
	Equal(t, "what the page's link gives", b.Page(page.Find(`href="([^"]*)">dotenv`)).Body, dotenv)

	const names = `class="title" href="/resources/([^"]*)"`
	Equal(t, "on the home page", b.Page("/").All(names), []string{"dev/alpha/note/first-one", "prod/alpha/note/second"})
	Equal(t, "found by an output", s.SignIn(Admin).Page("/resources?q=HELLO&page=7").All(names), []string{"dev/beta/note/theirs", "prod/alpha/note/second"})
	Equal(t, "past the last page of the API", Decode[[]json.RawMessage](s.Call(Admin, "GET", "/resources?page=2", nil)), []json.RawMessage{})
}

func TestTheReferencePageHasEveryRouteOfTheAPI(t *testing.T) {
	t.Parallel()
	page := StartNotes(t, nil).SignedOut().Page("/api/docs").Expect(200, "which is the fingerprint of the plan that you read.")
	parameters := strings.NewReplacer("{", ":", "}", "")
	for _, route := range Routes(t) {
		if strings.Contains(route, "/api/v1/") {
			Contains(t, parameters.Replace(page.Body), "<code>"+route+"</code>")
		}
	}
	for _, anchor := range page.All(`href="#([^"]*)"`) {
		Contains(t, page.Body, `id="`+anchor+`"`)
	}
}
