package e2e

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func costlyForm(name, field, typed string) url.Values {
	return url.Values{"environment": {"dev"}, "team": {"alpha"}, "name": {name}, "nonce": {name}, "reason": {"For a test"}, "v." + field: {typed}}
}

func numberedLines(n int) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, "h%d\n", i)
	}
	return lines.String()
}

// BenchmarkLongList previews a list, submits it, and opens the request's page. Plans are held back, since they are the engine's work.
func BenchmarkLongList(b *testing.B) {
	for _, n := range []int{800, 8000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			s := StartNotes(b, CostlyFiles(b))
			s.Engine.Hold("plan")
			browser, round := s.SignIn(Alpha), 0
			for b.Loop() {
				round++
				form := costlyForm(fmt.Sprint("list-", round), "names", numberedLines(n))
				form.Set("intent", "check")
				browser.Post("/new/costly", form).Expect(200)
				form.Del("intent")
				browser.Page(browser.Post("/new/costly", form).Expect(303).Header.Get("Location")).Expect(200)
			}
		})
	}
}
