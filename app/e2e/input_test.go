package e2e

import (
	"encoding/json"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
)

func bucketForm(name, days string) url.Values {
	return url.Values{
		"environment": {"dev"}, "team": {"alpha"}, "name": {name}, "nonce": {"n1"}, "reason": {"For <training>"},
		"v.lifecycle_days": {days}, "v.description": {`The "golden" copy`}, "v.versioning": {"false", "true"},
	}
}

func TestAWrongValueIsNamedAtItsFieldAndTheFormKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	s := startSandbox(t)
	browser := s.signIn(alpha)
	contains(t, browser.text("/new/dns"), `+ type        = "A" + ttl         = 300`)
	page := browser.post("/new/bucket", bucketForm("My Data", "0")).expect(422, `value="My Data"`, `value="The "golden" copy"`, "For <training></textarea>", "checked")
	equal(t, "the module's words", page.find(`id="problem-v-lifecycle_days"[^>]*>([^<]*)`),
		"Use a whole number of days from 1 to 3650, or leave it blank to keep objects for good.")
	contains(t, page.find(`id="problem-name"[^>]*>([^<]*)`), "lower-case letters")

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
		refusal := s.call(alpha, "POST", "/requests", s.wish("create", resource, tt.values)).expect(422, `"location":"`+tt.location+`"`)
		equal(t, "content type", refusal.header.Get("Content-Type"), "application/problem+json")
	}
	huge := s.wish("create", "dev/alpha/bucket/h", `{}`)
	huge.Reason = strings.Repeat("x", 2<<20)
	s.call(alpha, "POST", "/requests", huge).expect(413)
	huge.Reason = strings.Repeat("x", 2001)
	s.call(alpha, "POST", "/requests", huge).expect(422, "2000 characters")
	s.call(alpha, "GET", "/requests", nil).expect(200, "[]")
}

func TestATakenNameIsRefusedAtSubmit(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	check := func(own string) {
		t.Helper()
		s.call(alpha, "POST", "/requests", s.wish("create", "dev/alpha/note/ ONE ", `{}`)).expect(409, "body.name", own)
		other := s.call(beta, "POST", "/requests", s.wish("create", "prod/beta/note/one", `{}`)).expect(409, "The note one is taken")
		equal(t, "the refusal names the holder", strings.Contains(other.body, "alpha"), false)
	}
	r := s.inReview(note, `{}`)
	check("has already asked for")
	s.land(r, "done")
	check("already has")
}

func TestSubmittingTwiceMakesOneRequest(t *testing.T) {
	t.Parallel()
	s := startSandbox(t)
	browser, wish := s.signIn(alpha), s.wish("create", "dev/alpha/quota/twice", `{"gpus": 1}`)
	pages, calls := make([]reply, 4), make([]reply, 4)
	var clicks sync.WaitGroup
	for i := range pages {
		clicks.Go(func() { pages[i] = browser.post("/new/bucket", bucketForm(" Datasets ", "90 days")) })
		clicks.Go(func() { calls[i] = s.call(alpha, "POST", "/requests", wish, "Idempotency-Key", "k1") })
	}
	clicks.Wait()
	for i := range pages {
		equal(t, "where the form leads", pages[i].expect(303).header.Get("Location"), pages[0].header.Get("Location"))
		equal(t, "what the API answers", calls[i].expect(201).header.Get("Location"), calls[0].header.Get("Location"))
	}
	wish.Name = "other"
	s.call(alpha, "POST", "/requests", wish, "Idempotency-Key", "k1").expect(409, "different request")

	all := decode[[]api.Request](s.call(alpha, "GET", "/requests", nil))
	equal(t, "requests", len(all), 2)
	for _, r := range all {
		s.await(r, "in_review")
	}
	equal(t, "branches", len(strings.Fields(s.git("branch", "--list", "sutler/*"))), 2)
	browser.page("/merge-requests/3").expect(404)

	first := s.call(alpha, "GET", "/requests?limit=1", nil)
	next := strings.TrimPrefix(strings.Split(first.header.Get("Link"), ">")[0], "<"+s.URL+"/api/v1")
	second := s.call(alpha, "GET", next, nil)
	equal(t, "two pages", []string{decode[[]api.Request](first)[0].ID, decode[[]api.Request](second)[0].ID}, []string{all[0].ID, all[1].ID})
	equal(t, "a link after the last page", second.header.Get("Link"), "")
}

func TestAFormThatWentStaleIsRefusedOnce(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	r, browser := s.inReview(note, `{"gpus": 1}`), s.signIn(alpha)
	path := "/requests/" + r.ID + "/amend"
	form := url.Values{"seen": {browser.page(path).expect(200).input("seen")}, "v.gpus": {"1"}, "v.text": {"mine"}}
	s.amend(reviewer1, r, `{"gpus": 8}`).expect(200)
	form.Set("seen", browser.post(path, form).expect(409, "changed by someone else", `value="mine"`).input("seen"))
	for range 2 { // The second is a double click.
		browser.post(path, form).expect(303)
	}
	equal(t, "revision", s.get(r).Revision, 3)
}

func TestARequestersTextStaysText(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	const text = "${1 + 1} $${kept} %{ if true }x%{ endif } \"q\" 'it' \\ `id` $(id) <script>alert(1)</script> [a](javascript:b) {{ .Name }}\n```\n# 한글 отчёты"
	quoted, err := json.Marshal(text)
	must(t, err)
	wish := s.wish("create", note, `{"text": `+string(quoted)+`}`)
	wish.Reason = text + "\nSutler-Request: forged"
	r := s.land(s.await(s.submit(alpha, wish), "in_review"), "done")

	equal(t, "what the engine read", s.output(note, "text"), text)
	equal(t, "the commit's trailer", s.git("log", "-1", "--format=%(trailers:key=Sutler-Request,valueonly)", "main^2"), r.ID)
	s.write("outputs.env", s.call(alpha, "GET", "/resources/"+note+"/outputs?format=env", nil).expect(200).body)
	sourced, err := run(t, s.scratch, nil, "sh", "-c", `. ./outputs.env && printf %s "$TEXT"`)
	must(t, err)
	equal(t, "what a shell reads from the dotenv", sourced, text)

	browser := s.signIn(alpha)
	for _, path := range []string{"/requests", "/requests/" + r.ID, "/merge-requests/1", "/teams/alpha", "/resources/" + note, "/resources/" + note + "/change"} {
		page := browser.page(path).expect(200, "<script>alert(1)</script>")
		if strings.Contains(page.body, "<script>alert") || strings.Contains(page.body, `href="javascript`) {
			t.Errorf("%s holds the text as markup", path)
		}
	}
}
