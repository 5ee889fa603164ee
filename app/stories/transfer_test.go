package stories

import (
	"bytes"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

const (
	betasNote     = "dev/beta/note/one"
	betasNoteFile = "environments/dev/beta/note/one.tfvars"
)

// expectLiveLinks follows each link of a page that stays in the portal. None may end in an error.
func expectLiveLinks(s *Server, who, path string) {
	s.T.Helper()
	b := s.SignIn(who)
	for _, link := range b.Page(path).Expect(200).All(`<a [^>]*href="(/[^"#]*)`) {
		if status := b.Page(strings.ReplaceAll(link, "&amp;", "&")).Status; status >= 400 {
			s.T.Errorf("%s links to %s, which answers %s with %d", path, link, who, status)
		}
	}
}

func TestATransferThereAndBackKeepsTheStateAndTheHistory(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, scaffold.Files{"policies/owner.rego": []byte(`package main

warn contains msg if {
	data.sutler.request.to_team != ""
	msg := sprintf("Judged for %s, from %s.", [data.sutler.team.name, data.sutler.request.from_team])
}`)})
	created := s.Land(s.InReview(Note, `{}`), "done")
	s.Land(s.Await(s.Submit(Alpha, s.Submission("update", Note, `{"gpus": 1}`)), "in_review"), "done")
	for team, refusal := range map[string]string{"": "Choose the team", "alpha": "already", "gamma": "no such team"} {
		s.Call(Alpha, "POST", "/requests", s.TransferOf(Note, team)).Expect(422, "body.to_team", refusal)
	}
	s.Call(Beta, "POST", "/requests", s.TransferOf(Note, "beta")).Expect(403)
	s.Call(Admin, "POST", "/requests", s.TransferOf(Note, "beta")).Expect(403)

	giver, receiver := s.SignIn(Alpha), s.SignIn(Beta)
	Contains(t, giver.Text("/resources/"+Note+"/transfer?to_team=+Beta"), "What moves to team beta", "from the members of team beta")
	dropped := giver.Send("/resources/"+Note+"/transfer", "to_team", "beta")
	s.Decide(Beta, "reject", dropped, api.Explanation{Reason: "Not yet"}).Expect(200)
	Equal(t, "the way to ask again", giver.Page("/requests/"+dropped.ID).Find(`id="ask-again"[^>]* href="([^"]*)"`),
		"/resources/"+Note+"/transfer?to_team=beta")

	r := s.AskToTransfer(Alpha, Note, "beta")
	Equal(t, "what the policy was told", r.Policy.Warnings, []string{"Judged for beta, from alpha."})
	Contains(t, receiver.Text("/requests/"+r.ID), NoteFile, betasNoteFile)
	Absent(t, giver.Page("/requests/"+r.ID).Body, `id="amend"`, `id="extras"`)
	s.Call(Beta, "GET", "/resources/"+Note, nil).Expect(404)
	s.Call(Beta, "POST", "/requests", s.Submission("create", betasNote, `{}`)).Expect(409)
	expectLiveLinks(s, Beta, "/requests/"+r.ID)
	s.Approve(Reviewer2, r).Expect(200)
	Contains(t, s.Get(r).WaitingFor, "the members of team beta")
	s.Approve(Beta, r).Expect(200)
	r = s.Await(r, "done")

	Equal(t, "where it went", r.Transfer, api.Transfer{ToTeam: "beta", MovedTo: betasNote})
	Equal(t, "the files", []bool{s.OnMain(NoteFile), s.OnMain(betasNoteFile)}, []bool{false, true})
	moved := s.Resource(betasNote)
	Equal(t, "the resource", []any{moved.Sync, moved.OriginalTeam, moved.FormerAddresses}, []any{"synced", "alpha", []string{Note}})
	Equal(t, "requests in its history", len(Decode[[]api.Past](s.Call(Beta, "GET", "/resources/"+betasNote+"/history", nil))), 4)
	s.Call(Admin, "GET", "/requests?q="+betasNote, nil).Expect(200, r.ID)
	s.Call(Admin, "GET", "/audit?target="+betasNote, nil).Expect(200, r.ID)
	for _, who := range []string{Alpha, Beta} {
		expectLiveLinks(s, who, "/requests/"+r.ID)
		expectLiveLinks(s, who, "/requests/"+created.ID)
	}
	expectLiveLinks(s, Beta, "/resources/"+betasNote+"/history")
	Absent(t, giver.Text("/requests/"+created.ID), "no longer manages")

	old := receiver.Page("/resources/" + Note + "/history?after=x").Expect(307)
	Equal(t, "where the old page leads", []string{old.Header.Get("Location"), old.Header.Get("Cache-Control")},
		[]string{"/resources/" + betasNote + "/history?after=x", "no-store"})
	s.Call(Beta, "GET", "/resources/"+Note+"/outputs?format=env", nil).Expect(200, "hello")
	out, err := s.CLI(Beta, "status", Note)
	Must(t, err)
	Contains(t, out, betasNote)
	receiver.Post("/resources/"+Note+"/delete", url.Values{"confirm": {"one"}, "reason": {"Old tab"}}).Expect(409, betasNote)
	s.Call(Beta, "POST", "/resources/"+Note+"/refresh", nil).Expect(409, betasNote)
	s.Call(Beta, "POST", "/requests", s.Submission("update", Note, `{"gpus": 2}`)).Expect(409, betasNote)
	Absent(t, giver.Page("/resources/"+Note).Expect(404).Body, betasNote)
	Absent(t, s.Call(Alpha, "GET", "/resources/"+Note, nil).Expect(404).Body, "beta")
	Absent(t, s.Call(Alpha, "POST", "/requests", s.Submission("update", Note, `{"gpus": 2}`)).Expect(404).Body, "beta")

	rolledBack := s.Await(receiver.Send("/resources/"+betasNote+"/roll-back/"+created.ID), "in_review")
	Absent(t, receiver.Page("/requests/"+rolledBack.ID).Body, `id="extras"`)
	s.Land(rolledBack, "done")
	Contains(t, s.OnMainText(betasNoteFile), `"beta"`)
	Equal(t, "GPUs after the roll back", s.Output(betasNote, "gpus"), "0")

	Equal(t, "where alpha is told that its first request has gone",
		Decode[api.Request](s.Call(Alpha, "GET", "/requests/"+created.ID, nil)).MovedTo, "")
	Equal(t, "where beta is told", Decode[api.Request](s.Call(Beta, "GET", "/requests/"+created.ID, nil)).MovedTo, betasNote)
	out, err = s.CLI(Alpha, "comment", r.ID, "Thank you")
	Must(t, err)
	Absent(t, out, "sutler outputs")

	s.LandTransfer(s.AskToTransfer(Beta, betasNote, "alpha"), Alpha, "done")
	back := s.Resource(Note)
	Equal(t, "the resource at home", []any{back.Sync, back.OriginalTeam, back.FormerAddresses}, []any{"synced", "", []string{betasNote}})
	Equal(t, "where its first request says it is", s.Get(created).MovedTo, "")
	giver.Page("/resources/" + betasNote).Expect(307)
	Equal(t, "times that it was made", s.Effects(), []string{"one"})
}

func TestATransferTakesALeaseAndItsCapacityAlongAndRenamesOnAClash(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s, from, to := StartSandbox(t), "dev/alpha/quota/training", "dev/beta/quota/inherited"
	s.Land(s.InReview(from, `{"gpus": 4}`), "done")
	raise := s.Submission("update", from, `{"gpus": 12}`)
	raise.ExpiresAt = "for 24 hours"
	s.Land(s.Await(s.Submit(Alpha, raise), "in_review"), "done")
	s.Skip(23 * time.Hour)
	giver := s.SignIn(Alpha)
	Eventually(t, "the first team is warned", func() bool { return strings.Contains(giver.Text("/notifications"), "increase ends soon") })
	s.Submit(Beta, s.Submission("create", "dev/beta/quota/training", `{}`))
	namespace := s.Output(from, "namespace")

	s.Call(Alpha, "POST", "/requests", s.TransferOf(from, "beta")).Expect(409, "body.to_name")
	giver.Page("/resources/"+from+"/transfer?to_team=beta").Expect(200, `id="to-name"`)
	Contains(t, giver.Text("/resources/"+from+"/transfer?to_team=beta&to_name=Inherited"), "8 more GPUs", "Capacity.", namespace)
	r := s.LandTransfer(s.Await(giver.Send("/resources/"+from+"/transfer", "to_team", "beta", "to_name", "Inherited"), "in_review"), Beta, "done")
	Equal(t, "where it went", r.Transfer, api.Transfer{ToTeam: "beta", ToName: "inherited", MovedTo: to})
	Equal(t, "the plan", *r.Plan, api.Plan{Change: 1})
	Equal(t, "its real name", s.Output(to, "namespace"), namespace)
	s.Call(Alpha, "POST", "/requests", s.Submission("create", from, `{}`)).Expect(409)
	Equal(t, "what alpha holds", len(Decode[api.Ledger](s.Call(Alpha, "GET", "/ledger", nil)).Holdings), 0)
	s.Call(Beta, "GET", "/ledger", nil).Expect(200, `"resource":"`+to+`","held":12`)

	Eventually(t, "the new team is warned", func() bool { return strings.Contains(s.SignIn(Beta).Text("/notifications"), "increase ends soon") })
	s.Skip(time.Hour)
	Eventually(t, "the lease is taken back", func() bool { return string(s.Resource(to).Values["gpus"]) == "4" })
	Equal(t, "its real name after a change", s.Output(to, "namespace"), namespace)

	promotion := s.Submission("create", "prod/beta/quota/inherited", `{}`)
	promotion.PromoteFrom = "dev"
	promoted := Decode[api.Preview](s.Call(Beta, "POST", "/requests/preview", promotion).Expect(200))
	Equal(t, "the name of a promotion", promoted.FullNames[0].Name, "beta-prod-inherited")
	Absent(t, promoted.File.After, "alpha", "training")
}

// grantModule replaces its one object when the team changes, and cannot make it for team beta.
const grantModule = `
variable "name" { type = string }
variable "team" { type = string }
resource "terraform_data" "grant" {
  triggers_replace = var.team
  provisioner "local-exec" { command = "[ ${var.team} != beta ]" }
}
output "team" { value = var.team }`

func TestATransferReplacesOnlyAccessAndAFailedOneIsReverted(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, scaffold.Files{
		"sutler.hcl":            append(bytes.Clone(Company["sutler.hcl"]), "\nkind \"grant\" { module = \"modules/grant\" }"...),
		"modules/grant/main.tf": []byte(grantModule),
	})
	const resource, file = "dev/alpha/grant/one", "environments/dev/alpha/grant/one.tfvars"
	s.Land(s.InReview(resource, `{}`), "done")
	before := s.OnMainText(file)
	r := s.Await(s.Submit(Alpha, s.TransferOf(resource, "beta")), "held")
	Contains(t, r.WaitingFor, "would replace terraform_data.grant", "access_objects")

	repo := s.Clone()
	repo.Write("modules/grant/form.hcl", `access_objects = ["terraform_data"]`)
	repo.Push()
	r = s.LandTransfer(s.GoOn("retry", r, "in_review"), Beta, "failed")
	Equal(t, "what needs attention while the file has moved", s.Call(Admin, "GET", "/attention", nil).Body, "[]\n")
	Absent(t, s.Resource(resource).SyncDetail, "removed")
	s.Call(Beta, "GET", "/resources/dev/beta/grant/one", nil).Expect(404)

	r = s.GoOn("revert", r, "in_review")
	s.Land(r, "cancelled")
	Equal(t, "the file", s.OnMainText(file), before)
	Equal(t, "beta's file", s.OnMain("environments/dev/beta/grant/one.tfvars"), false)
	Equal(t, "whose it is", []string{s.Output(resource, "team"), s.Resource(resource).Sync}, []string{"alpha", "synced"})
	s.Submit(Beta, s.Submission("create", "dev/beta/grant/one", `{}`))
}

func TestAllOfATeamsResourcesAreTransferredAndApprovedTogether(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartNotes(t, nil)
	for _, name := range []string{"one", "two", "busy"} {
		s.Land(s.InReview("dev/alpha/note/"+name, `{}`), "done")
	}
	busy := s.Submit(Alpha, s.Submission("update", "dev/alpha/note/busy", `{"gpus": 1}`))
	results := func(dryRun bool) (list []string) {
		all := api.TeamSubmission{Action: "Transfer", ToTeam: " Beta", Reason: "The teams are merged", DryRun: dryRun}
		for _, o := range Decode[api.TeamOutcome](s.Call(Alpha, "POST", "/teams/alpha/requests", all).Expect(200)).Resources {
			list = append(list, filepath.Base(o.Resource)+" "+o.Result)
		}
		return list
	}
	Equal(t, "a dry run", results(true), []string{"busy skipped", "one would_open", "two would_open"})
	s.Call(Alpha, "POST", "/teams/alpha/requests", api.TeamSubmission{Action: "delete", Confirm: "alpha", Reason: "All"}).Expect(403)

	giver := s.SignIn(Alpha)
	Contains(t, giver.Text("/teams/alpha/transfer?to_team=beta"), "Request to transfer 2 resources", busy.ID, "tokens and service accounts")
	giver.Post("/teams/alpha/transfer", url.Values{"to_team": {"beta"}, "reason": {"Merged"}}).Expect(200, "Opened 2 requests", busy.ID)
	Equal(t, "a repeat", results(false), []string{"busy skipped", "one open_already", "two open_already"})
	_, err := s.CLI(Alpha, "transfer-all", "alpha", "--to", "beta", "--reason", "Merged")
	Contains(t, err.Error(), "dev/alpha/note/busy: It has an open request")

	transfers := Decode[[]api.Request](s.Call(Beta, "GET", "/requests", nil))
	Equal(t, "what the receiving team sees", len(transfers), 2)
	Equal(t, "its open requests", len(Decode[[]api.Request](s.Call(Beta, "GET", "/requests?team=beta&phase=open", nil))), 2)
	var picks []string
	for _, r := range transfers {
		picks = append(picks, r.ID+" "+s.Await(r, "in_review").Seal)
	}
	Contains(t, s.SignIn(Beta).Page("/").Body, `href="/inbox/approve"`)
	expectLiveLinks(s, Beta, "/inbox/approve")
	for _, who := range []string{Beta, Reviewer2} {
		b := s.SignIn(who)
		b.Page("/inbox/approve").Expect(200, picks...)
		b.Post("/inbox/approve", url.Values{"pick": picks}).Expect(303)
	}
	for _, r := range transfers {
		s.Await(r, "done")
	}
	Equal(t, "what is left", results(false), []string{"busy skipped"})
}

func TestGitLearnsWhoseATransferredEntryIs(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s, from, to := StartStores(t), "dev/alpha/store/one", "dev/beta/store/one"
	s.Land(s.InReview(from, `{}`), "done")
	renamed := s.TransferOf(from, "beta")
	renamed.ToName = "two"
	s.Call(Alpha, "POST", "/requests", renamed).Expect(422, "body.to_name")
	r := s.LandTransfer(s.AskToTransfer(Alpha, from, "beta"), Beta, "done")
	Equal(t, "its plan and its merge request", []any{*r.Plan, r.MergeRequest == nil}, []any{api.Plan{}, true})
	Equal(t, "the entry", []string{s.Output(to, "uri"), s.Resource(to).Sync}, []string{"store://research/one", "synced"})
	Equal(t, "unclaimed entries", unclaimed(s), nil)
	s.Stop(syscall.SIGTERM)

	fresh := NewServer(t).ForNotes()
	Must(t, os.CopyFS(filepath.Join(fresh.Data, "repo.git"), os.DirFS(s.Repo)))
	Equal(t, "what git alone says", unclaimed(fresh.Start()), []string{"one beta"})
}

func TestForgeTransfersAFileAndAnEntryOfAnExternalApplier(t *testing.T) {
	tier.Long(t)
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		s := NewMixed(t, start, "gate = true")
		s.Land(s.InReview(Note, `{}`), "done")
		s.LandTransfer(s.AskToTransfer(Alpha, Note, "beta"), Beta, "done")
		Equal(t, "the files on main", s.Site.Clone(t).Git("ls-files", "environments/dev/*/note/*"), betasNoteFile)

		by, r := ScriptedApplier{External: s}, s.Ask("one")
		by.Plan(r)
		s.Approve(Reviewer2, s.Until(r, "1 approval")).Expect(200)
		s.Until(r, "pipeline to apply")
		Contains(t, by.Apply(r), "Apply complete")
		s.Until(r, "ready to use")

		r = s.Until(s.Submit(Alpha, s.TransferOf("dev/alpha/disk/one", "beta")), "pipeline to plan the main branch")
		by.PlanAt("main")
		r = s.Until(r, "1 approval")
		s.Approve(Beta, r).Expect(200)
		s.Approve(Reviewer2, r).Expect(200)
		s.Until(r, "pipeline to apply")
		code, out := s.Pipeline("main", ApplyScript)
		Equal(t, "the pipeline: "+out, code, 0)
		s.Until(r, "transferred to team beta")
		Equal(t, "the entry", []any{s.Output("dev/beta/disk/one", "uri"), s.Made()}, []any{"disk://one", []string{"one"}})
		Contains(t, s.Site.Clone(t).Git("log", "-1", "--format=%s", "origin/sutler/owners"), "disk one", "beta")
	})
}
