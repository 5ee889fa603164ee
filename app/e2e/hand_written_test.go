package e2e

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
)

// withAccounts ties Maintainer to a reviewer, and Colleague to an engineer. dev is the body of that environment.
func withAccounts(t *testing.T, start forgetest.Start, dev string) sited {
	s := newSited(t, start, nil)
	clone := s.site.Clone(t)
	clone.Replace("sutler.hcl", `environment "dev" {}`, fmt.Sprintf("environment \"dev\" { %s }\nforge_accounts = { %q = %q, %q = %q }", dev,
		s.site.Login(forgetest.Maintainer), reviewer2+"@example.com", s.site.Login(forgetest.Colleague), alpha+"@example.com"))
	clone.Push()
	return s.open()
}

func TestForgePlansAHandWrittenChangeOnlyOnceAReviewerReleasesItsCommit(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := withAccounts(t, start, "")
		for _, name := range []string{"one", "two", "three"} {
			s.land(s.inReview("dev/alpha/note/"+name, `{}`), "done")
		}
		plans, clone := s.read("plans"), s.site.Clone(t)
		clone.Git("checkout", "--quiet", "-b", "by-hand")
		clone.Write("environments/dev/alpha/note/two.tfvars", "gpus = 2\n")
		first := clone.Push()
		mr := api.Request{MergeRequest: &api.MergeRequest{Number: s.site.OpenMR(forgetest.Colleague, "by-hand")}}
		page := fmt.Sprint("/hand-written/", mr.MergeRequest.Number)
		comment := s.awaitComment(mr, "affects **1 resource**").Comments[0]
		contains(t, comment, "dev/alpha/note/two", "Not planned", s.URL+page)
		equal(t, "plans before the first release", s.read("plans"), plans)
		forgetest.NextSecond(t)
		s.site.Comment(forgetest.Maintainer, mr.MergeRequest.Number, "sutler plan")
		s.awaitComment(mr, "**Plans:** 1 to update.")
		plans = s.read("plans")

		clone.Write("modules/note/more.tf", `resource "terraform_data" "more" { count = var.name == "one" ? 1 : 0 }`)
		second := clone.Push()
		s.awaitComment(mr, "affects **3 resources**")
		s.site.Comment(forgetest.Colleague, mr.MergeRequest.Number, "sutler plan "+second)
		s.awaitComment(mr, "only from a platform reviewer")
		s.site.Comment(forgetest.Maintainer, mr.MergeRequest.Number, "sutler plan "+first)
		s.awaitComment(mr, "another commit than the newest")
		s.signIn(reviewer2).post(page+"/release", url.Values{"commit": {first}}).expect(409)
		s.signIn(prodReviewer).post(page+"/release", url.Values{"commit": {second}}).expect(403)
		absent(t, s.signIn(prodReviewer).text(page), "alpha")
		equal(t, "plans before the release", s.read("plans"), plans)

		s.site.Comment(forgetest.Maintainer, mr.MergeRequest.Number, " Sutler  PLAN "+second[:12]+"\r\n")
		contains(t, s.awaitComment(mr, "**Plans:** 1 unchanged, 2 to update.").Comments[0], "` dev/alpha/note/one ` to update")
		contains(t, s.signIn(reviewer2).text(page), "terraform_data.more[0]", reviewer2+" released it")
		contains(t, s.signIn(admin).text("/audit?action=merge_request.release"), second, "a comment by")

		// A later push is not released by what came before it.
		plans = s.read("plans")
		clone.Write("modules/note/more.tf", `resource "terraform_data" "more" { count = var.name == "one" ? 1 : -1 }`)
		third := clone.Push()
		contains(t, s.awaitComment(mr, third[:8]).Comments[0], "Not planned")
		forgetest.NextSecond(t)
		s.site.Comment(forgetest.Maintainer, mr.MergeRequest.Number, "sutler plan")
		s.awaitComment(mr, "another commit than the newest")
		equal(t, "plans after a push", s.read("plans"), plans)
		b := s.signIn(reviewer2)
		contains(t, b.text("/hand-written"), "by-hand", "Not released")
		b.post(page+"/release", url.Values{"commit": {b.page(page).input("commit")}}).expect(303)
		s.awaitComment(mr, "1 to update, 2 could not be planned")
		contains(t, b.text(page), "Invalid count argument")

		s.site.Protect(forgetest.Rules{})
		equal(t, "merged", s.site.MergeMR(mr.MergeRequest.Number), true)
		s.awaitComment(mr, "Merged, and not applied")
		contains(t, b.text("/attention"), "Ask to sync all", "values in git are not the ones")
		equal(t, "applies", strings.Count(s.read("applies"), "apply"), 3)
	})
}

func TestForgeTakesAReviewersCommentForAPressOnApply(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := withAccounts(t, start, `apply = "manual"`)
		press := func(r api.Request, who, words string) {
			forgetest.NextSecond(t)
			s.site.Comment(who, r.MergeRequest.Number, words)
		}
		r := s.inReview(note, `{}`)
		s.awaitComment(r, "In review")
		press(r, forgetest.Maintainer, "sutler apply") // Too early.
		forgetest.NextSecond(t)
		s.approve(reviewer1, r).expect(200)
		s.awaitComment(r, "`sutler apply`")
		press(r, forgetest.Maintainer, "Shall I type sutler apply?")
		press(r, forgetest.Colleague, "sutler apply")
		s.awaitComment(r, "**Not applied:** A comment counts only from a platform reviewer")
		equal(t, "effects", s.read("effects"), "")
		press(r, forgetest.Maintainer, "`sutler apply`")
		s.awaitComment(r, "Done")
		contains(t, s.signIn(alpha).text("/requests/"+r.ID), reviewer2+" pressed Apply")

		r = s.await(s.askTo("delete", note), "in_review")
		s.awaitComment(r, "In review")
		s.decide(reviewer1, "approve", r, api.Consent{Seal: r.Seal, Confirm: "one"}).expect(200)
		press(r, forgetest.Maintainer, "sutler apply")
		s.awaitComment(r, "Confirm with `sutler apply one`")
		press(r, forgetest.Maintainer, "sutler apply one")
		s.awaitComment(r, "It is deleted")
	})
}
