package stories

import (
	"html"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// pieceModule has an output that its plan knows, and one that only its apply does. It notes each apply and each deletion.
const pieceModule = `
variable "name" { type = string }
variable "source_text" { default = "" }
variable "gpus" {
  type    = number
  default = 0
}
variable "fault" { default = "" }
variable "tags" {
  type    = map(string)
  default = {}
}
resource "terraform_data" "this" {
  input = "${var.name} of ${var.source_text}"
  provisioner "local-exec" {
    environment = { NAME = var.name, FAULT = var.fault }
    command     = "echo \"$NAME\" >> \"$SCRATCH/effects\"; [ \"$FAULT\" != apply ]"
  }
}
resource "terraform_data" "trace" {
  input = var.name
  provisioner "local-exec" {
    when        = destroy
    environment = { NAME = self.input }
    command     = "echo \"-$NAME\" >> \"$SCRATCH/effects\""
  }
}
output "host" { value = "${var.name}.example" }
output "late" { value = upper(terraform_data.this.output) }
`

const bundleSettings = `
reviewers { groups = ["platform"] }
admins { groups = ["platform-admins"] }
team "alpha" { groups = ["ml-alpha"] }
team "beta" { groups = ["ml-beta"] }
environment "dev" {
  capacity "gpus" {
    kind  = "piece"
    field = "gpus"
    total = 8
  }
}
environment "prod" { apply = "manual" }
kind "piece" { module = "modules/piece" }

bundle "project" {
  label = "ML project"
  usage = "project.md.tmpl"
  part "data" {
    kind     = "piece"
    defaults = { gpus = 1 }
    values   = { source_text = "${bundle.team} in ${bundle.environment}" }
  }
  part "api" {
    kind   = "piece"
    values = { source_text = part.data.outputs.host }
  }
  part "www" {
    kind   = "piece"
    values = { source_text = part.api.outputs.host }
  }
}
bundle "staged" {
  part "first" { kind = "piece" }
  part "second" {
    kind   = "piece"
    values = { source_text = part.first.outputs.late }
  }
}`

func startBundles(t *testing.T) *Server {
	t.Helper()
	return StartNotes(t, scaffold.Files{
		"sutler.hcl":            []byte(bundleSettings),
		"modules/piece/main.tf": []byte(pieceModule),
		"project.md.tmpl":       []byte("Reach {{ .Name }} at {{ .Parts.www.Outputs.host }}."),
	})
}

const project = "dev/alpha/project/churn"

func headlinesOf(s *Server, who string) (headlines []string) {
	for _, n := range Decode[[]api.Notification](s.Call(who, "GET", "/notifications", nil).Expect(200)) {
		headlines = append(headlines, n.Headline)
	}
	return headlines
}

func TestABundleIsReviewedOnceLandsInOrderAndIsPromotedAndDeletedAsOne(t *testing.T) {
	t.Parallel()
	s := startBundles(t)
	alpha, reviewer := s.SignIn(Alpha), s.SignIn(Reviewer1)
	alpha.Page("/").Expect(200, `href="/new-bundle/project"`, "ML project")
	form := url.Values{"name": {" Churn "}, "environment": {"dev"}, "reason": {"A new <model>"}, "v.www.gpus": {"2"}, "nonce": {"1"}}
	page := alpha.Post("/new-bundle/project", form).Expect(303).Header.Get("Location")
	Equal(t, "where the same form leads again", alpha.Post("/new-bundle/project", form).Expect(303).Header.Get("Location"), page)
	b := s.AwaitBundle(api.Bundle{ID: strings.TrimPrefix(page, "/bundles/")}, "in_review")
	Equal(t, "the parts", PhasesOf(b), "data:in_review api:in_review www:in_review")

	Equal(t, "the reviewer's notices", headlinesOf(s, Reviewer1), []string{"Ready for review"})
	Equal(t, "the inbox", reviewer.Page("/inbox").All(`class="title" href="([^"]*)"`), []string{page})
	Contains(t, reviewer.Text(page), "Create ML project churn for alpha in dev", "In all: 6 to add", "churn-api of churn-data.example")
	alpha.Page("/requests/"+b.Requests[1].ID).Expect(200, `href="`+page+`"`)
	s.DecideBundle(Alpha, "approve", b, api.Consent{Seal: b.Seal}).Expect(403)
	s.Call(Beta, "GET", "/bundles/"+b.ID, nil).Expect(404)

	// A part that is approved alone waits, and a part that is edited needs the whole to be read again.
	s.Approve(Reviewer1, b.Requests[0]).Expect(200, "waits until the other parts")
	live := html.UnescapeString(LivePath.FindStringSubmatch(reviewer.Page(page).Body)[1])
	reviewer.Page(live).Expect(204)
	s.Amend(Alpha, b.Requests[2], `{"gpus": 3}`).Expect(200)
	now := s.AwaitBundle(b, "in_review")
	reviewer.Page(live).Expect(286, "A part has changed since this page was loaded.")
	s.DecideBundle(Reviewer1, "approve", b, api.Consent{Seal: b.Seal}).Expect(409, "not the current plans")
	Equal(t, "what is applied before the whole is approved", len(s.Effects()), 0)
	reviewer.Post(page+"/approve", url.Values{"seal": {now.Seal}}).Expect(303)
	s.AwaitBundle(b, "done")
	Equal(t, "the applies", s.Effects(), []string{"churn-data", "churn-api", "churn-www"})
	Equal(t, "the team's notices", headlinesOf(s, Alpha), []string{"Ready to use"})
	Contains(t, alpha.Text(page), "Reach churn at churn-www.example.", "CHURN-DATA OF ALPHA IN DEV")
	alpha.Page("/resources/dev/alpha/piece/churn-api").Expect(200, `href="`+page+`"`)

	promotion := Decode[api.Bundle](s.DecideBundle(Alpha, "promote", b, api.BundleTerms{Reason: "It works"}).Expect(201))
	promotion = s.LandBundle(s.AwaitBundle(promotion, "in_review"), "approved")
	s.DecideBundle(Reviewer1, "apply", promotion, api.Consent{Seal: promotion.Seal}).Expect(200)
	s.AwaitBundle(promotion, "done")
	Equal(t, "a value that depends on the environment", s.Output("prod/alpha/piece/churn-data", "late"), "CHURN-DATA OF ALPHA IN PROD")
	Contains(t, s.OnMainText("environments/prod/alpha/piece/churn-api.tfvars"), "prod/alpha/piece/churn-data host")
	s.DecideBundle(Alpha, "promote", b, api.BundleTerms{Reason: "Again"}).Expect(409, "nothing to promote")

	s.DecideBundle(Alpha, "delete", b, api.BundleRemoval{Reason: "Over", Confirm: "chrun"}).Expect(422, "Type churn to confirm")
	deletion := Decode[api.Bundle](s.DecideBundle(Alpha, "delete", b, api.BundleRemoval{Reason: "Over", Confirm: "churn"}).Expect(201))
	deletion = s.AwaitBundle(deletion, "in_review")
	s.DecideBundle(Reviewer1, "approve", deletion, api.Consent{Seal: deletion.Seal}).Expect(422, "Type churn to confirm")
	s.LandBundle(deletion, "done")
	Equal(t, "the deletions", s.Effects()[6:], []string{"-churn-www", "-churn-api", "-churn-data"})
	s.DecideBundle(Alpha, "delete", b, api.BundleRemoval{Reason: "Over", Confirm: "churn"}).Expect(409, "No part of this bundle exists")
	Equal(t, "the requests that beta sees", len(Decode[[]api.Bundle](s.Call(Beta, "GET", "/bundles", nil).Expect(200))), 0)
	Equal(t, "the requests that alpha sees", len(Decode[[]api.Bundle](s.Call(Alpha, "GET", "/bundles", nil).Expect(200))), 3)
}

func TestABundleReservesNamesAndCapacityForAllPartsOrNone(t *testing.T) {
	t.Parallel()
	s := startBundles(t)
	s.Engine.Hold("plan")
	refuse := func(address, values string, status int, words ...string) {
		t.Helper()
		s.Call(Alpha, "POST", "/bundles", s.BundleSubmission(address, values)).Expect(status, words...)
	}
	openRequests := func() int {
		return len(Decode[[]api.Request](s.Call(Admin, "GET", "/requests?phase=open", nil).Expect(200)))
	}
	refuse(project, `{"data": {"gpus": "many", "source_text": "x"}, "www": {"gups": 1}, "db": {}}`, 422,
		"body.values.data.gpus", "body.values.data.source_text", "body.values.www.gups", "There is no such part")
	refuse("dev/alpha/project/"+strings.Repeat("x", 36), `{}`, 422, `Part \"Data\"`)
	refuse("dev/alpha/porject/churn", `{}`, 422, "Choose one of: project, staged")
	refuse("dev/beta/project/churn", `{}`, 403)
	refuse(project, `{"data": {"gpus": 5}, "www": {"gpus": 5}}`, 409, `Part \"Www\"`, "only 3 free")
	single := s.Submit(Alpha, s.Submission("create", "dev/alpha/piece/churn-www", `{}`))
	refuse(project, `{}`, 409, `Part \"Www\"`)
	Equal(t, "the open requests after the refusals", openRequests(), 1)
	s.Decide(Alpha, "cancel", single, nil).Expect(200)

	replies := make([]Reply, 2)
	var racing sync.WaitGroup
	for i, name := range []string{"one", "two"} {
		submission := s.BundleSubmission("dev/alpha/project/"+name, `{"data": {"gpus": 3}, "www": {"gpus": 3}}`)
		racing.Go(func() { replies[i] = s.Call(Alpha, "POST", "/bundles", submission) })
	}
	racing.Wait()
	slices.SortFunc(replies, func(a, b Reply) int { return a.Status - b.Status })
	b := Decode[api.Bundle](replies[0].Expect(201))
	replies[1].Expect(409, "free")
	Equal(t, "the open requests after the race", openRequests(), 3)

	s.Decide(Reviewer1, "reject", b.Requests[1], api.Explanation{Reason: "Too much"}).Expect(200)
	Equal(t, "the parts", PhasesOf(s.AwaitBundle(b, "rejected")), "data:rejected api:rejected www:rejected")
	Equal(t, "the team's notices", headlinesOf(s, Alpha), []string{"Rejected"})
	b = s.SubmitBundle(Alpha, s.BundleSubmission(project, `{"data": {"gpus": 8}}`))
	s.DecideBundle(Alpha, "cancel", b, nil).Expect(200)
	Equal(t, "the open requests at the end", openRequests(), 0)
}

func TestAFailedPartStopsThoseAfterItUntilItIsRetriedOrTheWholeIsUndone(t *testing.T) {
	t.Parallel()
	s := startBundles(t)
	submission := s.BundleSubmission(project, `{"api": {"fault": "apply"}}`)
	submission.ExpiresAt = "30d"
	b := s.LandBundle(s.AwaitBundle(s.SubmitBundle(Alpha, submission), "in_review"), "failed")
	Equal(t, "the parts", PhasesOf(b), "data:done api:failed www:approved")
	alpha, page := s.SignIn(Alpha), "/bundles/"+b.ID
	alpha.Page(page).Expect(200, `id="retry"`, `id="undo"`, "has to be finished first, and that part has stopped")
	s.DecideBundle(Alpha, "cancel", b, nil).Expect(409, "can no longer be cancelled")
	extension := Decode[api.Request](s.Call(Alpha, "POST", "/resources/dev/alpha/piece/churn-data/leases/"+b.Requests[0].ID+"/extend", nil).Expect(201))
	Equal(t, "the bundle of a finished part's extension", extension.BundleID, "")
	s.Decide(Alpha, "cancel", s.Await(extension, "in_review"), nil).Expect(200)

	alpha.Post(page+"/retry", nil).Expect(303)
	b = s.LandBundle(s.AwaitBundle(b, "in_review"), "failed")
	alpha.Post(page+"/undo", url.Values{"reason": {"It does not work"}}).Expect(422, "Type churn to confirm", "It does not work")
	next := alpha.Post(page+"/undo", url.Values{"reason": {"It does not work"}, "confirm": {"churn"}}).Expect(303).Header.Get("Location")
	undo := s.AwaitBundle(api.Bundle{ID: strings.TrimPrefix(next, "/bundles/")}, "in_review")
	Equal(t, "the parts of the undo", PhasesOf(undo), "api:in_review data:in_review")
	Equal(t, "the reason of the undo", undo.Reason, "It does not work")
	b = s.AwaitBundle(b, "cancelled")
	Equal(t, "what undoes it", b.UndoneBy, undo.ID)
	s.DecideBundle(Alpha, "undo", b, api.BundleRemoval{Reason: "Again", Confirm: "churn"}).Expect(409, "already")

	s.LandBundle(undo, "done")
	Equal(t, "the effects", s.Effects(), []string{"churn-data", "churn-api", "churn-api", "-churn-api", "-churn-data"})
	Equal(t, "the files left", s.Git("ls-tree", "-r", "main", "environments/dev/alpha"), "")
}

func TestAPartThatNeedsAnAppliedOutputIsReviewedThenAndATemporaryBundleEndsAsOne(t *testing.T) {
	t.Parallel()
	s := startBundles(t)
	submission := s.BundleSubmission("dev/alpha/staged/trial", `{}`)
	submission.ExpiresAt = "2d"
	b := s.AwaitBundle(s.SubmitBundle(Alpha, submission), "in_review")
	Equal(t, "the parts that are planned later", b.Later, []string{"second"})
	s.SignIn(Reviewer1).Page("/bundles/"+b.ID).Expect(200, `id="planned-later"`)
	b = s.LandBundle(b, "in_review")
	Equal(t, "the parts", PhasesOf(b), "first:done second:in_review")
	s.LandBundle(b, "done")
	Contains(t, s.OnMainText("environments/dev/alpha/piece/trial-second.tfvars"), `"TRIAL-FIRST OF "`)

	nextDeletion := func(after api.Bundle) (latest api.Bundle) {
		Eventually(t, "Sutler asks to delete the bundle", func() bool {
			latest = Decode[[]api.Bundle](s.Call(Admin, "GET", "/bundles", nil).Expect(200))[0]
			return latest.ID != after.ID
		})
		latest = s.AwaitBundle(latest, "in_review")
		Equal(t, "its parts", latest.Action+" "+PhasesOf(latest), "delete second:in_review first:in_review")
		return latest
	}
	s.Skip(49 * time.Hour)
	deletion := nextDeletion(b)
	part := Decode[api.Request](s.Call(Alpha, "POST", "/resources/dev/alpha/piece/trial-first/leases/"+b.Requests[0].ID+"/extend", nil).Expect(201))
	s.AwaitBundle(deletion, "cancelled")
	extension := s.AwaitBundle(api.Bundle{ID: part.BundleID}, "in_review")
	Equal(t, "the parts that are extended", PhasesOf(extension), "first:in_review second:in_review")
	s.LandBundle(extension, "done")

	s.Skip(49 * time.Hour)
	s.LandBundle(nextDeletion(extension), "done")
	Equal(t, "the deletions", s.Effects()[2:], []string{"-trial-second", "-trial-first"})
}

func TestTheFormOfABundleChecksEachPartWhileItIsFilledIn(t *testing.T) {
	t.Parallel()
	alpha := startBundles(t).SignIn(Alpha)
	const path = "/new-bundle/project"
	fresh := alpha.Page(path).Expect(200, `is filled in from the part "Data"`)
	Equal(t, "the default", fresh.Find(`value="([^"]*)"[^>]*name="v.data.gpus"`), "1")
	Absent(t, fresh.Body, "v.data.source_text", "v.api.source_text", `class="note bad"`)
	ids := fresh.All(` id="([^"]*)"`)
	Equal(t, "the number of different IDs", len(slices.Compact(slices.Sorted(slices.Values(ids)))), len(ids))

	form := url.Values{"name": {"churn"}, "v.www.gpus": {"many"}, "v.data.gpus": {"4"}, "intent": {"check"}}
	checked := alpha.Post(path, form).Expect(200, "churn-api")
	Contains(t, checked.Find(`id="problem-v-www--gpus"[^>]*>([^<]*)`), "number")
	form.Del("intent")
	alpha.Post(path, form).Expect(422, "This form was not submitted", `href="#input-v-www--gpus"`, `href="#input-reason"`, `value="many"`)
	form.Set("v.www.gpus", "5")
	form.Set("reason", "Both")
	alpha.Post(path, form).Expect(409, `Part "Www"`, "only 4 free")
	form.Set("move", fresh.Find(`name="move" value="(www\.[^"]*)"`))
	moved := alpha.Post(path, form).Expect(200, `name="v.www.tags.`, `value="5"`)
	Equal(t, "the rows of all parts", len(moved.All(`name="(v\.\w+\.tags\.\w+\.#key)"`)), 1)
}

func TestEachPartOfABundleKeepsItsOwnApproversAndAnotherTeamIsAskedFirst(t *testing.T) {
	t.Parallel()
	const more = `
kind "link" {
  module = "modules/piece"
  form   = "link.hcl"
}
bundle "borrowing" {
  part "own" { kind = "piece" }
  part "borrowed" { kind = "link" }
}`
	const network = "\nrequire \"network\" {\ngroups = [\"network\"]\nkinds = [\"link\"]\n}"
	s := NewNotes(t, scaffold.Files{
		"sutler.hcl":            []byte(strings.Replace(bundleSettings, `environment "dev" {`, `environment "dev" {`+network, 1) + more),
		"modules/piece/main.tf": []byte(pieceModule),
		"project.md.tmpl":       []byte("Nothing"),
		"link.hcl":              []byte("field \"source_text\" {\nreference {\nkind = \"piece\"\noutput = \"host\"\nteams = \"any\"\n}\n}"),
	}).Start()
	const approver = "network-approver"
	s.Land(s.Await(s.Submit(Beta, s.Submission("create", "dev/beta/piece/theirs", `{}`)), "in_review"), "done")
	b := s.SubmitBundle(Alpha, s.BundleSubmission("dev/alpha/borrowing/x", `{"borrowed": {"source_text": {"ref": "dev/beta/piece/theirs"}}}`))
	b = s.AwaitBundle(b, "in_review")
	page, reviewer, beta := "/bundles/"+b.ID, s.SignIn(Reviewer1), s.SignIn(Beta)
	Contains(t, reviewer.Text(page), "It is planned once that team has agreed.")
	Equal(t, "the reviewer's turn before the owner has agreed", reviewer.Page("/inbox").All(`class="title" href="([^"]*)"`), nil)
	Absent(t, beta.Text(page), "x-own", "theirs.example")
	s.Approve(Beta, b.Requests[1]).Expect(200)

	b = s.LandBundle(s.AwaitBundle(b, "in_review"), "in_review")
	Equal(t, "the parts", PhasesOf(b), "own:approved borrowed:in_review")
	Equal(t, "what is applied before the whole is approved", s.Effects(), []string{"theirs"})
	Equal(t, "the approver's notices", headlinesOf(s, approver), []string{"Ready for review"})
	Equal(t, "the parts that they see", PhasesOf(Decode[api.Bundle](s.Call(approver, "GET", page, nil).Expect(200))), "borrowed:in_review")
	Absent(t, s.SignIn(approver).Page(page).Expect(200, "leaves out 1 part").Body, "x-own")
	s.DecideBundle(approver, "approve", b, api.Consent{Seal: b.Seal}).Expect(200)
	s.AwaitBundle(b, "done")
}
