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
)

func TestBrowserFromTheHomePageToAnEndpoint(t *testing.T) {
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
	b.sees("#full-name", "alpha-dev-datasets")
	b.sees("#consequences", "Objects are deleted 90 days after their upload.")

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
	b.fill("#comment-text", "A quarter is 92 days at most. Keep them a little longer?")
	b.follow("#request-changes")

	b.actAs(alpha)
	b.sees(".note blockquote", "A quarter is 92 days")
	b.follow("#amend")
	b.fill("#input-v-lifecycle_days", kb.End+kb.Backspace+kb.Backspace+"120")
	b.sees("#consequences", "120 days")
	b.follow("#submit")
	b.sees("#waiting-for", "Waiting for 1 approval")
	b.sees(`[aria-current="step"]`, "Reviewed")
	b.follow(`nav a[href="/"]`)

	b.actAs(reviewer2)
	b.sees("#bell", "1 unread")
	b.follow("#bell")
	b.follow(".unread a.title")
	b.sees("#since", "Changed since your last look")
	b.sees("#since", "90 days → 120 days")
	b.photograph("review")
	b.follow("#approve")
	b.sees(`[data-purpose="apply"] .log`, "Apply complete! Resources: 1 added")
	b.sees("#waiting-for", "ready to use")

	b.actAs(alpha)
	b.follow("#open-resource")
	b.sees(".usage", "Objects are deleted 120 days after their upload.")
	b.allowClipboard()
	b.do(chromedp.Click(chromedp.CSS(`[aria-label="Copy endpoint"]`)))
	b.sees(`[aria-label="Copy endpoint"]`, "Copied")
	equal(t, "the clipboard", evaluate[string](b, "navigator.clipboard.readText()"), s.output("dev/alpha/bucket/datasets", "endpoint"))
	b.follow(`nav a[href="/teams"]`)
	b.sees(`[data-output="bucket"]`, "alpha-dev-datasets")
}

func TestBrowserAsksForABucketWithThreeClicksAndOneFieldBesideTheReason(t *testing.T) {
	t.Parallel()
	s, b := startSandbox(t), openBrowser(t)
	b.do(chromedp.Navigate(s.URL))
	b.actAs(alpha)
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
	s, b := startNotes(t, nil), openBrowser(t)
	r := s.inReview(note, `{}`)
	b.do(chromedp.Navigate(s.URL + "/inbox"))
	b.actAs(reviewer2)
	for _, selector := range []string{"a.title", "#approve"} {
		b.press(kb.Tab + kb.Enter) // The link that skips the navigation.
		b.focusIs("main")
		for tabs := 0; !evaluate[bool](b, fmt.Sprintf("document.activeElement.matches(%q)", selector)); tabs++ {
			if b.press(kb.Tab); tabs > 30 {
				t.Fatalf("Tab does not reach %s", selector)
			}
		}
		_, err := chromedp.RunResponse(b.ctx, chromedp.KeyEvent(kb.Enter))
		must(t, err)
	}
	s.await(r, "done")
}

func TestBrowserNeverSwapsThePlanUnderAReviewerAndKeepsWhatTheyType(t *testing.T) {
	t.Parallel()
	s, b := startNotes(t, nil), openBrowser(t)
	r := s.inReview(note, `{"gpus": 2}`)
	b.do(chromedp.Navigate(r.URL))
	b.actAs(reviewer2)
	b.do(chromedp.Click(chromedp.CSS(".run > summary")))
	b.fill("#comment-text", "Half a ")
	s.decide(alpha, "comment", r, api.Comment{Text: "Any news?"}).expect(200)
	b.sees("#thread", "Any news?")
	b.press("thought")
	equal(t, "the comment being typed", evaluate[string](b, `document.getElementById("comment-text").value`), "Half a thought")
	b.sees(".run[open] .log", "Plan: 3 to add")

	s.amend(alpha, r, `{"gpus": 16}`).expect(200)
	b.sees("#review", "The plan has changed")
	b.sees("#plan", "input.gpus 2")
	s.await(r, "in_review")
	b.follow("#review a")
	b.sees("#plan", "input.gpus 16")
}

func TestBrowserResumesALogAfterTheServerWasAway(t *testing.T) {
	t.Parallel()
	s, b := newNotes(t, scaffold.Files{"modules/note/talk.tf": []byte(`
resource "terraform_data" "talk" {
  provisioner "local-exec" {
    command = "echo one; while [ ! -e \"$SCRATCH/go-on\" ]; do sleep 0.05; done; printf '\\033[31mtwo\\033[0m\\n'"
  }
}`)}).choosePort(), openBrowser(t, "ERR_CONNECTION", "ERR_EMPTY_RESPONSE", "htmx:")
	s.args = append(s.args, "--listen", strings.TrimPrefix(s.URL, "http://"))
	r := s.start().inReview(note, `{}`)
	t.Cleanup(func() { must(t, os.WriteFile(filepath.Join(s.scratch, "go-on"), nil, 0o600)) })
	s.hold("hold-apply")
	b.do(chromedp.Navigate(r.URL))
	b.actAs(reviewer2)
	b.follow("#approve")
	const log = `[data-purpose="apply"] .log`
	b.sees(log, "(local-exec): one")

	s.stop(syscall.SIGKILL)
	b.sees("#offline:not([hidden])", "No connection")
	s.write("go-on", "")
	s.start()
	b.sees(log+" .bad", "two")
	b.sees("#offline[hidden]", "No connection")
	equal(t, "each line once", []int{strings.Count(b.text(log), "(local-exec): one"), strings.Count(b.text(log), "(local-exec): two")}, []int{1, 1})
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
