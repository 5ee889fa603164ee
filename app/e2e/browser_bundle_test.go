//go:build lab

package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestBrowserTakesABundleFromItsFormToItsOutputs(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	repo := s.Clone()
	repo.Replace("sutler.hcl", `kind "note"`, `bundle "pair" {
  part "a" { kind = "note" }
  part "b" {
    kind   = "note"
    values = { text = part.a.outputs.text }
  }
}
kind "note"`)
	repo.Push()
	b := openBrowser(t)
	b.do(chromedp.Navigate(s.URL))
	b.actAs(Alpha)
	b.follow(`a[href="/new-bundle/pair"]`)
	b.fill("#input-name", "churn")
	b.sees("#preview", "churn-b")
	set := func(id, value string) {
		evaluate[bool](b, `(e => { e.value = "`+value+`"; return e.dispatchEvent(new Event("input", {bubbles: true})) })(document.getElementById("`+id+`"))`)
	}
	set("input-v-b--gpus", "65")
	b.sees("#problem-v-b--gpus", "64 GPUs at most")
	Equal(t, "the other part's problem", b.text("#problem-v-a--gpus"), "")
	set("input-v-b--gpus", "2")
	set("input-v-a--text", "passed on")
	b.fill("#input-reason", "A new model")
	b.follow("#submit")
	b.sees("#waiting-for", "Waiting for 1 approval")

	b.actAs(Reviewer2)
	b.do(chromedp.Navigate(s.URL + "/inbox"))
	b.follow("a.title")
	b.sees("#of-b--asked", "passed on")
	b.follow("#approve")
	b.sees("#waiting-for", "All parts are finished.")
	b.sees(`#part-b [data-output="text"]`, "passed on")
}
