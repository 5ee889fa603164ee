//go:build lab

package e2e

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func (b browser) valueOf(id string) string {
	b.t.Helper()
	return evaluate[string](b, fmt.Sprintf(`document.getElementById(%q).value`, id))
}

// shortcut presses a key as a keyboard does, so that a page which handles it keeps it from being typed. press types it regardless.
func (b browser) shortcut(key string) {
	b.t.Helper()
	command(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: key, Text: key})
}

func TestBrowserWorksThroughALiveInboxWithThreeKeysEachOnASlowLine(t *testing.T) {
	t.Parallel()
	s, b := StartNotes(t, nil), openBrowser(t)
	first := s.InReview("prod/alpha/note/first", `{}`)
	b.do(chromedp.Navigate(s.URL + "/inbox?environment=prod"))
	b.actAs(Reviewer2)
	b.slowLine()
	b.press("?")
	b.sees("dialog[open]", "Open the next request")
	b.press(kb.Escape + "j")

	inDev := s.InReview(Note, `{}`)
	second, third := s.InReview("prod/alpha/note/two", `{}`), s.InReview("prod/alpha/note/three", `{}`)
	b.sees("#inbox", third.Title)
	b.sees("#bell", "4 unread")
	Absent(t, b.text("#inbox"), inDev.Title)
	Equal(t, "the row in focus after the update", evaluate[string](b, "document.activeElement.textContent"), first.Title)
	b.leaves(func() { b.press(kb.Enter) })

	// The script presses N at once, so that the approval is sure to be still on its way.
	evaluate[bool](b, `addEventListener("submit", () => setTimeout(() => document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "n", bubbles: true})))); true`)
	b.press("a")
	b.focusIs("approve")
	b.leaves(func() { b.press(kb.Enter) })
	b.arrivesAt(second.Title)
	Equal(t, "approvals of the first", s.Get(first).ApprovedBy, []string{Reviewer2})

	b.shortcut("r")
	b.press("Not now.")
	b.leaves(func() { b.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl))) })
	b.leaves(func() { b.press("n") })
	b.sees("h1", third.Title)
	Equal(t, "the second", s.Get(second).Phase, "rejected")

	b.doubleClick("#approve")
	Equal(t, "the complaint", b.text("#refused"), "")
	Equal(t, "approvals of the third", s.Get(third).ApprovedBy, []string{Reviewer2})
	Equal(t, "calls that were refused", s.Call(Admin, "GET", "/audit?result=refused", nil).Expect(200).Body, "")
	b.leaves(func() { b.press("i") })
	Equal(t, "the inbox", evaluate[string](b, "location.search"), "?environment=prod")
}

// arrivesAt waits for a page that another leads on to by itself.
func (b browser) arrivesAt(heading string) {
	b.t.Helper()
	script := fmt.Sprintf(`document.readyState === "complete" && document.querySelector("h1").textContent === %q`, heading)
	Eventually(b.t, "the page is that of "+heading, func() bool {
		arrived, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](script))
		return err == nil && arrived
	})
}

func TestBrowserKeepsAHalfWrittenRejectionThroughBackAnEditAndASignOutOnASlowLine(t *testing.T) {
	t.Parallel()
	s, b := StartNotes(t, nil), openBrowser(t, "status of 401", "Code 401")
	r := s.InReview(Note, `{"gpus": 2}`)
	b.do(chromedp.Navigate(r.URL))
	b.actAs(Reviewer2)
	b.slowLine()

	evaluate[bool](b, `document.querySelector("#plan summary").focus(); true`)
	s.Decide(Alpha, "comment", r, api.Comment{Text: "Any news?"}).Expect(200)
	b.sees("#thread", "Any news?")
	Equal(t, "whether the plan's row has kept the focus", evaluate[bool](b, `document.activeElement.matches("#plan summary")`), true)

	const words = "Too many for dev"
	b.shortcut("r")
	b.press(words)
	b.follow("#to-inbox")
	b.back()
	Equal(t, "the reason after Back", b.valueOf("reject-reason"), words)

	s.Amend(Alpha, r, `{"gpus": 16}`).Expect(200)
	b.sees("#consent", "The plan has changed")
	Equal(t, "the reason after the edit", b.valueOf("reject-reason"), words)
	s.Await(r, "in_review")
	b.follow("#read-again")
	Equal(t, "the reason on the new page", b.valueOf("reject-reason"), words)

	s.Decide(Alpha, "cancel", r, nil).Expect(200)
	Eventually(t, "the reason has become a comment", func() bool { return b.valueOf("comment-text") == words })

	s.SignIn(Reviewer2).Post("/sign-out", url.Values{"everywhere": {"yes"}}).Expect(303)
	b.sees("#signed-out:not([hidden])", "no longer signed in")
	b.follow("#comment")
	evaluate[bool](b, `fetch("/demo/sign-in", {method: "POST", body: new URLSearchParams({account: "`+Reviewer2+`"})}).then(() => true)`)
	b.doubleClick("#send-again")
	b.sees("#thread", words)
	Equal(t, "the comment box once it is sent", b.valueOf("comment-text"), "")
}
