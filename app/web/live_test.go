package web_test

import (
	"html"
	"testing"
	"time"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestHomeTheInboxAndTheBellAreSentAgainOnlyWhenTheyHaveChanged(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	s.InReview(Note, `{}`)
	team, reviewer := s.SignIn(Alpha), s.SignIn(Reviewer2)
	poller := func(b *Session, page, pattern string) func() Reply {
		path := html.UnescapeString(b.Page(page).Find(pattern))
		return func() Reply { return Send(t, b.HTTP, "GET", s.URL+path, nil, "HX-Request", "true") }
	}
	home := poller(team, "/", `id="news"[^>]*hx-get="([^"]*)"`)
	inbox := poller(reviewer, "/inbox?team=alpha&q=&environment=dev", `id="inbox"[^>]*hx-get="([^"]*)"`)
	otherTeam := poller(s.SignIn(Beta), "/", `id="news"[^>]*hx-get="([^"]*)"`)
	bell := poller(reviewer, "/profile", `hx-get="(/notifications[^"]*)"`)

	s.Skip(2 * time.Minute) // The ages are no news.
	for _, poll := range []func() Reply{home, inbox, bell} {
		poll().Expect(204)
	}
	s.InReview("dev/alpha/note/two", `{}`)
	Absent(t, home().Expect(200, "note two").Body, "<html")
	inbox().Expect(200, "note two")
	bell().Expect(200, `class="count">2<`)
	otherTeam().Expect(204)
}
