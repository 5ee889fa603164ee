//go:build lab

package e2e

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/views/demoviews"
)

// openFormSlowly opens a form as an engineer. From then on, the line is slow.
func openFormSlowly(t *testing.T, url string, expected ...string) browser {
	t.Helper()
	b := openBrowser(t, expected...)
	b.do(chromedp.Navigate(url))
	b.actAs(Alpha)
	b.slowLine()
	return b
}

// wouldSend returns what the form would send under these names.
func (b browser) wouldSend(names ...string) (values []string) {
	b.t.Helper()
	all := evaluate[map[string]string](b, `Object.fromEntries(new FormData(document.querySelector("#form-page form")))`)
	for _, name := range names {
		values = append(values, all[name])
	}
	return values
}

func TestBrowserKeepsAHalfFilledFormThroughBackAndReload(t *testing.T) {
	t.Parallel()
	s := StartStores(t)
	b := openFormSlowly(t, s.URL+"/new/store")
	b.fill("#input-name", "logs")
	b.do(chromedp.Click(chromedp.CSS(`input[value="prod"]`)), chromedp.Click(chromedp.CSS(`[value="preset:Archive"]`)))
	b.sees("#tfvars", "raw/")
	b.fill(`[name="v.rules.n0.prefix"]`, kb.End+"old/")
	b.fill("#input-reason", "Half a thought")

	isKept := func(after string) {
		t.Helper()
		b.sees("#tfvars", "raw/old/")
		b.sees("#preview", "prod")
		Equal(t, "the form after "+after, b.wouldSend("name", "environment", "v.rules.n0.prefix", "reason"),
			[]string{"logs", "prod", "raw/old/", "Half a thought"})
		Equal(t, "the row's control", evaluate[string](b, `document.querySelector('[name="v.rules.n0.prefix"]').type`), "text")
	}
	b.follow("a.brand")
	b.back()
	isKept("Back")
	b.leaves(func() { evaluate[bool](b, "location.reload(); true") })
	isKept("a reload")

	b.do(chromedp.Navigate(s.URL + "/new/store?afresh"))
	Equal(t, "a form that is opened afresh", b.wouldSend("name", "reason"), []string{"", ""})
	b.do(chromedp.Click(chromedp.CSS("#earlier-draft button")))
	isKept("asking for it")
}

func TestBrowserKeepsTypingWhileAPresetLoadsAndSubmitsOnce(t *testing.T) {
	t.Parallel()
	s := StartSandbox(t)
	b := openFormSlowly(t, s.URL+"/new/quota", "status of 422")
	b.do(chromedp.Click(chromedp.CSS("#preset-1")))
	b.fill("#input-v-gpus", kb.End+kb.Backspace+"3")
	b.fill("#input-name", "trai")
	b.sees("#tfvars", `"64Gi"`)
	b.press("ning")
	b.sees("#full-name", "alpha-dev-training")
	Equal(t, "the preset and the typing", b.wouldSend("name", "v.memory", "v.gpus"), []string{"training", "64Gi", "3"})

	b.follow("#submit")
	b.focusIs("problems")
	b.do(chromedp.Click(chromedp.CSS("#problems a")))
	b.focusIs("input-reason")
	b.press("For a test")
	Eventually(t, "the summary goes", func() bool { return b.text("#problems") == "" })

	b.do(chromedp.Click(chromedp.CSS("#preset-0")))
	b.doubleClick("#submit")
	b.sees("h1", "training")
	made := Decode[[]api.Request](s.Call(Alpha, "GET", "/requests", nil).Expect(200))
	Equal(t, "requests", len(made), 1)
	b.sees("#request", "16Gi") // It is from the preset that was still loading.

	b.back()
	b.sees("#problem-name a", "Go to that request")
	Equal(t, "the summary of the earlier refusal", b.text("#problems"), "")
}

func TestBrowserCatchesAPreviewUpAfterAnOutageAndASignOut(t *testing.T) {
	t.Parallel()
	s := StartSandbox(t)
	b := openFormSlowly(t, s.URL+"/new/bucket", "ERR_INTERNET_DISCONNECTED", "htmx:", "401", "403")
	command(b, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{
		MatchedNetworkConditions: []*network.Conditions{{Offline: true}},
	})
	b.fill("#input-name", "data")
	b.sees("#preview-fault:not([hidden])", "out of date")
	b.slowLine()
	b.sees("#full-name", "alpha-dev-data")

	inAnotherTab := func(path string) {
		evaluate[bool](b, fmt.Sprintf(`fetch(%q, {method: "POST", redirect: "manual",
			body: new URLSearchParams({account: %q, csrf: document.querySelector("[name=csrf]").value})}).then(() => true)`, path, Alpha))
	}
	inAnotherTab("/sign-out")
	b.press("sets")
	b.sees("#preview-fault:not([hidden])", "signed in again")
	inAnotherTab(demoviews.SignInPath)
	b.sees("#full-name", "alpha-dev-datasets")
	Eventually(t, "the warnings go", func() bool {
		return evaluate[bool](b, `["preview-fault", "offline", "signed-out"].every(id => document.getElementById(id).hidden)`)
	})
}
