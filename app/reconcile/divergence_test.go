package reconcile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func TestAModuleThatWritesTheTimeOfThePlanLands(t *testing.T) {
	g := newRig(t)
	g.extendModule(`
		resource "terraform_data" "stamp" { input = { created = plantimestamp(), note = "Made at ${plantimestamp()}" } }
		output "created" { value = plantimestamp() }`)
	g.settle(request.InReview)
	g.approve()
	// The engine's clock counts seconds, and cannot be set.
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	g.settle(request.Done)
}

func TestAPlanThatKeepsDifferingIsNamedAndThenHeld(t *testing.T) {
	for name, code := range map[string]string{
		"input.reading of terraform_data.meter": `resource "terraform_data" "meter" { input = { reading = %s, unit = "W" } }`,
		"input of terraform_data.meter":         `resource "terraform_data" "meter" { input = sensitive(%s) }`,
		"output.reading":                        `output "reading" { value = %s }`,
	} {
		t.Run(name, func(t *testing.T) {
			g := newRig(t)
			g.extendModule(fmt.Sprintf(code, `file("`+g.scratch.Dir+`/meter")`))
			g.scratch.Write("meter", "reading-1")
			g.settle(request.InReview)

			g.approve()
			g.scratch.Write("meter", "reading-2")
			g.settle(request.InReview)
			events := fmt.Sprint(must(g.worker.Store.Events(t.Context(), g.id)))
			if !strings.Contains(events, "In the plan: "+name+".") {
				t.Errorf("the timeline is %s", events)
			}

			g.approve()
			g.scratch.Write("meter", "reading-3")
			g.settle(request.Held)
			if got := g.request().Wording().WaitingFor(); !strings.Contains(got, name) || strings.Contains(got, "reading-") {
				t.Errorf("the hold says %q", got)
			}

			must(g.portal.Requests.Retry(t.Context(), engineer, g.id, ""))
			g.settle(request.InReview)
			g.approve()
			g.settle(request.Done)
		})
	}
}

func TestNeighboursThatLandAreNotTakenForAPlanThatKeepsDiffering(t *testing.T) {
	tier.Long(t)
	g := newRig(t)
	g.askForDisk(map[string]string{"disks/main.tf": `
		variable "disks" { type = map(object({ size = optional(number, 1) })) }
		resource "terraform_data" "disk" { for_each = var.disks }
		resource "terraform_data" "index" { input = keys(var.disks) }`}, "")
	waiting := g.id
	landNeighbour := func(name string) {
		g.id = must(g.portal.Requests.Submit(t.Context(), engineer, requests.Submission{
			Action: request.Create, Resource: request.ResourceID{Environment: "dev", Team: "alpha", Kind: "disk", Name: name},
			Answers: forms.Typed{}, Reason: "For a test",
		})).ID
		g.acceptAndApprove()
		g.settle(request.Done)
		g.id = waiting
	}

	// The index lists every entry, so each neighbour changes what the waiting request would write into it.
	landNeighbour("first")
	g.rest()
	for _, name := range []string{"second", "third"} {
		landNeighbour(name)
		g.acceptAndApprove()
		if r := g.rest(); r.Current.Plan == nil || r.Current.Plan.Divergence == nil || r.Current.Plan.Divergence.Recurring {
			t.Fatalf("after %s has landed, the request is %s: %s", name, r.Phase(), r.Wording().WaitingFor())
		}
	}
	g.acceptAndApprove()
	g.settle(request.Done)
}

// acceptAndApprove lets the request be planned, accepts what else its plan does, and approves it.
func (g *rig) acceptAndApprove() {
	g.t.Helper()
	if r := g.rest(); r.Review().AwaitsAcceptance() {
		must(g.portal.Requests.Accept(g.t.Context(), reviewer, g.id, request.Consent{Seal: r.Seal().String()}))
	}
	g.settle(request.InReview)
	g.approve()
}
