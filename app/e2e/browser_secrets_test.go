//go:build lab

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestBrowserGivesASecretThatNoDraftKeepsAndRevealsAnother(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, WithLogins(t, nil, RandomPassword))
	_, key := newKey()
	b := openBrowser(t)
	b.do(chromedp.Navigate(s.URL))
	b.actAs(Alpha)
	b.do(chromedp.Navigate(s.URL + "/new/login"))
	b.fill("#input-name", "one")
	b.fill("#input-v-api_key", key)
	b.fill("#input-reason", "For a test")
	b.do(chromedp.Click(chromedp.CSS("#preset-0")))
	b.sees("#preview", "= 8")
	b.sees("#preview", "sutler: secret api_key")
	b.photograph("secret-form")
	draft := evaluate[string](b, "JSON.stringify(sessionStorage)")
	Contains(t, draft, "For a test")
	Absent(t, draft, key)
	b.follow("#submit")
	id := strings.TrimPrefix(evaluate[string](b, "location.pathname"), "/requests/")
	s.Land(s.Await(api.Request{ID: id}, "in_review"), "done")
	Equal(t, "the key, which was typed before the preset replaced the fields", s.Effects()[0], key)

	b.do(chromedp.Navigate(s.URL + "/resources/" + Login))
	b.photograph("secret-resource")
	b.follow(`[data-reveal="password"]`)
	b.sees("#secret", s.Effects()[1])
	b.photograph("secret-revealed")
	b.follow("#hide")
	b.do(chromedp.Click(chromedp.CSS("#rotate-fold summary")))
	b.follow("#rotate")
	b.sees("main", "Rotations of its secrets")
}

func TestLabMailHasNoCanary(t *testing.T) {
	t.Parallel()
	m := newMailpit(t)
	m.start("starttls")
	s := m.servingRepo(WithLogins(t, Company["sutler.hcl"], RandomPassword), "starttls", "").Start().MakeTokens()
	values, _ := newKey()
	s.Touch("fail-apply")
	r := s.Land(s.InReview(Login, values), "failed")
	s.Remove("fail-apply")
	s.Land(s.GoOn("retry", r, "in_review"), "done")
	var letters string
	Eventually(t, "the team has heard of both ends", func() bool {
		letters = fmt.Sprint(m.await(1))
		return strings.Contains(letters, "[Sutler] Ready to use") && strings.Contains(strings.ToLower(letters), "failed")
	})
	expectNoCanary(s, "in the mail", letters)
}
