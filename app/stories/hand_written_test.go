package stories

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// withAccounts ties Maintainer to a reviewer, and Colleague to an engineer. dev is the body of that environment.
func withAccounts(t *testing.T, start forgetest.Start, dev string) OnForge {
	s := NewOnForge(t, start, nil)
	clone := s.Site.Clone(t)
	clone.Replace("sutler.hcl", `environment "dev" {}`, fmt.Sprintf("environment \"dev\" { %s }\nforge_accounts = { %q = %q, %q = %q }", dev,
		s.Site.Login(forgetest.Maintainer), Reviewer2+"@example.com", s.Site.Login(forgetest.Colleague), Alpha+"@example.com"))
	clone.Push()
	return s.Open()
}

func TestForgePlansAHandWrittenChangeOnlyOnceAReviewerReleasesItsCommit(t *testing.T) {
	tier.Long(t)
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		s := withAccounts(t, start, "")
		for _, name := range []string{"one", "two", "three"} {
			s.Land(s.InReview("dev/alpha/note/"+name, `{}`), "done")
		}
		plans, clone := s.Engine.Count("plan"), s.Site.Clone(t)
		clone.Git("checkout", "--quiet", "-b", "by-hand")
		clone.Write("environments/dev/alpha/note/two.tfvars", "gpus = 2\n")
		first := clone.Push()
		mr := api.Request{MergeRequest: &api.MergeRequest{Number: s.Site.OpenMR(forgetest.Colleague, "by-hand")}}
		page := fmt.Sprint("/hand-written/", mr.MergeRequest.Number)
		comment := s.AwaitComment(mr, "affects **1 resource**").Comments[0]
		Contains(t, comment, "dev/alpha/note/two", "Not planned", s.URL+page)
		Equal(t, "plans before the first release", s.Engine.Count("plan"), plans)
		forgetest.NextSecond(t)
		s.Site.Comment(forgetest.Maintainer, mr.MergeRequest.Number, "sutler plan")
		s.AwaitComment(mr, "**Plans:** 1 to update.")
		plans = s.Engine.Count("plan")

		clone.Write("modules/note/more.tf", `resource "terraform_data" "more" { count = var.name == "one" ? 1 : 0 }`)
		second := clone.Push()
		s.AwaitComment(mr, "affects **3 resources**")
		s.Site.Comment(forgetest.Colleague, mr.MergeRequest.Number, "sutler plan "+second)
		s.AwaitComment(mr, "only from a platform reviewer")
		s.Site.Comment(forgetest.Maintainer, mr.MergeRequest.Number, "sutler plan "+first)
		s.AwaitComment(mr, "another commit than the newest")
		s.SignIn(Reviewer2).Post(page+"/release", url.Values{"commit": {first}}).Expect(409)
		s.SignIn(ProdReviewer).Post(page+"/release", url.Values{"commit": {second}}).Expect(403)
		Absent(t, s.SignIn(ProdReviewer).Text(page), "alpha")
		Equal(t, "plans before the release", s.Engine.Count("plan"), plans)

		s.Site.Comment(forgetest.Maintainer, mr.MergeRequest.Number, " Sutler  PLAN "+second[:12]+"\r\n")
		Contains(t, s.AwaitComment(mr, "**Plans:** 1 unchanged, 2 to update.").Comments[0], "` dev/alpha/note/one ` to update")
		Contains(t, s.SignIn(Reviewer2).Text(page), "terraform_data.more[0]", Reviewer2+" allowed its plan")
		Contains(t, s.SignIn(Admin).Text("/audit?action=merge_request.release"), second, "a comment by")

		// A later push is not released by what came before it.
		plans = s.Engine.Count("plan")
		clone.Write("modules/note/more.tf", `resource "terraform_data" "more" { count = var.name == "one" ? 1 : -1 }`)
		third := clone.Push()
		Contains(t, s.AwaitComment(mr, third[:8]).Comments[0], "Not planned")
		forgetest.NextSecond(t)
		s.Site.Comment(forgetest.Maintainer, mr.MergeRequest.Number, "sutler plan")
		s.AwaitComment(mr, "another commit than the newest")
		Equal(t, "plans after a push", s.Engine.Count("plan"), plans)
		b := s.SignIn(Reviewer2)
		Contains(t, b.Text("/hand-written"), "by-hand", "Waiting for a reviewer")
		b.Post(page+"/release", url.Values{"commit": {b.Page(page).Input("commit")}}).Expect(303)
		s.AwaitComment(mr, "1 to update, 2 could not be planned")
		Contains(t, b.Text(page), "Invalid count argument")

		s.Site.Protect(forgetest.Rules{})
		Equal(t, "merged", s.Site.MergeMR(mr.MergeRequest.Number), true)
		s.AwaitComment(mr, "Merged, and not applied")
		Contains(t, b.Text("/attention"), "Request to apply it to all", "was changed in the repository")
		Equal(t, "applies", s.Engine.Count("apply"), 3)
	})
}

func TestForgeTakesAReviewersCommentForAPressOnApply(t *testing.T) {
	tier.Long(t)
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		s := withAccounts(t, start, `apply = "manual"`)
		press := func(r api.Request, who, words string) {
			forgetest.NextSecond(t)
			s.Site.Comment(who, r.MergeRequest.Number, words)
		}
		r := s.InReview(Note, `{}`)
		s.AwaitComment(r, "In review")
		press(r, forgetest.Maintainer, "sutler apply") // Too early.
		forgetest.NextSecond(t)
		s.Approve(Reviewer1, r).Expect(200)
		s.AwaitComment(r, "`sutler apply`")
		press(r, forgetest.Maintainer, "Shall I type sutler apply?")
		press(r, forgetest.Colleague, "sutler apply")
		s.AwaitComment(r, "**Not applied:** A comment counts only from a platform reviewer")
		Equal(t, "effects", s.Read("effects"), "")
		press(r, forgetest.Maintainer, "`sutler apply`")
		s.AwaitComment(r, "Done")
		Contains(t, s.SignIn(Alpha).Text("/requests/"+r.ID), Reviewer2+" pressed Apply")

		r = s.Await(s.AskTo("delete", Note), "in_review")
		s.AwaitComment(r, "In review")
		s.Decide(Reviewer1, "approve", r, api.Consent{Seal: r.Seal, Confirm: "one"}).Expect(200)
		press(r, forgetest.Maintainer, "sutler apply")
		s.AwaitComment(r, "Confirm with `sutler apply one`")
		press(r, forgetest.Maintainer, "sutler apply one")
		s.AwaitComment(r, "It is deleted")
	})
}

func TestForgeSharesThePlanOfAHandWrittenChangeOutAmongAMapsEntries(t *testing.T) {
	tier.Long(t)
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		files := testrepo.Existing(t)
		_, store, _ := strings.Cut(string(files["sutler.hcl"]), `kind "store"`)
		files["sutler.hcl"] = fmt.Appendf(nil, "%s\nkind \"store\" %s", Company["sutler.hcl"], store)
		s := NewOnForge(t, start, files).Open()
		for n, values := range []string{`{"size": 5}`, `{"readers": ["ci"]}`, `{}`} {
			s.Land(s.InReview(fmt.Sprint("dev/alpha/store/s", n), values), "done")
		}
		clone := s.Site.Clone(t)
		clone.Git("checkout", "--quiet", "-b", "by-hand")
		clone.Replace(StoresFile, "5", "7")
		clone.Replace(StoresFile, `["ci"]`, "[]")
		clone.Write("stacks/storage/more.tf", `resource "terraform_data" "of_nobody" {}`)
		commit := clone.Push()
		mr := api.Request{MergeRequest: &api.MergeRequest{Number: s.Site.OpenMR(forgetest.Colleague, "by-hand")}}
		s.AwaitComment(mr, "affects **3 resources**")

		s.SignIn(Reviewer2).Post(fmt.Sprint("/hand-written/", mr.MergeRequest.Number, "/release"), url.Values{"commit": {commit}}).Expect(303)
		Contains(t, s.AwaitComment(mr, "**Plans:**").Comments[0],
			"` dev/alpha/store/s0 ` to update", "` dev/alpha/store/s1 ` to destroy in whole or part", "1 unchanged", "1 to create")
	})
}
