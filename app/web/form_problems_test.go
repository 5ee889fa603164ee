package web_test

import (
	"net/url"
	"strings"
	"testing"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestARefusedFormListsItsProblemsAndKeepsEachUntilItIsFixed(t *testing.T) {
	t.Parallel()
	b := StartSandbox(t).SignIn(Alpha)
	linked := func(page Reply) []string { return page.All(`<li><a href="#([^"]*)"`) }
	check := func(form url.Values) Reply {
		form.Set("intent", "check")
		return b.Post("/new/dns", form).Expect(200)
	}
	fresh := b.Page("/new/dns").Expect(200)
	Absent(t, check(filled(fresh)).Body, "Fill this in", "Say why")

	refused := b.Post("/new/dns", filled(fresh, "expires_at", "3m")).Expect(422, "was not submitted", "minutes or months")
	Equal(t, "the summary", linked(refused), []string{"input-name", "input-v-records", "input-reason", "input-expires_at"})

	placeholder := fresh.Find(`placeholder="([^"]*)" id="input-expires_at"`)
	typing := check(filled(refused, "name", "api", "expires_at", placeholder))
	Equal(t, "the summary after typing", linked(typing), []string{"input-v-records", "input-reason"})
	Contains(t, typing.Find(`id="problem-reason"[^>]*>([^<]*)`), "Say why")
	Contains(t, typing.Find(`id="lease">([^<]*)`), "(end of day, UTC)")
}

func TestAFormLinksToTheRequestOrResourceThatIsInItsWay(t *testing.T) {
	t.Parallel()
	s, id := StartSandbox(t), "dev/alpha/bucket/logs"
	b, resource := s.SignIn(Alpha), "/resources/"+id
	done := s.Land(s.InReview(id, `{"lifecycle_days": 90}`), "done")
	s.Engine.Hold("plan")
	blocker := func(page Reply) string { return page.Find(`href="([^"]*)">Go to th`) }

	Equal(t, "a name that is taken", blocker(b.Page("/new/bucket?environment=dev&name="+done.Name).Expect(200, "Choose another name")), resource)
	Equal(t, "a request that is closed", blocker(b.Page("/requests/"+done.ID+"/amend").Expect(409)), "/requests/"+done.ID)

	submit := func(path string) string {
		return b.Post(path, url.Values{"nonce": {path}, "reason": {"For a test"}, "v.lifecycle_days": {"120"}}).Expect(303).Header.Get("Location")
	}
	promotion := submit(resource + "/promote")
	for _, page := range []Reply{b.Page(resource + "/promote").Expect(200), b.Post(resource+"/promote", url.Values{"reason": {"Again"}}).Expect(409)} {
		Equal(t, "a second promotion", blocker(page), promotion)
		Absent(t, page.Body, "another name")
	}
	inProd := strings.Replace(resource, "/dev/", "/prod/", 1)
	Contains(t, b.Page(inProd+"/change").Expect(404).Body, `href="`+promotion+`"`)
	change := submit(resource + "/change")
	Equal(t, "a second change", blocker(b.Page(resource+"/change").Expect(200)), change)
}

func TestAFormWithoutANameFieldNeverAsksForAnotherName(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	s.Land(s.InReview(Note, `{}`), "done") // A note's unique name is the same in every environment.
	page := s.SignIn(Alpha).Page("/resources/"+Note+"/promote").Expect(200, "is taken by another resource")
	Absent(t, page.Body, "another name", "name: ")
}
