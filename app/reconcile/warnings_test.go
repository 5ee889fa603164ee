package reconcile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

// extendModule adds code to the module of the rig's request.
func (g *rig) extendModule(code string) {
	person := testrepo.Clone(g.t, g.bare.Dir)
	person.Write("modules/note/extra.tf", code)
	person.Push()
}

// checkOf is a check block. The engine wants each condition to refer to something.
func checkOf(condition, message string) string {
	return fmt.Sprintf("check \"small\" {\n  assert {\n    condition = %s\n    error_message = \"%s\"\n  }\n}\n", condition, message)
}

// approveWarnings approves with the request's whole seal, which covers its failed checks.
func (g *rig) approveWarnings() {
	must(g.portal.Requests.Approve(g.t.Context(), reviewer, g.id, request.Consent{Seal: g.request().Seal().String()}))
}

func (g *rig) warnings() request.EngineWarnings {
	return must(g.portal.Requests.Detail(g.t.Context(), engineer, g.id)).Warnings
}

func TestAFailedCheckReachesTheTeamAndTheReviewerAndNoRuleApprovesIt(t *testing.T) {
	g := newRig(t)
	g.extendModule(`
		variable "password" {
			default   = "hunter-two"
			sensitive = true
		}
		resource "terraform_data" "extra" {
			lifecycle { ignore_changes = [id] }
		}
	` + checkOf(`var.gpus > 10`, "Undersized for ${nonsensitive(var.password)}."))
	g.settle(request.InReview)
	warnings := g.warnings()
	if warnings.String() != "1 failed check and 1 warning" || warnings[0].Words() != "Undersized for "+plan.Hidden+"." {
		t.Fatalf("the warnings are %#v", warnings)
	}
	r := g.request()
	if r.Review().NeedsPerson(r.Current.Plan) == "" {
		t.Error("a rule may approve it")
	}
	g.approveWarnings()
	g.settle(request.Done)
	if got := g.warnings(); len(got) != len(warnings) {
		t.Errorf("after the apply the warnings are %#v", got)
	}
}

func TestACheckThatFailsOnlyAtTheFinalPlanReturnsItToReview(t *testing.T) {
	g := newRig(t)
	g.extendModule(checkOf(fmt.Sprintf(`var.gpus < 0 || !fileexists("%s/full")`, g.scratch.Dir), "Full at ${plantimestamp()}."))
	g.settle(request.InReview)
	if warnings := g.warnings(); len(warnings) > 0 {
		t.Fatalf("the warnings are %#v", warnings)
	}
	g.approveWarnings()
	g.scratch.Write("full", "")
	g.settle(request.InReview)
	if g.warnings().FailedChecks() != 1 {
		t.Fatalf("the warnings are %#v", g.warnings())
	}
	g.approveWarnings()
	g.settle(request.Done)
}

func TestACheckThatFailsInTheApplyIsShownWithoutTheSecretsThatItMade(t *testing.T) {
	g := newRig(t)
	g.extendModule(`
		resource "terraform_data" "key" {}
		resource "terraform_data" "user" { input = sensitive(terraform_data.key.id) }
	` + checkOf(`terraform_data.key.id == ""`, "The key is ${terraform_data.key.id}."))
	g.settle(request.InReview)
	if g.warnings().FailedChecks() > 0 {
		t.Fatalf("before the apply the warnings are %#v", g.warnings())
	}
	g.approveWarnings()
	g.settle(request.Done)
	if got := fmt.Sprintf("%#v", g.warnings()); g.warnings().FailedChecks() != 1 || !strings.Contains(got, "The key is "+plan.Hidden) {
		t.Errorf("the warnings are %s", got)
	}
}
