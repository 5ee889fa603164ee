//go:build lab

package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestBrowserFromTheCatalogToAnEndpoint(t *testing.T) {
	t.Parallel()
	// A refused form is an HTTP error, which the browser reports though the page handles it.
	s, b := startSandbox(t), openBrowser(t, "status of 422")
	b.do(chromedp.Navigate(s.URL))
	b.actAs(alpha)
	b.follow(`a[href="/new/bucket"]`)
	b.fill("#input-name", "datasets")
	b.fill("#input-v-description", "Training sets for the ranking model")
	b.fill("#input-v-lifecycle_days", "9000")
	b.sees("#problem-v-lifecycle_days", "from 1 to 3650")
	b.fill("#input-v-lifecycle_days", kb.Backspace+kb.Backspace)
	b.sees("#tfvars", "lifecycle_days = 90 +")
	b.sees("#preview", "alpha-dev-datasets")

	b.follow("#submit")
	b.sees("#problem-reason", "Say why")
	b.fill("#input-reason", "We retrain weekly and need the last quarter's snapshots in one place.")
	eventually(t, "the complaint goes", func() bool { return b.text("#problem-reason") == "" })
	b.photograph("form")
	b.follow("#submit")
	b.sees("#plan", "+1 bucket")
	b.sees("#plan", "lifecycle_days 90")
	b.sees("#waiting-for", "Waiting for 1 approval from a platform reviewer.")

	b.actAs(reviewer2)
	b.follow(`nav a[href="/inbox"]`)
	b.follow("a.title")
	b.photograph("request")
	b.follow("#approve")
	b.sees(`[data-purpose="apply"] .log`, "Apply complete! Resources: 1 added")
	b.sees("#waiting-for", "ready to use")

	b.actAs(alpha)
	b.follow(`nav a[href="/teams"]`)
	b.sees(`[data-output="endpoint"]`, s.output("dev/alpha/bucket/datasets", "endpoint"))
	b.sees(".usage", "Objects are deleted 90 days after their upload.")
	b.photograph("team")
}

func TestBrowserStreamsTheLogAndNeverSwapsThePlanUnderAReviewer(t *testing.T) {
	t.Parallel()
	s, b := startNotes(t, nil), openBrowser(t)
	r := s.inReview(note, `{"gpus": 2}`)
	b.do(chromedp.Navigate(r.URL))
	b.actAs(reviewer2)
	s.amend(alpha, r, `{"gpus": 16}`).expect(200)
	b.sees("#review", "The plan has changed")
	b.sees("#plan", "input.gpus 2")

	s.await(r, "in_review")
	b.follow("#review a")
	b.sees("#plan", "input.gpus 16")
	s.hold("hold-apply")
	b.follow("#approve")
	b.sees(`[data-purpose="apply"] .log`, "(local-exec): the effect has begun")
	equal(t, "phase while the log streams", s.get(r).Phase, "applying")
	s.release("hold-apply")
	b.sees("#waiting-for", "ready to use")
}

func TestBrowserAsksForTheFieldsOfTheChosenEnvironment(t *testing.T) {
	t.Parallel()
	s, b := startNotes(t, nil), openBrowser(t)
	b.do(chromedp.Navigate(s.URL + "/new/note"))
	b.actAs(alpha)
	b.fill("#input-name", "one")
	equal(t, "dev asks for the region that its platform team fixed", strings.Contains(b.text("#fields"), "Region"), false)
	b.do(chromedp.Click(chromedp.CSS(`input[value="prod"]`)))
	b.sees("#fields", "Region")
	b.fill("#input-reason", "For a test")
	b.follow("#submit")
	b.sees("h1", "Create note one for alpha in prod")
	b.sees("#plan", `input.region "south"`)
}
