package stories

import (
	"net/url"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

const pipeline = "alpha's pipeline"

func TestAServiceAccountAsksUnderItsOwnNameAndItsTokensMakerCannotApprove(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartCompany(t)
	rights := url.Values{"actions": {"create", "update"}, "environments": {"dev"}}
	s.Tokens[pipeline] = s.SignIn(Reviewer1).MakeServiceAccount("alpha/deploy", rights)
	const name = "deploy (service account of team alpha)"

	r := s.Await(s.Submit(pipeline, s.Submission("create", Note, `{}`)), "in_review")
	Equal(t, "the requester", r.RequestedBy, name)
	s.AwaitMergeRequest(r, name)
	s.Approve(pipeline, r).Expect(403, "A service account can never")
	s.Approve(Reviewer1, r).Expect(403, "with a token that you made")

	s.Decide(Reviewer2, "request-changes", r, api.Explanation{Reason: "Say more."}).Expect(200)
	s.Call(Alpha, "GET", "/notifications", nil).Expect(200, "Changes requested")
	Absent(t, s.Call(Beta, "GET", "/notifications", nil).Expect(200).Body, r.ID)
	s.Decide(pipeline, "retry", r, nil).Expect(200)
	s.Land(s.Await(r, "in_review"), "done")
	Contains(t, s.Git("log", "--format=%an <%ae>", "main"), name+" <deploy@alpha.service-account.invalid>")
	entry := s.AuditLog("action=request.submit")[0]
	Contains(t, entry.Actor+" "+entry.Via, name, "made by "+Reviewer1)

	// What is outside its rights, it can neither ask for, nor withdraw, nor find.
	removal := s.Submission("delete", Note, `{}`)
	s.Call(pipeline, "POST", "/requests", removal).Expect(403, "request these actions: create, update")
	s.Decide(pipeline, "cancel", s.AskTo("delete", Note), nil).Expect(403)
	inProd := s.Submission("create", "prod/alpha/note/one", `{}`)
	s.Call(pipeline, "POST", "/requests", inProd).Expect(403, "in dev")
	other := s.Submit(Alpha, inProd)
	Absent(t, s.Call(pipeline, "GET", "/requests", nil).Expect(200, r.ID).Body, other.ID)
	Absent(t, s.Call(pipeline, "GET", "/catalog", nil).Expect(200, `"dev"`).Body, `"prod"`)
}

func TestALaterTeamOfTheSameNameHasToResumeAServiceAccount(t *testing.T) {
	t.Parallel()
	s := StartCompany(t)
	s.Tokens[pipeline] = s.SignIn(Beta).MakeServiceAccount("beta/reader", nil)
	s.Call(pipeline, "GET", "/resources", nil).Expect(200)

	repo := s.Clone()
	repo.Replace("sutler.hcl", `team "beta"`, `team "gamma"`)
	repo.Push()
	s.Skip(time.Minute) // Nothing uses the token meanwhile, so only the chore can notice.
	Eventually(t, "the account is suspended", func() bool { return len(s.AuditLog("action=service_account.suspend")) == 1 })
	s.Call(pipeline, "GET", "/resources", nil).Expect(401, "no longer exists")
	Contains(t, s.SignIn(Admin).Text("/people"), "reader", "Its team no longer exists")

	repo.Replace("sutler.hcl", `team "gamma"`, `team "beta"`)
	repo.Push()
	s.Call(pipeline, "GET", "/resources", nil).Expect(401, "is suspended")
	member := s.SignIn(Beta)
	Contains(t, member.Text("/service-accounts/beta/reader"), "may belong to an earlier team")
	member.Post("/service-accounts/beta/reader/resume", nil).Expect(303)
	s.Call(pipeline, "GET", "/resources", nil).Expect(200)
}
