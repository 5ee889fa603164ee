//go:build lab

package e2e

import (
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// latency is what a slow line adds to every call.
const latency = 300 * time.Millisecond

// slowLine adds the latency to everything that the browser asks for from now on.
func (b browser) slowLine() {
	b.t.Helper()
	command(b, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{
		MatchedNetworkConditions: []*network.Conditions{{Latency: float64(latency.Milliseconds()), DownloadThroughput: -1, UploadThroughput: -1}},
	})
}

// doubleClick clicks twice on something that loads a page, and waits for that page.
func (b browser) doubleClick(selector string) {
	b.t.Helper()
	b.do(chromedp.ScrollIntoView(chromedp.CSS(selector)))
	spot := b.middleOf(selector)
	b.leaves(func() {
		for count := range int64(2) {
			for _, kind := range []input.DispatchMouseEventType{input.DispatchMouseEventTypeMousePressed, input.DispatchMouseEventTypeMouseReleased} {
				b.do(chromedp.MouseEvent(kind, spot.X, spot.Y, chromedp.ButtonLeft, chromedp.ClickCount(int(count)+1)))
			}
		}
	})
}

// back presses the browser's Back button, and waits for the page.
func (b browser) back() {
	b.t.Helper()
	b.leaves(func() { evaluate[bool](b, "history.back(); true") })
}

// leaves does something that leads to another page, and waits until that has loaded.
func (b browser) leaves(do func()) {
	b.t.Helper()
	evaluate[bool](b, `addEventListener("pagehide", () => delete window.isOldPage); window.isOldPage = true`)
	do()
	Eventually(b.t, "another page has loaded", func() bool {
		loaded, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`!window.isOldPage && document.readyState === "complete"`))
		return err == nil && loaded // A script fails while the page is being replaced.
	})
}
