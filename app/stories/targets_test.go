package stories

import (
	"net/url"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

const twoTargets = `
target "eu" { title = "Europe" }
target "us" { teams = ["alpha"] }`

func inTarget(submission api.Submission, target string) api.Submission {
	submission.Target = target
	return submission
}

func listedIn(s *Server, target string) (ids []string) {
	s.T.Helper()
	for _, resource := range Decode[[]api.Listed](s.Call(Alpha, "GET", "/resources?target="+target, nil).Expect(200)) {
		ids = append(ids, resource.ID)
	}
	return ids
}

func TestATargetIsAskedForOnlyWhereThereIsAChoice(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	alpha := s.SignIn(Alpha)
	Absent(t, alpha.Text("/new/note")+alpha.Text("/resources"), "Target", "targets")
	s.ConfigureDev(twoTargets)

	page := alpha.Page("/new/note").Expect(200)
	Equal(t, "alpha's choices", page.All(`name="target" value="(\w+)"`), []string{"eu", "us"})
	Absent(t, page.Body, "Choose the target", "sutler: target")
	Absent(t, alpha.Page("/new/note?environment=prod&target=us").Expect(200).Body, `name="target"`, "Leave the target out")
	page = s.SignIn(Beta).Page("/new/note").Expect(200, "Europe (eu)")
	Absent(t, page.Body, `name="target"`)
	form := url.Values{"environment": {"dev"}, "name": {"one"}, "reason": {"For a test"}}
	alpha.Post("/new/note", form).Expect(422, "Choose the target that this goes in: Europe (eu), us.")

	create := s.Submission("create", Note, `{}`)
	s.Call(Alpha, "POST", "/requests", create).Expect(422, "body.target", "Europe (eu), us")
	s.Call(Alpha, "POST", "/requests", inTarget(create, "asia")).Expect(422, "Choose one of: Europe (eu), us.")
	s.Call(Alpha, "POST", "/requests", inTarget(s.Submission("create", "prod/alpha/note/one", `{}`), "eu")).Expect(422, "no targets in prod")
	forBeta := s.Submission("create", "dev/beta/note/one", `{}`)
	s.Call(Beta, "POST", "/requests", inTarget(forBeta, "us")).Expect(422, "Choose one of: Europe (eu).")
	Equal(t, "beta's only target", Decode[api.Preview](s.Call(Beta, "POST", "/requests/preview", forBeta)).Target, "eu")
	preview := Decode[api.Preview](s.Call(Alpha, "POST", "/requests/preview", inTarget(create, " US ")))
	Equal(t, "as it was typed", []any{preview.Valid, preview.Target}, []any{true, "us"})
	offerings := Decode[[]api.Offering](s.Call(Alpha, "GET", "/catalog", nil))
	Equal(t, "the targets in dev", offerings[0].Targets, []api.OfferedTarget{{Name: "eu", Title: "Europe"}, {Name: "us"}})
	Equal(t, "the offerings", len(offerings), 2)

	repo := s.Clone()
	repo.Replace("sutler.hcl", `{ title = "Europe" }`, `{ teams = [] }`)
	repo.Push()
	s.Call(Beta, "POST", "/requests", forBeta).Expect(403, "No target in dev is open to team beta")
	Equal(t, "beta's offerings", len(Decode[[]api.Offering](s.Call(Beta, "GET", "/catalog", nil))), 1)
}

func TestAResourceStaysInItsTarget(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartNotes(t, nil)
	const earlier = "dev/alpha/note/two"
	open := s.InReview(earlier, `{}`)
	s.ConfigureDev("target \"eu\" { default = true }\ntarget \"us\" { title = \"America\" }")
	Equal(t, "the target of a request from before the targets", s.Land(open, "done").Target, "eu")

	first := s.InReview(Note, `{}`)
	Equal(t, "the default", first.Target, "eu")
	s.Decide(Alpha, "amend", first, api.Amendment{Target: "US"}).Expect(200)
	r := s.Await(first, "in_review")
	Equal(t, "the title", r.Title, "Create note one for alpha in dev (us)")
	s.Approve(Reviewer1, first).Expect(409)
	Contains(t, s.SignIn(Reviewer1).Text("/requests/"+r.ID), "Target: America (us)", "edited the target (revision 2)")
	s.AwaitMergeRequest(r, "sutler: target = us")
	s.Land(r, "done")
	Contains(t, s.OnMainText(NoteFile), "# sutler: target = us\n")
	Contains(t, s.SignIn(Alpha).Text("/resources/"+Note), "Target: America (us)")
	Equal(t, "in us", listedIn(s, "US"), []string{Note})
	Equal(t, "in eu", listedIn(s, "eu"), []string{earlier})
	s.Call(Alpha, "GET", "/resources?target=asia", nil).Expect(422, "no such target")

	update := s.Submission("update", Note, `{"gpus": 1}`)
	s.Call(Alpha, "POST", "/requests", inTarget(update, "eu")).Expect(422, "is in the target us, and cannot be moved")
	repo := s.Clone()
	repo.Replace(NoteFile, "target = us", "target = eu")
	repo.Push()
	s.Call(Alpha, "POST", "/requests", update).Expect(409, "change that comment back")
	repo.Replace(NoteFile, "target = eu", "target = us")
	repo.Replace("sutler.hcl", "target \"eu\" { default = true }\ntarget \"us\" { title = \"America\" }", `target "asia" { default = true }`)
	repo.Push()
	s.Call(Alpha, "POST", "/requests", update).Expect(409, "put that target block back")
	Contains(t, s.Resource(Note).SyncDetail, "put that target block back")
	Contains(t, s.Resource(earlier).SyncDetail, `have counted as being in "eu"`, "put that target block back")
}

func TestForgeNamesTheTarget(t *testing.T) {
	tier.Long(t)
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		settings := strings.Replace(string(Company["sutler.hcl"]), `environment "dev" {}`, "environment \"dev\" {\ntarget \"eu\" {}\n}", 1)
		s := NewOnForge(t, start, scaffold.Files{"sutler.hcl": []byte(settings)}).Open()
		s.AwaitComment(s.InReview(Note, `{}`), "**Target:** `eu`.")
	})
}

func TestAPromotionFollowsTheDeclaredOrderAndStaysInItsRegion(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartNotes(t, nil)
	s.ConfigureDev(twoTargets)
	s.Land(s.Await(s.Submit(Alpha, inTarget(s.Submission("create", Note, `{}`), "us")), "in_review"), "done")
	repo := s.Clone()
	repo.Replace("sutler.hcl", `kind "note"`, "environment \"test\" {"+strings.Replace(twoTargets, `title = "Europe"`, "default = true", 1)+"\n}\nkind \"note\"")
	repo.Push()
	promote := func(to, target string) Reply {
		submission := inTarget(s.Submission("create", to+"/alpha/note/one", `{}`), target)
		submission.PromoteFrom = "dev"
		return s.Call(Alpha, "POST", "/requests/preview", submission)
	}
	next := func() string {
		return Decode[api.Promotion](s.Call(Alpha, "GET", "/resources/"+Note+"/promotion", nil)).Environment
	}
	Equal(t, "next by the blocks", next(), "prod")
	Equal(t, "the source's target wins over the default", Decode[api.Preview](promote("test", "").Expect(200)).Target, "us")
	Equal(t, "a named target wins over both", Decode[api.Preview](promote("test", "eu").Expect(200)).Target, "eu")

	repo.Replace("sutler.hcl", `kind "note"`, "promotion_order = [\"dev\", \"test\", \"prod\"]\nkind \"note\"")
	repo.Push()
	Equal(t, "next by the order", next(), "test")
	promote("prod", "").Expect(422, "can be promoted only to test")
	s.SignIn(Alpha).Page("/resources/"+Note+"/promote").Expect(200, `name="target" value="us" checked`)
}

func TestAFileThatIsAddedByHandGoesWhereItSaysOrWhereTheEarlierResourcesAre(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	s.ConfigureDev("target \"eu\" { default = true }\ntarget \"us\" {}")
	repo := s.Clone()
	repo.Replace("sutler.hcl", "{ default = true }\ntarget \"us\" {}", "{}\ntarget \"us\" { default = true }")
	repo.Write(NoteFile, "gpus = 1\n")
	repo.Write("environments/dev/alpha/note/two.tfvars", "# sutler: target = us\ngpus = 1\n")
	repo.Push()
	preview := func(id string) Reply {
		return s.Call(Alpha, "POST", "/requests/preview", s.Submission("sync", id, `{}`))
	}
	preview(Note).Expect(409, "set earlier_resources = true")
	Equal(t, "with the comment", Decode[api.Preview](preview("dev/alpha/note/two").Expect(200)).Target, "us")
	repo.Replace("sutler.hcl", `target "eu" {}`, `target "eu" { earlier_resources = true }`)
	repo.Push()
	Equal(t, "without the comment", Decode[api.Preview](preview(Note).Expect(200)).Target, "eu")
}

func TestAPreviewShowsNoCapacityOfATargetThatIsClosedToTheTeam(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	s.ConfigureDev(strings.ReplaceAll(`target "us" {};target "ap" {};target "eu" {;default = true;teams = ["alpha"];`+
		`capacity "scarce" {;kind = "note";field = "gpus";total = 8;};}`, ";", "\n"))
	Contains(t, s.SignIn(Alpha).Text("/new/note"), "scarce")
	Absent(t, s.SignIn(Beta).Text("/new/note"), "scarce")
	Contains(t, s.Call(Alpha, "POST", "/requests/preview", s.Submission("create", Note, `{}`)).Expect(200).Body, "scarce")
	for _, target := range []string{"", "eu"} {
		create := inTarget(s.Submission("create", "dev/beta/note/one", `{}`), target)
		Absent(t, s.Call(Beta, "POST", "/requests/preview", create).Expect(200).Body, "scarce")
	}
}
