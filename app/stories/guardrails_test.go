package stories

import (
	"bytes"
	"net/url"
	"regexp"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func TestTheBuiltInExampleApprovesNewRecordsInDevOnceItIsUncommented(t *testing.T) {
	t.Parallel()
	s := StartSandbox(t)
	ask := func(resource, values, phase string) api.Request {
		return s.Await(s.Submit(Alpha, s.Submission("create", resource, values)), phase)
	}
	ask("dev/alpha/dns/off", `{"records": ["192.0.2.1"]}`, "in_review")
	s.ConfigureDev(regexp.MustCompile(`(?m)^\s*#`).ReplaceAllString(regexp.MustCompile(`(?s)  # auto_approve.*?# }\n`).FindString(s.OnMainText("sutler.hcl")), ""))

	r := ask("dev/alpha/dns/api", `{"records": ["192.0.2.1"]}`, "done")
	Equal(t, "the rule", r.Rule, "new-dns")
	s.AwaitMergeRequest(r, "Rule new-dns for plan")
	Contains(t, s.Call(Admin, "GET", "/audit?action=request.approve", nil).Body, "by the rule new-dns")
	Absent(t, s.SignIn(Reviewer2).Text("/notifications"), "dns api")

	r = ask("dev/alpha/dns/slow", `{"records": ["192.0.2.1"], "ttl": 3601}`, "in_review")
	Contains(t, r.Unruled, "ttl is outside the rule's limits")
	s.Decide(Reviewer2, "request-changes", r, api.Explanation{Reason: "Not this name."}).Expect(200)
	s.Amend(Alpha, r, `{"ttl": 60}`).Expect(200)
	Contains(t, s.Await(r, "in_review").Unruled, "has asked for changes")
	ask("prod/alpha/dns/api", `{"records": ["192.0.2.1"]}`, "in_review")
	repo := s.Clone()
	repo.Write("policies/more.rego", "package main\nwarn contains \"Look.\" if true")
	repo.Push()
	Contains(t, ask("dev/alpha/dns/warned", `{"records": ["192.0.2.1"]}`, "in_review").Unruled, "the policy check did not pass without remarks")
}

func TestARetentionCutOrADriftStopsARule(t *testing.T) {
	t.Parallel()
	s, resource := StartSandbox(t), "dev/alpha/bucket/logs"
	s.ConfigureDev("auto_approve \"buckets\" {\nkind = \"bucket\"\nactions = [\"create\", \"update\"]\n}")
	ask := func(action, values, phase string) api.Request {
		return s.Await(s.Submit(Alpha, s.Submission(action, resource, values)), phase)
	}
	ask("create", `{"lifecycle_days": 90}`, "done")
	ask("update", `{"lifecycle_days": 365}`, "done")
	Contains(t, s.SignIn(Alpha).Post("/resources/"+resource+"/change", url.Values{"v.lifecycle_days": {"30"}, "intent": {"check"}}).Body, "This change loses data")

	r := ask("update", `{"lifecycle_days": 30}`, "in_review")
	Contains(t, r.Unruled, "loses data")
	Contains(t, s.SignIn(Reviewer2).Text("/requests/"+r.ID), "This plan loses data Objects that are older", "to another bucket first")
	s.Approve(Reviewer2, r).Expect(422, "Type logs")
	s.Land(r, "done")

	client := S3Client(t, s.SandboxAddress("s3"), "any", "any")
	SetExpiry(t, client, "alpha-dev-logs", 5)
	r = ask("update", `{"description": "Logs"}`, "in_review")
	Contains(t, r.Unruled, "undoes a change that was made outside")
	s.Decide(Alpha, "cancel", r, nil).Expect(200)
	SetExpiry(t, client, "alpha-dev-logs", 365)
	Equal(t, "whether restoring what git says loses data", ask("sync", `{}`, "in_review").LosesData, true)
}

func TestDriftElsewhereInASharedRootStopsARuleAlsoAtTheFinalPlan(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := startHosts(t)
	s.ConfigureDev(`auto_approve "hosts" { kind = "host" }`)
	s.Await(s.Submit(Beta, s.Submission("create", "dev/beta/host/b", `{}`)), "done")
	freeze := s.Freeze("dev", "1h")
	early := s.AskTo("create", "dev/alpha/host/early")
	Eventually(t, "it is planned", func() bool { return s.Get(early).Phase != "planning" })
	Equal(t, "the rule", s.AwaitPause(early).Rule, "hosts")
	s.Tamper("PUT", "record/b.dev.test", RecordJSON("b.dev.test", 5))
	s.Call(Admin, "POST", "/freezes/"+freeze.ID+"/lift", nil).Expect(204)
	for _, r := range []api.Request{s.Await(early, "held"), s.Await(s.AskTo("create", "dev/alpha/host/late"), "held")} {
		Contains(t, r.Unruled, "more than was asked for")
		s.Decide(Reviewer2, "accept", r, api.Consent{Seal: r.Seal}).Expect(200)
		Equal(t, "the approvals of "+r.Name, s.Await(r, "in_review").ApprovedBy, []string{})
	}

	repo := s.Clone()
	repo.Write("policies/more.rego", `package main
deny contains sprintf("No %s.", [r.change.after.name]) if { some r in input.resource_changes; r.change.actions != ["no-op"] }`)
	repo.Push()
	r := s.Await(s.AskTo("create", "dev/alpha/host/mine"), "held")
	own := s.SignIn(Alpha).Text("/requests/"+r.ID) + s.Call(Alpha, "GET", "/requests/"+r.ID+"/detail", nil).Body + s.SignIn(Alpha).Text("/notifications")
	Contains(t, own, "No mine.dev.test.", "may concern other teams")
	Absent(t, own, "b.dev.test")
	Contains(t, s.SignIn(Reviewer2).Text("/requests/"+r.ID), "No b.dev.test.")
}

func TestCapacityCostAndALeaseShowFromTheFormToTheLedger(t *testing.T) {
	t.Parallel()
	s, resource := StartSandbox(t), "dev/alpha/quota/training"
	b := s.SignIn(Alpha)
	s.Land(s.InReview(resource, `{"gpus": 4}`), "done")
	Absent(t, b.Text("/new/quota")+b.Text("/resources/"+resource)+b.Text("/ledger")+b.Text("/teams/alpha"), "stimate")
	s.ConfigureDev("price \"quota\" {\nfield = \"gpus\"\nmonthly = 1500\n}")
	s.Submit(Beta, s.Submission("create", "dev/beta/quota/big", `{"gpus": 50}`))
	s.Call(Alpha, "POST", "/requests", s.Submission("update", resource, `{"gpus": 15}`)).Expect(409, "11 more, and there are only 10 free of the 64 gpus in dev: 4 are allocated and 50 requested")
	submission := s.Submission("update", resource, `{"gpus": 12, "cpu": "4"}`)
	submission.ExpiresAt = "Friday"
	s.Call(Alpha, "POST", "/requests", submission).Expect(422, "Only an increase can be temporary")

	r := b.Send("/resources/"+resource+"/change", "v.gpus", "12", "v.memory", "1 Ti", "expires_at", "for an hour")
	Contains(t, s.SignIn(Reviewer2).Text("/requests/"+r.ID), "4 allocated 50 requested 8 in this request 2 free",
		"Estimated cost 18,000.00 USD a month, which is 12,000.00 USD more", "The increase (992Gi more Memory and 8 more GPUs) is temporary, and needed until", "UTC. Sutler then takes")
	s.Decide(Alpha, "amend", r, api.Amendment{ExpiresAt: new("for 20 minutes")}).Expect(200)
	s.Land(s.Await(r, "in_review"), "done")
	Equal(t, "GPUs during the lease", string(s.Resource(resource).Values["gpus"]), "12")
	s.Skip(20 * time.Minute)
	Eventually(t, "the lease is taken back", func() bool { return string(s.Resource(resource).Values["gpus"]) == "4" })
	last := s.Resource(resource)
	Equal(t, "what is left", []string{string(last.Values["memory"]), last.LastOperation.Rule}, []string{`"32Gi"`, "lease-expiry"})
	ledger := Decode[api.Ledger](s.Call(Alpha, "GET", "/ledger", nil).Expect(200))
	Equal(t, "the ledger", ledger, api.Ledger{
		Capacity: []api.Pool{{Name: "gpus", Environment: "dev", Total: 64, Held: 4, Pending: 50, Free: 10}}, Leases: []api.Lease{},
		Holdings: []api.Holding{{Capacity: "gpus", Environment: "dev", Team: "alpha", Resource: resource, Held: 4, Ends: []api.HoldingEnd{}}},
		Costs:    []api.TeamCost{{Team: "alpha", Monthly: 6000, Currency: "USD", ByEnvironment: map[string]float64{"dev": 6000}}},
	})
	Absent(t, s.SignIn(Beta).Text("/ledger"), "Team alpha", "6,000")
}

func TestForgeShowsTheRuleAndTheEstimate(t *testing.T) {
	tier.Long(t)
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		s := NewOnForge(t, start, scaffold.Files{"sutler.hcl": bytes.Replace(Company["sutler.hcl"], []byte(`environment "dev" {`), []byte(`
currency = "eur"
environment "dev" {
  auto_approve "notes" { kind = "note" }
  price "note" { monthly = 2.5 }
`), 1)}).Open()
		r := s.Await(s.AskTo("create", Note), "done")
		s.AwaitComment(r, "**Approvals:** by the rule `notes`.")
		s.AwaitComment(r, "**Cost, estimated:** 2.50 EUR a month.")
	})
}

func TestWhatWasAskedForAndNeverMergedHoldsNoCapacity(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	s.ConfigureDev("capacity \"gpus\" {\nkind = \"note\"\nfield = \"gpus\"\ntotal = 16\n}")
	r := s.InReview(Note, `{"gpus": 16}`)
	s.Amend(Alpha, r, `{"gpus": 2, "fault": "apply"}`).Expect(200)
	s.Submit(Beta, s.Submission("create", "dev/beta/note/b", `{"gpus": 14}`))
	s.Land(s.Await(r, "in_review"), "failed")
	s.Amend(Alpha, r, `{"gpus": 16}`).Expect(409, "16 more, and there are only 2 free")
	s.Amend(Alpha, r, `{"gpus": 0}`).Expect(200)
	s.Call(Beta, "POST", "/requests", s.Submission("create", "dev/beta/note/c", `{"gpus": 1}`)).Expect(409, "only 0 free")
}
