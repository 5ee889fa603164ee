package e2e

import (
	"bytes"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
)

// configure adds blocks to dev.
func (s *server) configure(blocks string) {
	repo := s.clone()
	repo.Replace("sutler.hcl", `apply     = "auto"`, `apply     = "auto"`+"\n"+blocks)
	repo.Push()
}

// awaitMergeRequest returns the text of the embedded forge's page once it has those words.
func (s *server) awaitMergeRequest(r api.Request, words string) (text string) {
	s.t.Helper()
	b, page := s.signIn(alpha), "/merge-requests/"+strconv.Itoa(s.get(r).MergeRequest.Number)
	eventually(s.t, "the merge request says "+words, func() bool {
		text = b.text(page)
		return strings.Contains(text, words)
	})
	return text
}

func TestTheBuiltInExampleApprovesNewRecordsInDevOnceItIsUncommented(t *testing.T) {
	t.Parallel()
	s := startSandbox(t)
	ask := func(resource, values, phase string) api.Request {
		return s.await(s.submit(alpha, s.wish("create", resource, values)), phase)
	}
	ask("dev/alpha/dns/off", `{"records": ["192.0.2.1"]}`, "in_review")
	s.configure(regexp.MustCompile(`(?m)^\s*#`).ReplaceAllString(regexp.MustCompile(`(?s)  # auto_approve.*?# }\n`).FindString(s.onMainText("sutler.hcl")), ""))

	r := ask("dev/alpha/dns/api", `{"records": ["192.0.2.1"]}`, "done")
	equal(t, "the rule", r.Rule, "new-dns")
	s.awaitMergeRequest(r, "Rule new-dns for plan")
	contains(t, s.call(admin, "GET", "/audit?action=request.approve", nil).body, "by the rule new-dns")
	absent(t, s.signIn(reviewer2).text("/notifications"), "dns api")

	r = ask("dev/alpha/dns/slow", `{"records": ["192.0.2.1"], "ttl": 3601}`, "in_review")
	contains(t, r.Unruled, "ttl is outside its bounds")
	s.decide(reviewer2, "request-changes", r, api.Explanation{Reason: "Not this name."}).expect(200)
	s.amend(alpha, r, `{"ttl": 60}`).expect(200)
	contains(t, s.await(r, "in_review").Unruled, "handed the request back")
	ask("prod/alpha/dns/api", `{"records": ["192.0.2.1"]}`, "in_review")
	repo := s.clone()
	repo.Write("policies/more.rego", "package main\nwarn contains \"Look.\" if true")
	repo.Push()
	contains(t, ask("dev/alpha/dns/warned", `{"records": ["192.0.2.1"]}`, "in_review").Unruled, "policy has something to say")
}

func TestARetentionCutOrADriftStopsARule(t *testing.T) {
	t.Parallel()
	s, resource := startSandbox(t), "dev/alpha/bucket/logs"
	s.configure("auto_approve \"buckets\" {\nkind = \"bucket\"\nactions = [\"create\", \"update\"]\n}")
	ask := func(action, values, phase string) api.Request {
		return s.await(s.submit(alpha, s.wish(action, resource, values)), phase)
	}
	ask("create", `{"lifecycle_days": 90}`, "done")
	ask("update", `{"lifecycle_days": 365}`, "done")
	contains(t, s.signIn(alpha).post("/resources/"+resource+"/change", url.Values{"v.lifecycle_days": {"30"}, "intent": {"check"}}).body, "This change loses data")

	r := ask("update", `{"lifecycle_days": 30}`, "in_review")
	contains(t, r.Unruled, "loses data")
	contains(t, s.signIn(reviewer2).text("/requests/"+r.ID), "This plan loses data Objects that are older", "to another bucket first")
	s.approve(reviewer2, r).expect(422, "Type logs")
	s.land(r, "done")

	client := s3Client(t, s.sandboxAddress("s3"), "any", "any")
	setExpiry(t, client, "alpha-dev-logs", 5)
	r = ask("update", `{"description": "Logs"}`, "in_review")
	contains(t, r.Unruled, "undoes a change that was made outside")
	s.decide(alpha, "cancel", r, nil).expect(200)
	setExpiry(t, client, "alpha-dev-logs", 365)
	equal(t, "whether restoring what git says loses data", ask("sync", `{}`, "in_review").LosesData, true)
}

func TestDriftElsewhereInASharedRootStopsARuleAlsoAtTheFinalPlan(t *testing.T) {
	t.Parallel()
	s := startHosts(t)
	s.configure(`auto_approve "hosts" { kind = "host" }`)
	s.await(s.submit(beta, s.wish("create", "dev/beta/host/b", `{}`)), "done")
	freeze := s.freeze("dev", "1h")
	early := s.askTo("create", "dev/alpha/host/early")
	eventually(t, "it is planned", func() bool { return s.get(early).Phase != "planning" })
	equal(t, "the rule", s.awaitPause(early).Rule, "hosts")
	s.behindItsBack("PUT", "record/b.dev.test", record("b.dev.test", 5))
	s.call(admin, "POST", "/freezes/"+freeze.ID+"/lift", nil).expect(204)
	for _, r := range []api.Request{s.await(early, "held"), s.await(s.askTo("create", "dev/alpha/host/late"), "held")} {
		contains(t, r.Unruled, "more than was asked for")
		s.decide(reviewer2, "accept", r, api.Consent{Seal: r.Seal}).expect(200)
		equal(t, "the approvals of "+r.Name, s.await(r, "in_review").ApprovedBy, []string{})
	}

	repo := s.clone()
	repo.Write("policies/more.rego", `package main
deny contains sprintf("No %s.", [r.change.after.name]) if { some r in input.resource_changes; r.change.actions != ["no-op"] }`)
	repo.Push()
	r := s.await(s.askTo("create", "dev/alpha/host/mine"), "held")
	own := s.signIn(alpha).text("/requests/"+r.ID) + s.call(alpha, "GET", "/requests/"+r.ID+"/detail", nil).body + s.signIn(alpha).text("/notifications")
	contains(t, own, "No mine.dev.test.", "may concern other teams")
	absent(t, own, "b.dev.test")
	contains(t, s.signIn(reviewer2).text("/requests/"+r.ID), "No b.dev.test.")
}

// landShortLease cuts a request's lease to a few seconds and lands it. If a slow machine lets those pass first, it asks for more.
func (s *server) landShortLease(r api.Request) {
	s.t.Helper()
	seconds := 5
	ask := func() {
		s.decide(alpha, "amend", r, api.Amendment{ExpiresAt: new(fmt.Sprintf("for %d seconds", seconds))}).expect(200)
		seconds *= 2
	}
	ask()
	eventually(s.t, "the lease is granted", func() bool {
		r = s.get(r)
		switch {
		case r.Phase == "in_review":
			s.approve(reviewer2, r).expect(200)
		case r.Phase == "held" && strings.Contains(r.WaitingFor, "needs a new end"):
			ask()
		}
		return r.Phase == "done"
	})
}

func TestCapacityCostAndALeaseShowFromTheFormToTheLedger(t *testing.T) {
	t.Parallel()
	s, resource := startSandbox(t), "dev/alpha/quota/training"
	b := s.signIn(alpha)
	s.land(s.inReview(resource, `{"gpus": 4}`), "done")
	absent(t, b.text("/new/quota")+b.text("/resources/"+resource)+b.text("/ledger")+b.text("/teams/alpha"), "stimate")
	s.configure("price \"quota\" {\nfield = \"gpus\"\nmonthly = 1500\n}")
	s.submit(beta, s.wish("create", "dev/beta/quota/big", `{"gpus": 50}`))
	s.call(alpha, "POST", "/requests", s.wish("update", resource, `{"gpus": 15}`)).expect(409, "11 more, and there are only 10 free of the 64 gpus in dev: 4 are held and 50 pending")
	wish := s.wish("update", resource, `{"gpus": 12, "cpu": "4"}`)
	wish.ExpiresAt = "Friday"
	s.call(alpha, "POST", "/requests", wish).expect(422, "Only a higher amount can be leased")

	r := b.send("/resources/"+resource+"/change", "v.gpus", "12", "v.memory", "1 Ti", "expires_at", "for an hour")
	contains(t, s.signIn(reviewer2).text("/requests/"+r.ID), "4 held 50 pending 8 asked for here 2 free",
		"Estimate 18,000.00 USD a month, which is 12,000.00 USD more", "A lease of 992Gi more memory and 8 more gpus runs until", "UTC. Sutler then takes")
	s.landShortLease(r)
	eventually(t, "the lease is taken back", func() bool { return string(s.resource(resource).Values["gpus"]) == "4" })
	last := s.resource(resource)
	equal(t, "what is left", []string{string(last.Values["memory"]), last.LastOperation.Rule}, []string{`"32Gi"`, "lease-expiry"})
	ledger := decode[api.Ledger](s.call(alpha, "GET", "/ledger", nil).expect(200))
	equal(t, "the ledger", ledger, api.Ledger{
		Capacity: []api.Pool{{Name: "gpus", Environment: "dev", Total: 64, Held: 4, Pending: 50, Free: 10}}, Leases: []api.Lease{},
		Costs: []api.TeamCost{{Team: "alpha", Monthly: 6000, Currency: "USD", ByEnvironment: map[string]float64{"dev": 6000}}},
	})
	absent(t, s.signIn(beta).text("/ledger"), "Team alpha", "6,000")
}

func TestForgeShowsTheRuleAndTheEstimate(t *testing.T) {
	onEachForge(t, func(t *testing.T, start forgetest.Start) {
		s := newSited(t, start, scaffold.Files{"sutler.hcl": bytes.Replace(company["sutler.hcl"], []byte(`environment "dev" {`), []byte(`
currency = "eur"
environment "dev" {
  auto_approve "notes" { kind = "note" }
  price "note" { monthly = 2.5 }
`), 1)}).open()
		r := s.await(s.askTo("create", note), "done")
		s.awaitComment(r, "**Approvals:** by the rule `notes`.")
		s.awaitComment(r, "**Cost, estimated:** 2.50 EUR a month.")
	})
}

func TestWhatWasAskedForAndNeverMergedHoldsNoCapacity(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	s.configure("capacity \"gpus\" {\nkind = \"note\"\nfield = \"gpus\"\ntotal = 16\n}")
	r := s.inReview(note, `{"gpus": 16}`)
	s.amend(alpha, r, `{"gpus": 2, "fault": "apply"}`).expect(200)
	s.submit(beta, s.wish("create", "dev/beta/note/b", `{"gpus": 14}`))
	s.land(s.await(r, "in_review"), "failed")
	s.amend(alpha, r, `{"gpus": 16}`).expect(409, "16 more, and there are only 2 free")
	s.amend(alpha, r, `{"gpus": 0}`).expect(200)
	s.call(beta, "POST", "/requests", s.wish("create", "dev/beta/note/c", `{"gpus": 1}`)).expect(409, "only 0 free")
}
