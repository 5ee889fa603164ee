package stories

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestOneTeamsBurstKeepsToTheWorkersAndTakesTurnsWithAnothers(t *testing.T) {
	t.Parallel()
	s := NewNotes(t, nil)
	s.Args = append(s.Args, "--workers=1")
	s.Engine.Hold("plan")
	s.Start()
	var asked []api.Request
	for _, name := range strings.Fields("a1 a2 a3 a4 a5 b1 b2") {
		who, team := Alpha, "alpha"
		if name[0] == 'b' {
			who, team = Beta, "beta"
		}
		asked = append(asked, s.Submit(who, s.Submission("create", fmt.Sprintf("dev/%s/note/%s", team, name), `{}`)))
		Eventually(t, "the first plan has begun", func() bool { return s.Engine.Count("plan") > 0 })
	}
	Equal(t, "plans begun", s.Engine.Count("plan"), 1)
	s.Engine.Release("plan")
	for i, r := range asked {
		asked[i] = s.Await(r, "in_review")
	}
	slices.SortFunc(asked, func(a, b api.Request) int { return a.MergeRequest.Number - b.MergeRequest.Number })
	var order []string
	for _, r := range asked {
		order = append(order, r.Name)
	}
	Equal(t, "the order", strings.Join(order, " "), "a1 a2 b1 a3 b2 a4 a5")
}
