package web_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestRequestsAreSearchedAsPeopleTypeAndPagedWithTheirFilters(t *testing.T) {
	t.Parallel()
	s := NewNotes(t, nil)
	s.Engine.Hold("plan")
	s.Start()
	for resource, reason := range map[string]string{"dev/alpha/note/russian": "Еженедельные ОТЧЁТЫ", "prod/alpha/note/korean": "한글 100% of a_b", "dev/alpha/note/plain": "1000 of acb"} {
		submission := s.Submission("create", resource, `{}`)
		submission.Reason = reason
		s.Submit(Reviewer1, submission)
	}
	s.Submit(Beta, s.Submission("create", "dev/beta/note/theirs", `{}`))
	for i := range 52 {
		s.Decide(Alpha, "cancel", s.Submit(Alpha, s.Submission("create", fmt.Sprint("dev/alpha/note/n", i), `{}`)), nil).Expect(200)
	}
	b := s.SignIn(Alpha)
	for query, want := range map[string]string{
		"q=" + url.QueryEscape("  отчёты   еженедельные "):             "russian",
		"q=" + url.QueryEscape("\u1112\u1161\u11ab\u1100\u1173\u11af"): "korean",
		"q=100%25": "korean", "q=a_b": "korean", "q=theirs": "", "q=%00%ff'": "", "q=PLAIN+reviewer-1": "plain", "environment=+Prod": "korean", "environment=%25": "",
		"kind=bucket": "", "phase=Open&q=acb": "plain", "phase=open&mine=true": "", "phase=cancelled&q=n51": "n51",
	} {
		Equal(t, "found by "+query, titles(b, "/requests?"+query), want)
	}
	b.Page("/requests?phase=finished").Expect(422, "Choose open")
	overseer := s.SignIn(Admin)
	for _, path := range []string{"/requests", "/inbox", "/resources", "/teams", "/teams/alpha", "/people", "/tokens", b.Page("/requests").Find(`class="title" href="([^"]*)"`)} {
		overseer.Page(path + "?kind=note&q=" + strings.Repeat("a+", 100)).Expect(200)
		overseer.Page(path+"?q="+strings.Repeat("a+", 101)).Expect(422, "200 characters")
	}
	Equal(t, "people found by a role", overseer.Page("/people?q=REVIEWER+alpha").All(`id="user-\w+"><div><strong>([^<]*)`), []string{Reviewer1})

	first := b.Page("/requests?mine=true&q=test&environment=dev").Expect(200, `value="test"`, `<option value="dev" selected>`, `value="true" checked`)
	older := first.Find(`rel="next" href="([^"]*)"`)
	Equal(t, "the second page", titles(b, older), "n1 n0")
	Equal(t, "the way back", b.Page(older).Find(`rel="prev" href="([^"]*)"`), "/requests?environment=dev&mine=true&q=test")
	listed, err := s.CLI(Alpha, "list", "--mine", "--phase", "cancelled", "--limit", "51", "--json")
	Must(t, err)
	Equal(t, "listed by the command", len(Decode[[]api.Request](Reply{T: t, Body: listed})), 51)
}
