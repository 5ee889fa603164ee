package stories

import (
	"fmt"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func TestForgeWarnsOfAHandWrittenChangeThatRemovesAKindOrMovesAFile(t *testing.T) {
	tier.Long(t)
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		s := NewOnForge(t, start, nil).Open()
		s.Land(s.InReview("dev/alpha/note/one", `{}`), "done")
		open := s.InReview("dev/alpha/note/two", `{}`)

		clone := s.Site.Clone(t)
		clone.Git("checkout", "--quiet", "-b", "by-hand")
		clone.Replace("sutler.hcl", `kind "note" { module = "modules/note" }`, "")
		clone.Push()
		mr := api.Request{MergeRequest: &api.MergeRequest{Number: s.Site.OpenMR(forgetest.Colleague, "by-hand")}}
		page := fmt.Sprint("/hand-written/", mr.MergeRequest.Number)
		comment := s.AwaitComment(mr, `removes kind "note", which still has 1 resource and 1 open request.`).Comments[0]
		Contains(t, comment, "`dev/alpha/note/one`", "request "+open.ID+" for dev/alpha/note/two", "`sutler delete`")
		Contains(t, s.SignIn(Reviewer2).Text(page), "Leaves resources behind", "Open request for two")
		hidden := s.SignIn(ProdReviewer).Text(page)
		Contains(t, hidden, "not allowed to see")
		Absent(t, hidden, "alpha")

		// The warning follows the resources, without a push.
		s.Land(open, "done")
		s.AwaitComment(mr, "which still has 2 resources.")

		clone.Git("revert", "--no-edit", "HEAD")
		clone.Git("mv", "environments/dev/alpha", "environments/dev/beta")
		clone.Push()
		comment = s.AwaitComment(mr, "moves 1 resource's file to another team's folder").Comments[0]
		Contains(t, comment, "`dev/alpha/note/one to team beta`", "`sutler transfer`")
		Absent(t, comment, "This removes")
	})
}
