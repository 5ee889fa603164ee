package e2e

import (
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

const notePolicy = `package main

deny contains msg if {
	data.sutler.request.values.gpus > 8
	msg := sprintf("Team %s may have 8 GPUs in %s. <b>%s</b>", [data.sutler.team.name, data.sutler.environment.name, input.variables.token.value])
}

warn contains {"msg": "Say more."} if data.sutler.request.values.text == "short"
`

func startPoliced(t *testing.T) (*server, testrepo.Checkout) {
	s := startNotes(t, scaffold.Files{"policies/note.rego": []byte(notePolicy)})
	repo := s.clone()
	repo.Replace("sutler.hcl", `kind "note"`, "policy {\ntimeout = \"2s\"\nwaivers { groups = [\"platform\"] }\n}\nkind \"note\"")
	repo.Push()
	return s, repo
}

func TestADenialHoldsUntilItIsWaivedForThatSealAlone(t *testing.T) {
	t.Parallel()
	s, _ := startPoliced(t)
	r := s.await(s.submit(reviewer1, s.wish("create", note, `{"gpus": 9, "text": "short"}`)), "held")
	contains(t, r.WaitingFor, "Policy denies this plan: Team alpha may have 8 GPUs in dev.")
	equal(t, "the warnings", r.Policy.Warnings, []string{"Say more."})
	page := s.signIn(reviewer2).page("/requests/" + r.ID).body
	contains(t, page, "&lt;b&gt;", "Waive the denials")
	absent(t, page+s.onDisk(), secretToken)
	s.approve(reviewer2, r).expect(409)

	waiver := api.Waiver{Seal: r.Seal, Reason: "For the launch."}
	s.decide(alpha, "waive", r, waiver).expect(403, "names as waivers")
	s.decide(reviewer1, "waive", r, waiver).expect(403, "You wrote or amended")
	s.decide(reviewer2, "waive", r, api.Waiver{Seal: r.Seal}).expect(422, "Say why")
	s.decide(reviewer2, "waive", r, api.Waiver{Seal: "old", Reason: "x"}).expect(409)
	s.signIn(reviewer2).post("/requests/"+r.ID+"/waive", url.Values{"seal": {r.Seal}, "reason": {waiver.Reason}}).expect(303)
	equal(t, "who waived it", s.await(r, "in_review").Policy.WaivedBy, reviewer2)

	s.amend(alpha, r, `{"gpus": 10}`).expect(200)
	r = s.await(r, "held")
	_, err := s.cli(reviewer2, "waive", r.ID, "--seal", r.Seal, "-r", "Still for the launch.")
	must(t, err)
	s.land(s.await(r, "in_review"), "done")
	contains(t, s.call(admin, "GET", "/audit?action=request.waive", nil).body, "For the launch.", "Waived: Team alpha may have 8", r.Seal)
}

func TestTheFinalPlanMeetsThePoliciesOfThatMomentAndABrokenOneHolds(t *testing.T) {
	t.Parallel()
	s, repo := startPoliced(t)
	r := s.inReview(note, `{}`)
	push := func(rule string) {
		repo.Write("policies/more.rego", "package main\n"+rule)
		repo.Push()
	}
	push(`warn contains "New." if true`)
	s.approve(reviewer2, r).expect(200)
	eventually(t, "it is back in review", func() bool { r = s.get(r); return len(r.Policy.Warnings) > 0 })
	equal(t, "with a warning that nobody had seen", []string{r.Phase, strings.Join(r.ApprovedBy, "")}, []string{"in_review", ""})
	push(`deny contains "Not today." if true`)
	contains(t, s.land(r, "held").WaitingFor, "Not today.")

	for rule, want := range map[string]string{
		`deny[msg] { msg := "old" }`: "policies/more.rego:2", `deny contains "x" if http.send({"method": "get", "url": "` + s.URL + `"})`: "http.send",
		"deny contains \"x\" if { some a in numbers.range(1, 30000); some b in numbers.range(1, 30000); a + b < 0 }": "2s",
	} {
		push(rule)
		s.decide(alpha, "retry", r, nil).expect(200)
		r = s.await(r, "held")
		contains(t, r.WaitingFor, "could not be checked", want)
		s.decide(reviewer2, "waive", r, api.Waiver{Seal: r.Seal, Reason: "x"}).expect(409, "no verdict")
	}
	equal(t, "what was applied", s.effects(), []string{})
	repo.Replace("sutler.hcl", "policy {", "policy {\nenabled = false")
	repo.Push()
	s.decide(alpha, "retry", r, nil).expect(200)
	s.land(s.await(r, "in_review"), "done")
}

func TestCheckRunsThePoliciesTests(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, err := run(t, dir, nil, sutler, "init")
	must(t, err)
	out, err := run(t, dir, nil, sutler, "check")
	must(t, err)
	contains(t, out, "They compile, and pass ")
	must(t, os.WriteFile(dir+"/policies/mine_test.rego", []byte("package main\ntest_mine if 1 > 2\n"), 0o600))
	out, err = run(t, dir, nil, sutler, "check")
	exits(t, err, 1)
	contains(t, out+err.Error(), "policies/mine_test.rego:2", "test_mine")
}

func TestAReplacementInProdNeedsATicketWhichAnAmendmentCanGive(t *testing.T) {
	t.Parallel()
	s, resource := startSandbox(t), "prod/alpha/dns/api"
	s.landInProd(s.inReview(resource, `{"records": ["192.0.2.1"]}`), "done")
	r := s.await(s.submit(alpha, s.wish("update", resource, `{"type": "TXT"}`)), "held")
	contains(t, r.WaitingFor, "ticket")
	r = s.signIn(alpha).send("/requests/"+r.ID+"/amend", "ticket", " OPS-1 ")
	s.amend(alpha, r, `{"ttl": 60}`).expect(200)
	r = s.await(r, "in_review")
	equal(t, "its ticket", r.Ticket, "OPS-1")
	contains(t, s.signIn(reviewer2).text("/requests/"+r.ID), "This plan loses data It destroys or replaces 1 object: sandbox_record.this. The name stops answering")
}
