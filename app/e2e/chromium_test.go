//go:build lab

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	chrome "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// browser is headless Chromium. Each method waits for what it needs.
type browser struct {
	t   *testing.T
	ctx context.Context
}

// serverWentAway is what the console says of a server that is killed. Chromium has a network error for each point at which a
// call can lose its connection, from ERR_SOCKET_NOT_CONNECTED to ERR_CONTENT_LENGTH_MISMATCH, and htmx then reports the failed call.
var serverWentAway = []string{"net::ERR_", "htmx:"}

// openBrowser fails the test on any message in the console that holds none of expected. What
// Gitea's own pages say there, such as that the machine is slow, is not about Sutler.
func openBrowser(t *testing.T, expected ...string) browser {
	t.Helper()
	path, err := exec.LookPath("chromium")
	Must(t, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(1280, 900), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, giveUp := context.WithTimeout(context.Background(), 4*Patience)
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
			harmless := err != nil || strings.HasPrefix(message.URL, giteaPages) || isSignedOutPoll(message.URL, text)
			if !harmless && !slices.ContainsFunc(expected, func(part string) bool { return strings.Contains(text, part) }) {
				t.Errorf("the browser's console: %s", text)
			}
		}
	}()
	t.Cleanup(func() { closeTab(); <-watched; quit(); giveUp() })
	return b
}

// isSignedOutPoll reports a message about a page that polls after its sign-in has ended. The page handles that with a banner.
func isSignedOutPoll(url, text string) bool {
	return strings.Contains(text, " 401 ") && polls.MatchString(url+" "+text)
}

var polls = regexp.MustCompile(`[?&]shown=|/live\?`)

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	Must(b.t, chromedp.Do(b.ctx, steps...))
}

// follow clicks something that loads a page. Like a person, it waits while the page takes no click there.
func (b browser) follow(selector string) {
	b.t.Helper()
	Eventually(b.t, selector+" takes a click", func() bool {
		return evaluate[bool](b, fmt.Sprintf(`(e => !e || getComputedStyle(e).pointerEvents !== "none")(document.querySelector(%q))`, selector))
	})
	_, err := chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS(selector)))
	Must(b.t, err)
}

func (b browser) fill(selector, text string) {
	b.t.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS(selector), text))
}

// sees waits until the element shows the text.
func (b browser) sees(selector, text string) {
	b.t.Helper()
	Eventually(b.t, selector+" shows "+text, func() bool { return strings.Contains(b.text(selector), text) })
}

func (b browser) text(selector string) string {
	b.t.Helper()
	return strings.Join(strings.Fields(evaluate[string](b, fmt.Sprintf(`document.querySelector(%q)?.innerText ?? ""`, selector))), " ")
}

func evaluate[T any](b browser, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("running %.100s: %v", script, err)
	}
	return value
}

// command sends one command of the DevTools protocol.
func command[P, R any](b browser, cmd cdp.Command[P, R], params P) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, cmd, params)
	Must(b.t, err)
}

// press sends keys to whatever has the focus.
func (b browser) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

func (b browser) focusIs(id string) {
	b.t.Helper()
	Eventually(b.t, id+" has the focus", func() bool { return evaluate[string](b, "document.activeElement.id") == id })
}

func (b browser) allowClipboard() {
	b.t.Helper()
	command(b, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	_, err := chromedp.CallBrowser(b.ctx, chrome.SetPermission, chrome.SetPermissionParams{
		Permission: &chrome.PermissionDescriptor{Name: "clipboard-read"}, Setting: chrome.PermissionSettingGranted,
	})
	Must(b.t, err)
}

func (b browser) display(width int64, scheme string) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, 900))
	command(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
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
		Must(b.t, err)
		Must(b.t, os.WriteFile(filepath.Join(dir, name+".png"), image, 0o600))
	}
}
