package stories

import (
	"bytes"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

const (
	apiService   = "dev/alpha/service/api"
	wwwAlias     = "dev/alpha/alias/www"
	wwwAliasFile = "environments/dev/alpha/alias/www.tfvars"
	pointsToAPI  = `{"points_to": {"ref": "` + apiService + `"}}`
)

// startLinked starts a server on which team alpha has the service api.
func startLinked(t *testing.T) *Server {
	t.Helper()
	s := StartNotes(t, testrepo.Linked(t))
	s.Land(s.InReview(apiService, `{}`), "done")
	return s
}

func updateInReview(s *Server, resource, values string) api.Request {
	s.T.Helper()
	return s.Await(s.Submit(Alpha, s.Submission("update", resource, values)), "in_review")
}

func removal(s *Server, action, resource string) api.Submission {
	submission := s.Submission(action, resource, `{}`)
	submission.Confirm = submission.Name
	return submission
}

func TestAFieldTakesAnotherResourcesOutputAndKeepsThatFromBeingDeleted(t *testing.T) {
	t.Parallel()
	s := startLinked(t)
	s.Land(s.Await(s.Submit(Beta, s.Submission("create", "dev/beta/hop/theirs", `{}`)), "in_review"), "done")
	for values, refusal := range map[string]string{
		`{"points_to": "typed.example"}`:                       "no value of its own",
		`{"points_to": {"ref": "dev/alpha/service/missing"}}`:  "There is no resource dev/alpha/service/missing",
		`{"points_to": {"ref": "prod/alpha/service/api"}}`:     "another environment",
		`{"points_to": {"ref": "dev/beta/hop/theirs"}}`:        "of the type service",
		`{"points_to": {"ref": "a/b/c"}}`:                      "not the address",
		`{"points_to": {"ref": "` + apiService + `", "x": 1}}`: "body.values.points_to",
	} {
		s.Call(Alpha, "POST", "/requests", s.Submission("create", wwwAlias, values)).Expect(422, refusal)
	}
	for _, name := range []string{"theirs", "missing"} { // The answer does not tell whether another team has it.
		values := `{"next": {"ref": "beta/` + name + `"}}`
		s.Call(Alpha, "POST", "/requests", s.Submission("create", "dev/alpha/hop/one", values)).Expect(422, "team alpha's own resources")
	}

	b := s.SignIn(Alpha)
	Equal(t, "the choices", b.Page("/new/alias").Expect(200).All(`<option value="(dev/[^"]*)"`), []string{apiService})
	r := b.Send("/new/alias", "name", "www", "v.points_to", " API ")
	s.Call(Alpha, "POST", "/requests", removal(s, "delete", apiService)).Expect(409, wwwAlias)
	s.Land(r, "done")
	Contains(t, s.OnMainText(wwwAliasFile), "# sutler: link points_to = "+apiService+" host\n", `points_to = "api.blue.dev.test"`)
	Equal(t, "both sides", [][]string{s.Resource(wwwAlias).Uses, s.Resource(apiService).UsedBy}, [][]string{{apiService}, {wwwAlias}})
	b.Page("/resources/"+apiService).Expect(200, `<svg class="graph"`, `href="/resources/`+wwwAlias+`"`, `id="in-use"`)
	Equal(t, "the form of a change", b.Page("/resources/"+wwwAlias+"/change").Find(`list="choices-v-points_to" value="([^"]*)"`), apiService)
	for _, action := range []string{"delete", "forget"} {
		s.Call(Alpha, "POST", "/requests", removal(s, action, apiService)).Expect(409, wwwAlias)
	}

	// A script that sends back the values that it has read keeps the reference.
	s.Land(updateInReview(s, wwwAlias, `{"points_to": "api.blue.dev.test", "ttl": 5}`), "done")
	Equal(t, "what it uses after a change", s.Resource(wwwAlias).Uses, []string{apiService})

	s.Land(s.Await(s.AskTo("delete", wwwAlias), "in_review"), "done")
	deletion := s.AskTo("delete", apiService)
	s.Call(Alpha, "POST", "/requests", s.Submission("create", wwwAlias, pointsToAPI)).Expect(422, "open request to remove")
	s.Land(s.Await(deletion, "in_review"), "done")
}

func TestReferencesCannotFormACycle(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, testrepo.Linked(t))
	s.Land(s.InReview("dev/alpha/hop/a", `{}`), "done")
	s.Land(s.InReview("dev/alpha/hop/b", `{"next": {"ref": "a"}}`), "done")
	s.Land(s.InReview("dev/alpha/hop/c", `{"next": {"ref": "b"}}`), "done")
	s.Call(Alpha, "POST", "/requests", s.Submission("update", "dev/alpha/hop/a", `{"next": {"ref": "c"}}`)).Expect(422, "depend on each other")
	s.Call(Alpha, "POST", "/requests", s.Submission("update", "dev/alpha/hop/a", `{"next": {"ref": "a"}}`)).Expect(422, "cannot use itself")

	s.Land(s.SignIn(Alpha).Send("/resources/dev/alpha/hop/b/change", "v.next", ""), "done")
	Absent(t, s.OnMainText("environments/dev/alpha/hop/b.tfvars"), "link", "hop-a")
	updateInReview(s, "dev/alpha/hop/a", `{"next": {"ref": "c"}}`)
}

func TestAValueCannotBeKeptWithoutItsReference(t *testing.T) {
	t.Parallel()
	s := startLinked(t)
	const hop = "dev/alpha/hop/one"
	first := s.Land(s.InReview(hop, `{}`), "done")
	s.Land(updateInReview(s, hop, `{"service": {"ref": "api"}}`), "done")
	rollBack := s.Submission("update", hop, `{"service": "api.blue.dev.test"}`)
	rollBack.RollBackTo = first.ID
	s.Call(Alpha, "POST", "/requests", rollBack).Expect(422, "no value of its own")
}

func TestAFixedFieldAndAnExtensionKeepTheOldOutputAndStayOutOfSync(t *testing.T) {
	t.Parallel()
	files := testrepo.Linked(t)
	files["modules/alias/form.hcl"] = bytes.Replace(files["modules/alias/form.hcl"], []byte("  reference"), []byte("fixed = true\nreference"), 1)
	s := StartNotes(t, files)
	s.Land(s.InReview(apiService, `{}`), "done")
	temporary := s.Submission("create", wwwAlias, pointsToAPI)
	temporary.ExpiresAt = "for 3 days"
	lease := s.Land(s.Await(s.Submit(Alpha, temporary), "in_review"), "done")
	s.Land(updateInReview(s, apiService, `{"zone": "green"}`), "done")

	s.Call(Alpha, "POST", "/requests", s.Submission("sync", wwwAlias, `{}`)).Expect(422, "cannot be changed once the resource exists")
	s.Land(updateInReview(s, wwwAlias, `{"ttl": 5}`), "done")
	s.Land(s.SignIn(Alpha).Send("/resources/"+wwwAlias+"/leases/"+lease.ID+"/extend"), "done")
	Equal(t, "the alias", []string{s.Resource(wwwAlias).Sync, s.Output(wwwAlias, "target")}, []string{"out_of_sync", "api.blue.dev.test"})
}

func TestAChangedOutputPutsItsUsersOutOfSync(t *testing.T) {
	t.Parallel()
	s := startLinked(t)
	s.Land(s.InReview(wwwAlias, pointsToAPI), "done")

	harmless := updateInReview(s, apiService, `{"replicas": 2}`)
	Equal(t, "whom more replicas put out of sync", s.Detail(Reviewer2, harmless).PutsOutOfSync, nil)
	s.Land(harmless, "done")
	Equal(t, "the alias", s.Resource(wwwAlias).Sync, "synced")

	planned := s.InReview("dev/alpha/alias/late", pointsToAPI)
	moving := updateInReview(s, apiService, `{"zone": "green"}`)
	Equal(t, "whom another zone puts out of sync", s.Detail(Reviewer2, moving).PutsOutOfSync, []string{"dev/alpha/alias/late", wwwAlias})
	Contains(t, s.SignIn(Reviewer2).Text("/requests/"+moving.ID), "an output that 2 other resources use", wwwAlias)
	s.Land(moving, "done")
	Equal(t, "the alias", s.Resource(wwwAlias).Sync, "out_of_sync")
	s.Call(Alpha, "GET", "/notifications", nil).Expect(200, `"topic":"out_of_sync"`, "The output host of "+apiService+" has changed")
	s.Call(Alpha, "GET", "/attention", nil).Expect(200, wwwAlias)

	// A request that was planned with the old value is not applied with it.
	planned = s.Land(planned, "in_review")
	Equal(t, "the value of the new revision", s.Detail(Alpha, planned).Values[0].Value, "api.green.dev.test")
	s.Land(planned, "done")
	Equal(t, "the late alias", s.Resource("dev/alpha/alias/late").Sync, "synced")

	s.Land(s.SignIn(Alpha).Send("/resources/"+wwwAlias+"/sync"), "done")
	Equal(t, "the alias after a sync", []string{s.Resource(wwwAlias).Sync, s.Output(wwwAlias, "target")}, []string{"synced", "api.green.dev.test"})

	stuck := updateInReview(s, wwwAlias, `{"ttl": 5}`)
	s.Land(updateInReview(s, apiService, `{"zone": "closed"}`), "done")
	Contains(t, s.Land(stuck, "held").WaitingFor, "No alias may lead to the closed zone.")
}

func TestAPromotionUsesTheResourceOfTheSameNameInTheNextEnvironment(t *testing.T) {
	t.Parallel()
	s := startLinked(t)
	s.Land(s.InReview(wwwAlias, pointsToAPI), "done")
	promotion := s.Submission("create", "prod/alpha/alias/www", `{}`)
	promotion.PromoteFrom = "dev"
	s.Call(Alpha, "POST", "/requests", promotion).Expect(422, "there is no prod/alpha/service/api yet. Promote that first")

	s.Land(s.InReview("prod/alpha/service/api", `{}`), "done")
	s.Land(s.Await(s.Submit(Alpha, promotion), "in_review"), "done")
	Equal(t, "what it uses", s.Resource("prod/alpha/alias/www").Uses, []string{"prod/alpha/service/api"})
	Equal(t, "where it leads", s.Output("prod/alpha/alias/www", "target"), "api.blue.prod.test")
}

func TestALeaseDoesNotEndWhatIsInUse(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, testrepo.Linked(t))
	temporary := s.Submission("create", apiService, `{}`)
	temporary.ExpiresAt = "for 20 minutes"
	s.Land(s.Await(s.Submit(Alpha, temporary), "in_review"), "done")
	s.Land(s.InReview(wwwAlias, pointsToAPI), "done")

	unanswered := s.Await(s.Submit(Beta, s.Submission("create", betasAlias, pointsToAPI)), "in_review")

	s.Skip(21 * time.Minute)
	for _, who := range []string{Alpha, Admin} {
		Eventually(t, who+" is told", func() bool {
			return strings.Contains(s.Call(who, "GET", "/notifications", nil).Body, "api is used by "+wwwAlias)
		})
	}
	Equal(t, "its last request", s.Resource(apiService).LastOperation.Action, "create")

	s.Land(s.Await(s.AskTo("delete", wwwAlias), "in_review"), "done")
	Equal(t, "what is left", s.Resource(apiService).UsedBy, []string{betasAlias})
	s.Skip(25 * time.Hour)
	Eventually(t, "the unanswered request gives way", func() bool { return s.Get(unanswered).Phase == "cancelled" })
	Eventually(t, "its end is requested", func() bool { return s.Resource(apiService).LastOperation.Action == "delete" })
}

const betasAlias = "dev/beta/alias/www"

func TestAnotherTeamsOutputIsDisclosedOnlyOnceThatTeamAgrees(t *testing.T) {
	t.Parallel()
	s := startLinked(t)
	const host = "api.blue.dev.test"
	asking, beta, alpha := s.Submission("create", betasAlias, pointsToAPI), s.SignIn(Beta), s.SignIn(Alpha)
	form := url.Values{"name": {"www"}, "v.points_to": {"alpha/api"}, "intent": {"check"}}
	Absent(t, s.Call(Beta, "POST", "/requests/preview", asking).Expect(200, `"name":"owner:alpha"`).Body, host)
	Absent(t, beta.Post("/new/alias", form).Expect(200, "once team alpha has agreed").Body, host)

	r := s.Await(s.Submit(Beta, asking), "in_review")
	Equal(t, "a plan or a merge request", []bool{r.Plan != nil, r.MergeRequest != nil}, []bool{false, false})
	Absent(t, beta.Page("/requests/"+r.ID).Expect(200).Body+s.Call(Beta, "GET", "/requests/"+r.ID+"/detail", nil).Body, host)
	s.Call(Alpha, "GET", "/notifications", nil).Expect(200, r.ID)
	alpha.Page("/").Expect(200, "Asks to share")
	for _, who := range []string{Alpha, Beta, Reviewer2, Admin} { // It is in review, and has no plan for these pages to show.
		for _, path := range []string{"/", "/requests", "/notifications", "/requests/" + r.ID} {
			expectLiveLinks(s, who, path)
		}
	}
	expectLiveLinks(s, Reviewer2, "/inbox")
	s.Approve(Reviewer2, r).Expect(409, "not your turn")
	s.Approve(Beta, r).Expect(403)

	// The owner agrees to the values that they have read, and to no others.
	s.Amend(Beta, r, `{"ttl": 5}`).Expect(200)
	s.Approve(Alpha, r).Expect(409)
	page := alpha.Page("/requests/"+r.ID).Expect(200, "Agree to share it")
	alpha.Post("/requests/"+r.ID+"/approve", url.Values{"seal": {page.Input("seal")}}).Expect(303)
	s.Land(s.Await(r, "in_review"), "done")
	Equal(t, "where it leads", s.Output(betasAlias, "target"), host)
	s.Call(Beta, "GET", "/resources/"+apiService, nil).Expect(404)
	expectLiveLinks(s, Beta, "/resources/"+betasAlias)
	expectLiveLinks(s, Alpha, "/resources/"+apiService)

	// Other values are another use. A new value of the output is not.
	change := s.Await(s.Submit(Beta, s.Submission("update", betasAlias, `{"ttl": 9}`)), "in_review")
	s.Approve(Reviewer2, change).Expect(200)
	Contains(t, s.Get(change).WaitingFor, "the members of team alpha")
	s.Decide(Alpha, "reject", change, api.Explanation{Reason: "Too long"}).Expect(200)
	s.Land(updateInReview(s, apiService, `{"zone": "green"}`), "done")
	s.Land(s.Await(s.Submit(Beta, s.Submission("sync", betasAlias, `{}`)), "in_review"), "done")

	// Unmanaged, the use would go on where the owner could neither see nor end it.
	s.Call(Beta, "POST", "/requests/preview", removal(s, "forget", betasAlias)).Expect(200, "owner:alpha")
	Absent(t, s.Call(Beta, "POST", "/requests/preview", removal(s, "delete", betasAlias)).Expect(200).Body, "owner:alpha")
}

func TestTheOwnerEndsAnotherTeamsAccess(t *testing.T) {
	t.Parallel()
	s := startLinked(t)
	const betasHop, endAccess = "dev/beta/hop/one", "/resources/" + apiService + "/end-access"
	for resource, values := range map[string]string{betasAlias: pointsToAPI, betasHop: `{"service": {"ref": "alpha/api"}}`} {
		r := s.Await(s.Submit(Beta, s.Submission("create", resource, values)), "in_review")
		s.Call(Alpha, "POST", endAccess, api.AccessEnd{User: resource, Reason: "No"}).Expect(409, "Reject request "+r.ID)
		s.Approve(Alpha, r).Expect(200)
		s.Land(s.Await(r, "in_review"), "done")
	}
	s.Call(Alpha, "POST", "/requests", removal(s, "delete", apiService)).Expect(409, betasAlias, betasHop, "end another team's access")
	s.Call(Beta, "POST", endAccess, api.AccessEnd{User: betasAlias, Reason: "No"}).Expect(404)
	s.Call(Alpha, "POST", endAccess, api.AccessEnd{User: betasAlias}).Expect(422, "body.reason")

	// An alias cannot do without its target, so it is deleted. Its team cannot hold that up.
	stalling := s.Await(s.Submit(Beta, s.Submission("update", betasAlias, `{"ttl": 9}`)), "in_review")
	ending := s.SignIn(Alpha).Send(endAccess, "user", betasAlias)
	Equal(t, "the two requests", []string{s.Get(stalling).Phase, ending.Action}, []string{"cancelled", "delete"})
	s.Call(Beta, "GET", "/notifications", nil).Expect(200, ending.ID)
	s.Decide(Beta, "cancel", ending, nil).Expect(403, "Team alpha made this request")
	expectLiveLinks(s, Alpha, "/requests/"+ending.ID)
	s.Land(ending, "done")

	forgetting := s.Await(s.Submit(Beta, removal(s, "forget", betasHop)), "in_review")
	ending = Decode[api.Request](s.Call(Alpha, "POST", endAccess, api.AccessEnd{User: betasHop, Reason: "No"}).Expect(201))
	Equal(t, "the request that was in the way", s.Get(forgetting).Phase, "cancelled")
	s.Amend(Beta, ending, `{"next": null}`).Expect(409, "cannot be edited")
	s.Land(s.Await(ending, "in_review"), "done")
	Equal(t, "the hop's service", string(s.Resource(betasHop).Values["service"]), "null")
	Equal(t, "who uses the service", s.Resource(apiService).UsedBy, []string{})
}

func TestAReferenceFollowsATransferAndThenNeedsTheNewOwner(t *testing.T) {
	t.Parallel()
	s := startLinked(t)
	const moved = "dev/beta/service/api"
	s.Land(s.InReview(wwwAlias, pointsToAPI), "done")
	transfer := s.AskToTransfer(Alpha, apiService, "beta")
	Contains(t, s.SignIn(Beta).Text("/requests/"+transfer.ID), "It is in use", wwwAlias)
	overtaken := s.InReview("dev/alpha/alias/late", pointsToAPI)
	s.LandTransfer(transfer, Beta, "done")
	Equal(t, "what it uses", s.Resource(wwwAlias).Uses, []string{moved})
	Equal(t, "what uses the service", s.Resource(moved).UsedBy, []string{"dev/alpha/alias/late", wwwAlias})
	s.Call(Beta, "POST", "/requests", removal(s, "delete", moved)).Expect(409, wwwAlias)

	s.Call(Alpha, "POST", "/requests/preview", removal(s, "forget", wwwAlias)).Expect(200, "owner:beta")
	s.Call(Alpha, "POST", "/requests/preview", s.Submission("sync", wwwAlias, `{}`)).Expect(200, `"valid":true`)
	Contains(t, s.Land(overtaken, "held").WaitingFor, "now belongs to team beta, which has not been asked")

	change := updateInReview(s, wwwAlias, `{"ttl": 5}`)
	s.Approve(Beta, change).Expect(200)
	s.Land(change, "done")
	Contains(t, s.OnMainText(wwwAliasFile), "link points_to = "+moved)
}

func TestAnEntryOfASharedMapRecordsItsReferenceInTheFile(t *testing.T) {
	t.Parallel()
	files := testrepo.Existing(t)
	linked := testrepo.Linked(t)
	files["modules/service/main.tf"] = linked["modules/service/main.tf"]
	files["sutler.hcl"] = append(files["sutler.hcl"], `kind "service" { module = "modules/service" }`...)
	files["forms/store.hcl"] = append(files["forms/store.hcl"], "field \"note\" {\nreference {\nkind = \"service\"\noutput = \"host\"\n}\n}\n"...)
	s := StartNotes(t, files)
	const store, noteFromAPI = "dev/alpha/store/logs", `{"note": {"ref": "api"}}`
	s.Land(s.InReview(apiService, `{}`), "done")
	s.Call(Alpha, "POST", "/requests", s.Submission("create", "prod/alpha/store/logs", `{}`)).Expect(409, "is JSON, which has none")

	s.Land(s.InReview(store, noteFromAPI), "done")
	Contains(t, s.OnMainText(StoresFile), "  logs = {\n    # sutler: link note = "+apiService+" host\n")
	Equal(t, "the entry", []string{s.Resource(store).Sync, s.Resource(store).Uses[0]}, []string{"synced", apiService})
	s.Land(updateInReview(s, apiService, `{"zone": "green"}`), "done")
	Equal(t, "the entry", s.Resource(store).Sync, "out_of_sync")
	s.Land(s.Await(s.AskTo("sync", store), "in_review"), "done")
	Contains(t, s.OnMainText(StoresFile), "api.green.dev.test")

	s.Land(s.Await(s.AskTo("delete", store), "in_review"), "done")
	Absent(t, s.OnMainText(StoresFile), "sutler: link")
}
