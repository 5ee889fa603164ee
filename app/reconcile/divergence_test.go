package reconcile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/request"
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
			if got := g.request().WaitingFor(); !strings.Contains(got, name) || strings.Contains(got, "reading-") {
				t.Errorf("the hold says %q", got)
			}

			must(g.portal.Retry(t.Context(), engineer, g.id, ""))
			g.settle(request.InReview)
			g.approve()
			g.settle(request.Done)
		})
	}
}
