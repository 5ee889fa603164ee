package stories

import (
	"net/url"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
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
	inProd := s.Submission("create", "prod/alpha/note/two", `{}`)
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

func TestAServiceAccountReachesNoActionThroughAnother(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartNotes(t, scaffold.Files{"environments/dev/alpha/note/by-hand.tfvars": []byte("gpus = 1\n")})
	s.Engine.Hold("plan")
	member := s.SignIn(Alpha)
	s.Tokens["creator"] = member.MakeServiceAccount("alpha/creator", url.Values{"actions": {"create"}})
	s.Tokens["syncer"] = member.MakeServiceAccount("alpha/syncer", url.Values{"actions": {"sync"}})
	const beyond = "may not do that"

	r := s.Submit("creator", s.Submission("create", Note, `{}`))
	s.Decide("creator", "forget", r, nil).Expect(403, beyond)
	s.Amend("syncer", r, `{"gpus": 1}`).Expect(403, beyond)
	s.Call("syncer", "POST", "/resources/"+Note+"/leases/"+r.ID+"/extend", nil).Expect(403, beyond)
	s.Call("syncer", "POST", "/requests", s.Submission("sync", "dev/alpha/note/by-hand", `{}`)).Expect(403, beyond) // That would create it.
	s.Call("creator", "POST", "/requests", s.Submission("transfer", Note, `{}`)).Expect(403, "can never")
	s.Decide("creator", "cancel", r, nil).Expect(200)
}
