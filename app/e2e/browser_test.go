//go:build lab

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// browser is headless Chromium. Each method waits for what it needs.
type browser struct {
	t   *testing.T
	ctx context.Context
}

// openBrowser fails the test on any message in the console that holds none of expected. What
// Gitea's own pages say there, such as that the machine is slow, is not about Sutler.
func openBrowser(t *testing.T, expected ...string) browser {
	t.Helper()
	path, err := exec.LookPath("chromium")
	must(t, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(1280, 900), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, giveUp := context.WithTimeout(context.Background(), patience)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := browser{t, ctx}
	b.do(chromedp.Navigate("about:blank"))
	watched := make(chan struct{})
	messages, giteaPages := chromedp.Console(ctx), lab(t, "GITEA")+"/"
	go func() {
		defer close(watched)
		for message, err := range messages {
			text := fmt.Sprintf("%+v", message)
			if err == nil && !strings.HasPrefix(message.URL, giteaPages) && !slices.ContainsFunc(expected, func(part string) bool { return strings.Contains(text, part) }) {
				t.Errorf("the browser's console: %s", text)
			}
		}
	}()
	t.Cleanup(func() { closeTab(); <-watched; quit(); giveUp() })
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

// follow clicks something that loads a page.
func (b browser) follow(selector string) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS(selector)))
	must(b.t, err)
}

func (b browser) fill(selector, text string) {
	b.t.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS(selector), text))
}

// sees waits until the element shows the text.
func (b browser) sees(selector, text string) {
	b.t.Helper()
	eventually(b.t, selector+" shows "+text, func() bool { return strings.Contains(b.text(selector), text) })
}

func (b browser) text(selector string) string {
	b.t.Helper()
	shown, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](fmt.Sprintf(`document.querySelector(%q)?.innerText ?? ""`, selector)))
	if err != nil {
		b.t.Fatalf("reading %s: %v", selector, err)
	}
	return strings.Join(strings.Fields(shown), " ")
}

func (b browser) actAs(account string) {
	b.t.Helper()
	b.follow(`button[name="account"][value="` + account + `"]`)
}

// photograph saves the page in the directory that SUTLER_SCREENSHOTS names, if any.
func (b browser) photograph(name string) {
	b.t.Helper()
	if dir := os.Getenv("SUTLER_SCREENSHOTS"); dir != "" {
		image, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		must(b.t, err)
		must(b.t, os.WriteFile(filepath.Join(dir, name+".png"), image, 0o600))
	}
}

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
	b.sees(".sticky", "alpha-dev-datasets")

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
