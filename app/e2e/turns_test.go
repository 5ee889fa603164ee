package e2e

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
)

func TestOneTeamsBurstKeepsToTheWorkersAndTakesTurnsWithAnothers(t *testing.T) {
	t.Parallel()
	s := newNotes(t, nil)
	s.args = append(s.args, "--workers=1")
	s.hold("hold-plan")
	s.start()
	var asked []api.Request
	for _, name := range strings.Fields("a1 a2 a3 a4 a5 b1 b2") {
		who, team := alpha, "alpha"
		if name[0] == 'b' {
			who, team = beta, "beta"
		}
		asked = append(asked, s.submit(who, s.wish("create", fmt.Sprintf("dev/%s/note/%s", team, name), `{}`)))
		eventually(t, "the first plan has begun", func() bool { return s.read("plans") != "" })
	}
	equal(t, "plans begun", s.read("plans"), "plan\n")
	s.release("hold-plan")
	for i, r := range asked {
		asked[i] = s.await(r, "in_review")
	}
	slices.SortFunc(asked, func(a, b api.Request) int { return a.MergeRequest.Number - b.MergeRequest.Number })
	var order []string
	for _, r := range asked {
		order = append(order, r.Name)
	}
	equal(t, "the order", strings.Join(order, " "), "a1 a2 b1 a3 b2 a4 a5")
}

var livePath = regexp.MustCompile(`hx-get="([^"]*/live\?[^"]*)"`)

func TestAPageThatWaitsForNewsGetsNoneOrTheNextVersion(t *testing.T) {
	t.Parallel()
	s := newNotes(t, nil)
	s.hold("hold-plan")
	r := s.start().submit(alpha, s.wish("create", note, `{}`))
	eventually(t, "only the plan is missing", func() bool { return s.read("plans") != "" && s.get(r).MergeRequest != nil })
	b := s.signIn(alpha)
	live := html.UnescapeString(b.page("/requests/" + r.ID).find(livePath.String()))
	b.page(live).expect(204)
	s.signIn(beta).page(live).expect(404)
	s.release("hold-plan")
	s.await(r, "in_review")
	b.page(live).expect(200, "In review")
}
