//go:build lab

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestBrowserFromTheHomePageToAnEndpoint(t *testing.T) {
	t.Parallel()
	// A refused form is an HTTP error, which the browser reports though the page handles it.
	s, b := StartSandbox(t), openBrowser(t, "status of 422")
	b.do(chromedp.Navigate(s.URL))
	b.actAs(Alpha)
	b.follow(`a[href="/new/bucket"]`)
	b.fill("#input-name", "datasets")
	b.fill("#input-v-description", "Training sets for the ranking model")
	b.fill("#input-v-lifecycle_days", "9000")
	b.sees("#problem-v-lifecycle_days", "from 1 to 3650")
	b.fill("#input-v-lifecycle_days", kb.Backspace+kb.Backspace)
	b.sees("#tfvars", "lifecycle_days = 90 +")
	b.sees("#full-name", "alpha-dev-datasets")
	b.sees("#consequences", "Objects are deleted 90 days after their upload.")

	b.follow("#submit")
	b.sees("#problem-reason", "Say why")
	b.fill("#input-reason", "We retrain weekly and need the last quarter's snapshots in one place.")
	Eventually(t, "the complaint goes", func() bool { return b.text("#problem-reason") == "" })
	b.photograph("form")
	b.follow("#submit")
	b.sees("#plan", "+1 bucket")
	b.sees("#plan", "lifecycle_days 90")
	b.sees("#waiting-for", "Waiting for 1 approval from a platform reviewer.")

	b.actAs(Reviewer2)
	b.follow(`nav a[href="/inbox"]`)
	b.follow("a.title")
	b.fill("#comment-text", "A quarter is 92 days at most. Keep them a little longer?")
	b.follow("#request-changes")

	b.actAs(Alpha)
	b.sees(".note blockquote", "A quarter is 92 days")
	b.follow("#amend")
	b.fill("#input-v-lifecycle_days", kb.End+kb.Backspace+kb.Backspace+"120")
	b.sees("#consequences", "120 days")
	b.follow("#submit")
	b.sees("#waiting-for", "Waiting for 1 approval")
	b.sees(`[aria-current="step"]`, "Reviewed")
	b.follow(`nav a[href="/"]`)

	b.actAs(Reviewer2)
	b.sees("#bell", "1 unread")
	b.follow("#bell")
	b.follow(".unread a.title")
	b.sees("#since", "Changed since your last look")
	b.sees("#since", "90 days → 120 days")
	b.photograph("review")
	b.follow("#approve")
	b.sees("#waiting-for", "ready to use")
	b.do(chromedp.Click(chromedp.CSS(`[data-purpose="apply"] > summary`)))
	b.sees(`[data-purpose="apply"] .log`, "Apply complete! Resources: 1 added")

	b.actAs(Alpha)
	b.sees("#result .usage", "Objects are deleted 120 days after their upload.")
	Absent(t, b.text("#result"), "import boto3")
	b.do(chromedp.Click(chromedp.CSS(`[role="tab"]`)))
	b.press(kb.ArrowRight)
	b.sees("#result", "import boto3")
	b.photograph("outputs")
	b.follow("#open-resource")
	b.sees(".usage", "import boto3")
	b.allowClipboard()
	b.do(chromedp.Click(chromedp.CSS(`[aria-label="Copy endpoint"]`)))
	b.sees(`[aria-label="Copy endpoint"]`, "Copied")
	Equal(t, "the clipboard", evaluate[string](b, "navigator.clipboard.readText()"), s.Output("dev/alpha/bucket/datasets", "endpoint"))
	b.follow(`nav a[href="/teams"]`)
	b.sees(`[data-output="bucket"]`, "alpha-dev-datasets")
}

func TestBrowserAsksForABucketWithThreeClicksAndOneFieldBesideTheReason(t *testing.T) {
	t.Parallel()
	s, b := StartSandbox(t), openBrowser(t)
	b.do(chromedp.Navigate(s.URL))
	b.actAs(Alpha)
	for name, scripts := range map[string]bool{"with-scripts": true, "without-scripts": false} {
		command(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !scripts})
		b.do(chromedp.Navigate(s.URL))
		b.follow(`a[href="/new/bucket"]`)
		b.focusIs("input-name")
		b.press(name)
		b.do(chromedp.Click(chromedp.CSS("#input-reason")))
		b.press("For a test")
		b.follow("#submit")
		b.sees("h1", "Create bucket "+name+" for alpha in dev")
	}
}

func TestBrowserReviewsWithTheKeyboardAlone(t *testing.T) {
	t.Parallel()
	s, b := StartNotes(t, nil), openBrowser(t)
	r := s.InReview(Note, `{}`)
	b.do(chromedp.Navigate(s.URL + "/inbox"))
	b.actAs(Reviewer2)
	for _, selector := range []string{"a.title", "#approve"} {
		b.press(kb.Tab + kb.Enter) // The link that skips the navigation.
		b.focusIs("main")
		for tabs := 0; !evaluate[bool](b, fmt.Sprintf("document.activeElement.matches(%q)", selector)); tabs++ {
			if b.press(kb.Tab); tabs > 30 {
				t.Fatalf("Tab does not reach %s", selector)
			}
		}
		_, err := chromedp.RunResponse(b.ctx, chromedp.KeyEvent(kb.Enter))
		Must(t, err)
	}
	s.Await(r, "done")
}

func TestBrowserNeverSwapsThePlanUnderAReviewerAndKeepsWhatTheyType(t *testing.T) {
	t.Parallel()
	s, b := StartNotes(t, nil), openBrowser(t)
	r := s.InReview(Note, `{"gpus": 2}`)
	b.do(chromedp.Navigate(r.URL))
	b.actAs(Reviewer2)
	b.do(chromedp.Click(chromedp.CSS(".run > summary")))
	b.fill("#comment-text", "Half a ")
	s.Decide(Alpha, "comment", r, api.Comment{Text: "Any news?"}).Expect(200)
	b.sees("#thread", "Any news?")
	b.press("thought")
	Equal(t, "the comment being typed", evaluate[string](b, `document.getElementById("comment-text").value`), "Half a thought")
	b.sees(".run[open] .log", "Plan: 3 to add")

	s.Amend(Alpha, r, `{"gpus": 16}`).Expect(200)
	b.sees("#review", "The plan has changed")
	b.sees("#plan", "input.gpus 2")
	s.Await(r, "in_review")
	b.follow("#review a")
	b.sees("#plan", "input.gpus 16")
}

func TestBrowserResumesALogAfterTheServerWasAway(t *testing.T) {
	t.Parallel()
	s, b := NewNotes(t, scaffold.Files{"modules/note/talk.tf": []byte(`
resource "terraform_data" "talk" {
  provisioner "local-exec" {
    command = "echo one; while [ ! -e \"$SCRATCH/go-on\" ]; do sleep 0.05; done; printf '\\033[31mtwo\\033[0m\\n'"
  }
}`)}).ChoosePort(), openBrowser(t, serverWentAway...)
	s.Args = append(s.Args, "--listen", strings.TrimPrefix(s.URL, "http://"))
	r := s.Start().InReview(Note, `{}`)
	t.Cleanup(func() { Must(t, os.WriteFile(filepath.Join(s.Scratch, "go-on"), nil, 0o600)) })
	s.Engine.Hold("apply")
	b.do(chromedp.Navigate(r.URL))
	b.actAs(Reviewer2)
	b.follow("#approve")
	const log = `[data-purpose="apply"] .log`
	b.sees(log, "(local-exec): one")

	s.Stop(syscall.SIGKILL)
	b.sees("#offline:not([hidden])", "No connection")
	s.Write("go-on", "")
	s.Start()
	b.sees(log+" .bad", "two")
	b.sees("#offline[hidden]", "No connection")
	Equal(t, "each line once", []int{strings.Count(b.text(log), "(local-exec): one"), strings.Count(b.text(log), "(local-exec): two")}, []int{1, 1})
	Equal(t, "phase while the log streams", s.Get(r).Phase, "applying")
	s.Engine.Release("apply")
	b.sees("#waiting-for", "ready to use")
}

func TestBrowserAsksForTheFieldsOfTheChosenEnvironment(t *testing.T) {
	t.Parallel()
	s, b := StartNotes(t, nil), openBrowser(t)
	b.do(chromedp.Navigate(s.URL + "/new/note"))
	b.actAs(Alpha)
	b.fill("#input-name", "one")
	Equal(t, "dev asks for the region that its platform team fixed", strings.Contains(b.text("#fields"), "Region"), false)
	b.do(chromedp.Click(chromedp.CSS(`input[value="prod"]`)))
	b.sees("#fields", "Region")
	b.fill("#input-reason", "For a test")
	b.follow("#submit")
	b.sees("h1", "Create note one for alpha in prod")
	b.sees("#plan", `input.region "south"`)
}
