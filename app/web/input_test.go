package web_test

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestAWrongValueIsNamedAtItsFieldAndTheFormKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	s := StartSandbox(t)
	browser := s.SignIn(Alpha)
	Contains(t, browser.Text("/new/dns"), `+ type        = "A" + ttl         = 300`)
	page := browser.Post("/new/bucket", BucketForm("My Data", "0")).Expect(422, `value="My Data"`, `value="The "golden" copy"`, "For <training></textarea>", "checked")
	Equal(t, "the module's words", page.Find(`id="problem-v-lifecycle_days"[^>]*>([^<]*)`),
		"Use a whole number of days from 1 to 3650, or leave it blank to keep objects permanently.")
	Contains(t, page.Find(`id="problem-name"[^>]*>([^<]*)`), "lower-case letters")

	for resource, tt := range map[string]struct{ values, location string }{
		"dev/alpha/bucket/a":  {`{"lifecycle_days": -1}`, "body.values.lifecycle_days"},
		"dev/alpha/bucket/b":  {`{"lifecycle_day": 9}`, "body.values.lifecycle_day"},
		"dev/alpha/bucket/c":  {`{"endpoint": "http://127.0.0.1:1"}`, "body.values.endpoint"},
		"dev/alpha/bucket/d":  {`{"team": "beta"}`, `body.values.team`},
		"dev/alpha/bucket/..": {`{}`, "body.name"},
		"dev/alpha/dns/e":     {`{}`, "body.values.records"},
		"dev/alpha/queue/f":   {`{}`, "body.kind"},
		"test/alpha/bucket/g": {`{}`, "body.environment"},
	} {
		refusal := s.Call(Alpha, "POST", "/requests", s.Submission("create", resource, tt.values)).Expect(422, `"location":"`+tt.location+`"`)
		Equal(t, "content type", refusal.Header.Get("Content-Type"), "application/problem+json")
	}
	huge := s.Submission("create", "dev/alpha/bucket/h", `{}`)
	huge.Reason = strings.Repeat("x", 2<<20)
	s.Call(Alpha, "POST", "/requests", huge).Expect(413)
	huge.Reason = strings.Repeat("x", 2001)
	s.Call(Alpha, "POST", "/requests", huge).Expect(422, "2000 characters")
	s.Call(Alpha, "GET", "/requests", nil).Expect(200, "[]")
}

func TestAFormThatWentStaleIsRefusedOnce(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	r, browser := s.InReview(Note, `{"gpus": 1}`), s.SignIn(Alpha)
	path := "/requests/" + r.ID + "/amend"
	form := url.Values{"seen": {browser.Page(path).Expect(200).Input("seen")}, "v.gpus": {"1"}, "v.text": {"mine"}}
	s.Amend(Reviewer1, r, `{"gpus": 8}`).Expect(200)
	form.Set("seen", browser.Post(path, form).Expect(409, "changed by someone else", `value="mine"`).Input("seen"))
	for range 2 { // The second is a double click.
		browser.Post(path, form).Expect(303)
	}
	Equal(t, "revision", s.Get(r).Revision, 3)
}

func TestARequestersTextStaysText(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	const text = "${1 + 1} $${kept} %{ if true }x%{ endif } \"q\" 'it' \\ `id` $(id) <script>alert(1)</script> [a](javascript:b) {{ .Name }}\n```\n# 한글 отчёты"
	quoted, err := json.Marshal(text)
	Must(t, err)
	submission := s.Submission("create", Note, `{"text": `+string(quoted)+`}`)
	submission.Reason = text + "\nSutler-Request: forged"
	r := s.Land(s.Await(s.Submit(Alpha, submission), "in_review"), "done")

	Equal(t, "what the engine read", s.Output(Note, "text"), text)
	Equal(t, "the commit's trailer", s.Git("log", "-1", "--format=%(trailers:key=Sutler-Request,valueonly)", "main^2"), r.ID)
	s.Write("outputs.env", s.Call(Alpha, "GET", "/resources/"+Note+"/outputs?format=env", nil).Expect(200).Body)
	sourced, err := Run(t, s.Scratch, nil, "sh", "-c", `. ./outputs.env && printf %s "$TEXT"`)
	Must(t, err)
	Equal(t, "what a shell reads from the dotenv", sourced, text)

	browser := s.SignIn(Alpha)
	for _, path := range []string{"/requests", "/requests/" + r.ID, "/merge-requests/1", "/teams/alpha", "/resources/" + Note, "/resources/" + Note + "/change"} {
		page := browser.Page(path).Expect(200, "<script>alert(1)</script>")
		if strings.Contains(page.Body, "<script>alert") || strings.Contains(page.Body, `href="javascript`) {
			t.Errorf("%s holds the text as markup", path)
		}
	}
}
