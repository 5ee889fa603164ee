package stories

import (
	"net/url"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func inboxOf(b *Session) []string { return b.Page("/inbox").All(`class="title" href="([^"]*)"`) }

// Parts that do not wait for each other take the root's lane in either order, so they cannot be played back from a recording.
func TestTwoPartsOfABundleAreEntriesOfOneSharedMap(t *testing.T) {
	t.Parallel()
	files := testrepo.Existing(t)
	files["sutler.hcl"] = append(files["sutler.hcl"], `
bundle "lake" {
  part "raw" { kind = "store" }
  part "clean" {
    kind   = "store"
    values = { note = part.raw.outputs.uri }
  }
}`...)
	s := StartNotes(t, files)
	s.Call(Alpha, "GET", "/catalog/bundles", nil).Expect(200, `"places":["dev/alpha"]`) // The map in prod is JSON.
	original := s.OnMainText(StoresFile)
	b := s.AwaitBundle(s.SubmitBundle(Alpha, s.BundleSubmission("dev/alpha/lake/x", `{}`)), "in_review")
	Equal(t, "the parts", PhasesOf(b), "raw:in_review clean:in_review")
	s.LandBundle(b, "done")
	Contains(t, s.OnMainText(StoresFile), "  x-raw ", "  x-clean ", `"store://research/x-raw"`)

	deletion := Decode[api.Bundle](s.DecideBundle(Alpha, "delete", b, api.BundleRemoval{Reason: "Over", Confirm: "x"}).Expect(201))
	s.LandBundle(s.AwaitBundle(deletion, "in_review"), "done")
	Equal(t, "the file", s.OnMainText(StoresFile), original)
	Equal(t, "the applies", s.Engine.Count("apply"), 4)
}

// askForDiskAndNote returns once the disk, which an external applier applies, has its merge request.
func askForDiskAndNote(s External) (b api.Bundle, disk api.Request) {
	s.T.Helper()
	clone := s.Site.Clone(s.T)
	clone.Replace("sutler.hcl", `kind "note"`, `bundle "mixed" {
  part "disk" { kind = "disk" }
  part "note" {
    kind   = "note"
    values = { text = part.disk.outputs.uri }
  }
}
kind "note"`)
	clone.Push()
	Eventually(s.T, "the bundle is on offer", func() bool {
		return strings.Contains(s.Call(Alpha, "GET", "/catalog/bundles", nil).Body, `"mixed"`)
	})
	b = s.SubmitBundle(Alpha, s.BundleSubmission("dev/alpha/mixed/x", `{}`))
	return b, s.Until(b.Requests[0], " request #")
}

func TestForgeABundlesPartTakesAnOutputThatAnExternalApplierReports(t *testing.T) {
	tier.Long(t)
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		s := NewMixed(t, start, "gate = true")
		by := ScriptedApplier{External: s}
		b, disk := askForDiskAndNote(s)
		by.Plan(disk)
		b = s.AwaitBundle(b, "in_review")
		s.Approve(Reviewer2, b.Requests[0]).Expect(200)
		Contains(t, by.Apply(disk), "may not be applied now", "waits until the other parts")
		Equal(t, "what is made before the whole is approved", len(s.Made()), 0)

		s.DecideBundle(Reviewer2, "approve", b, api.Consent{Seal: b.Seal}).Expect(200)
		s.Until(disk, "pipeline to apply")
		Contains(t, by.Apply(disk), "Apply complete")
		s.AwaitBundle(b, "done")
		Equal(t, "what was made", s.Made(), []string{"x-disk"})
		Contains(t, s.Site.Clone(t).Git("show", "HEAD:environments/dev/alpha/note/x-note.tfvars"), `"disk://x-disk"`)
	})
}

func TestForgeABundlesPartIsHeldIfAnExternalApplierReportsNoOutputs(t *testing.T) {
	tier.Long(t)
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		s := NewMixed(t, start, ByStatuses)
		b, disk := askForDiskAndNote(s)
		s.SetStatus(disk, PlanStatus, forge.Passed)
		b = s.AwaitBundle(b, "in_review")
		Equal(t, "the parts that are planned later", b.Later, []string{"note"})
		Contains(t, s.SignIn(Alpha).Text("/bundles/"+b.ID), "known only once dev/alpha/disk/x-disk has been created")
		s.DecideBundle(Reviewer2, "approve", b, api.Consent{Seal: b.Seal}).Expect(200)
		s.Until(disk, "pipeline to apply")
		s.SetStatus(disk, ApplyStatus, forge.Passed)
		b = s.AwaitBundle(b, "held")
		Equal(t, "the parts", PhasesOf(b), "disk:done note:held")
		Contains(t, b.Requests[1].WaitingFor, "does not publish the output uri")
	})
}

// startPieces starts a server with three bundles. dev and prod are the bodies of those environments' blocks.
func startPieces(t *testing.T, dev, prod string) *Server {
	t.Helper()
	settings := `
reviewers { groups = ["platform"] }
admins { groups = ["platform-admins"] }
team "alpha" { groups = ["ml-alpha"] }
team "beta" { groups = ["ml-beta"] }
environment "dev" {
` + dev + `
}
environment "prod" {
` + prod + `
}
kind "piece" { module = "modules/piece" }
kind "link" {
  module = "modules/piece"
  form   = "link.hcl"
}
bundle "pair" {
  part "first" { kind = "piece" }
  part "second" {
    kind  = "link"
    after = ["first"]
  }
}
bundle "wired" {
  part "used" { kind = "piece" }
  part "user" {
    kind   = "link"
    values = { source_text = part.used.outputs.host }
  }
}
bundle "chain" {
  part "borrowed" { kind = "link" }
  part "own" {
    kind   = "piece"
    values = { source_text = part.borrowed.outputs.host }
  }
}`
	return StartNotes(t, scaffold.Files{
		"sutler.hcl":            []byte(settings),
		"modules/piece/main.tf": []byte(pieceModule),
		"link.hcl":              []byte("field \"source_text\" {\nreference {\nkind = \"piece\"\noutput = \"host\"\nteams = \"any\"\nsame_target = true\n}\n}"),
	})
}

func TestEachPartOfABundleGoesInItsTarget(t *testing.T) {
	t.Parallel()
	s := startPieces(t, twoTargets, twoTargets)
	ask := func(bundle, target string, targets map[string]string) Reply {
		submission := s.BundleSubmission("dev/alpha/"+bundle+"/x", `{}`)
		submission.Target, submission.Targets = target, targets
		return s.Call(Alpha, "POST", "/bundles", submission)
	}
	ask("pair", "", nil).Expect(422, `Part \"First\": Choose the target`, `Part \"Second\": Choose the target`)
	Absent(t, ask("pair", "asia", nil).Expect(422, "No new part can go in that target").Body, "Choose the target")
	ask("pair", "eu", map[string]string{"second": "asia"}).Expect(422, `Part \"Second\"`, "Choose one of: Europe (eu), us.")
	ask("pair", "eu", map[string]string{"third": "us"}).Expect(422, "There is no part")
	b := Decode[api.Bundle](ask("pair", " EU ", map[string]string{"second": "US"}).Expect(201))
	s.LandBundle(s.AwaitBundle(b, "in_review"), "done")
	Equal(t, "in eu", listedIn(s, "eu"), []string{"dev/alpha/piece/x-first"})
	Equal(t, "in us", listedIn(s, "us"), []string{"dev/alpha/link/x-second"})

	s.Engine.Hold("plan")
	promoted := Decode[api.Bundle](s.DecideBundle(Alpha, "promote", b, api.BundleTerms{Reason: "It works"}).Expect(201)).Requests
	Equal(t, "the targets in prod", []string{promoted[0].Target, promoted[1].Target}, []string{"eu", "us"})

	// The field that takes the other part's output has same_target.
	const apart = "dev/alpha/piece/x-used is in another target"
	ask("wired", "eu", map[string]string{"user": "us"}).Expect(422, "body.values.user.source_text", apart)
	form := url.Values{"name": {"x"}, "environment": {"dev"}, "reason": {"For a test"}, "target.used": {"eu"}, "target.user": {"us"}}
	s.SignIn(Alpha).Post("/new-bundle/wired", form).Expect(422, apart)
	wired := Decode[api.Bundle](ask("wired", "eu", nil).Expect(201))
	s.Decide(Alpha, "amend", wired.Requests[1], api.Amendment{Target: "us"}).Expect(422, apart)
}

func TestABundleInProdNeedsEveryApprovalAndOneApplyAndWaitsOutAFreeze(t *testing.T) {
	t.Parallel()
	const approver = "network-approver"
	s := startPieces(t, "", "approvals = 2\napply = \"manual\"\nrequire \"network\" {\ngroups = [\"network\"]\nkinds = [\"link\"]\n}")
	freeze := s.Freeze("prod", "2 days")
	b := s.AwaitBundle(s.SubmitBundle(Alpha, s.BundleSubmission("prod/alpha/pair/x", `{}`)), "in_review")
	page, reviewer, consent := "/bundles/"+b.ID, s.SignIn(Reviewer2), api.Consent{Seal: b.Seal}
	Contains(t, reviewer.Text(page), "Changes here are frozen")
	s.DecideBundle(Reviewer1, "approve", b, consent).Expect(200)
	s.DecideBundle(Reviewer1, "approve", b, consent).Expect(409, "It needs another reviewer too.")
	s.DecideBundle(Reviewer2, "approve", b, consent).Expect(200)
	Equal(t, "the parts", PhasesOf(s.GetBundle(b)), "first:approved second:in_review")
	Absent(t, reviewer.Text(page), "Apply these plans")
	Contains(t, reviewer.Text("/inbox"), "Your turn 0", "With others 1")

	s.DecideBundle(approver, "approve", b, consent).Expect(200)
	Equal(t, "the inbox", inboxOf(reviewer), []string{page})
	Equal(t, "the reviewer's notices", headlinesOf(s, Reviewer2), []string{"Ready to apply", "Ready for review"})
	s.DecideBundle(approver, "apply", b, consent).Expect(403)
	reviewer.Post(page+"/apply", url.Values{"seal": {b.Seal}}).Expect(303)
	s.AwaitPause(b.Requests[0])
	Contains(t, s.SignIn(Alpha).Text(page), `the part "First" has to wait`, "An admin has frozen changes")
	Equal(t, "what is applied in the freeze", len(s.Effects()), 0)
	s.Call(Admin, "POST", "/freezes/"+freeze.ID+"/lift", nil).Expect(204)
	s.AwaitBundle(b, "done")
	Equal(t, "the applies", s.Effects(), []string{"x-first", "x-second"})
}

func TestABundleWaitsForTheOwnerOfWhatAPartUses(t *testing.T) {
	t.Parallel()
	s := startPieces(t, "", "")
	s.Land(s.Await(s.Submit(Beta, s.Submission("create", "dev/beta/piece/theirs", `{}`)), "in_review"), "done")
	const borrowing = `{"borrowed": {"source_text": {"ref": "beta/theirs"}}}`
	b := s.AwaitBundle(s.SubmitBundle(Alpha, s.BundleSubmission("dev/alpha/chain/x", borrowing)), "in_review")
	page, reviewer := "/bundles/"+b.ID, s.SignIn(Reviewer2)
	Equal(t, "the parts", PhasesOf(b), "borrowed:in_review own:planning")
	for _, who := range []string{Alpha, Beta, Reviewer2} {
		expectLiveLinks(s, who, page)
		shown := s.Call(who, "GET", page, nil).Expect(200).Body + s.SignIn(who).Text(page)
		Contains(t, shown, "It is planned once that team has agreed.")
		Absent(t, shown, "theirs.example", "Approve these plans", "Sutler is busy")
	}
	Contains(t, reviewer.Text(page), "Sutler makes its plan as soon as that value is known.")
	Contains(t, s.SignIn(Beta).Text(page), "Agree to share it")
	Equal(t, "the inbox before the owner has agreed", inboxOf(reviewer), nil)
	Equal(t, "the reviewer's notices", headlinesOf(s, Reviewer2), []string{"Ready for review"}) // That one was for beta's resource.
	s.DecideBundle(Reviewer2, "approve", b, api.Consent{Seal: b.Seal}).Expect(409, "not your turn")

	s.DecideBundle(Beta, "approve", b, api.Consent{Seal: b.Seal}).Expect(200)
	planned := s.AwaitBundle(b, "in_review")
	Equal(t, "the parts", PhasesOf(planned), "borrowed:in_review own:in_review")
	Equal(t, "the inbox after the owner has agreed", inboxOf(reviewer), []string{page})
	Equal(t, "the reviewer's notices", headlinesOf(s, Reviewer2), []string{"Ready for review", "Ready for review"})
	Contains(t, reviewer.Text(page), "x-borrowed of theirs.example", "x-own of x-borrowed.example")
	Absent(t, s.SignIn(Beta).Text(page), "x-own")
	s.DecideBundle(Reviewer2, "approve", b, api.Consent{Seal: b.Seal}).Expect(409, "not the current plans")
	s.LandBundle(planned, "done")

	refused := s.AwaitBundle(s.SubmitBundle(Alpha, s.BundleSubmission("dev/alpha/chain/y", borrowing)), "in_review")
	s.Decide(Beta, "reject", refused.Requests[0], api.Explanation{Reason: "No"}).Expect(200)
	Equal(t, "the parts", PhasesOf(s.AwaitBundle(refused, "rejected")), "borrowed:rejected own:rejected")
	Equal(t, "the team's notices", headlinesOf(s, Alpha), []string{"Rejected", "Ready to use"})
}
