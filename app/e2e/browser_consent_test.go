//go:build lab

package e2e

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

type point struct{ X, Y float64 }

func (b browser) middleOf(selector string) point {
	b.t.Helper()
	return evaluate[point](b, fmt.Sprintf(
		`(box => ({X: box.x + box.width / 2, Y: box.y + box.height / 2}))(document.querySelector(%q).getBoundingClientRect())`, selector))
}

func TestBrowserTakesNoClickOnApplyRightAfterAnApproval(t *testing.T) {
	t.Parallel()
	s, b := StartNotes(t, nil), openBrowser(t)
	r := s.InReview("prod/alpha/note/one", `{}`)
	s.Approve(Reviewer1, r).Expect(200)
	b.do(chromedp.Navigate(r.URL))
	b.actAs(Reviewer2)
	b.follow("#approve")

	// The page's first moment is set up again and held still, so that a slow machine cannot miss it.
	underPointer := evaluate[string](b, `(() => {
		const page = document.getElementById("request"), button = document.getElementById("apply");
		page.classList.remove("just-acted");
		const box = button.getBoundingClientRect();
		page.classList.add("just-acted");
		for (const animation of button.getAnimations()) animation.currentTime = 500;
		return document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2).tagName;
	})()`)
	Equal(t, "whether a click half a second after the approval reaches a button", underPointer == "BUTTON", false)
	b.follow("#apply")
	s.Await(r, "done")
}

func TestBrowserDropsAClickOnAButtonThatHasComeUnderThePointer(t *testing.T) {
	t.Parallel()
	s, b := StartNotes(t, nil), openBrowser(t)
	inPlace, r := s.InReview("prod/alpha/note/one", `{}`), s.InReview("prod/alpha/note/two", `{}`)
	s.Approve(Reviewer1, inPlace).Expect(200)
	s.Approve(Reviewer2, inPlace).Expect(200)
	b.do(chromedp.Navigate(inPlace.URL))
	b.actAs(Reviewer2)
	spot := b.middleOf("#apply")

	s.Approve(Reviewer2, r).Expect(200)
	b.do(chromedp.Navigate(r.URL), chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, spot.X, spot.Y))
	Eventually(t, "their own approval is a while ago", func() bool {
		b.do(chromedp.Reload())
		return evaluate[bool](b, `!document.querySelector(".just-acted")`)
	})
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, spot.X+1, spot.Y))
	s.Approve(Reviewer1, r).Expect(200)
	b.sees("#apply", "Apply this plan")
	b.do(chromedp.MouseClickXY(spot.X+1, spot.Y))
	b.sees("#moved", "that click did nothing")
	Contains(t, s.Get(r).WaitingFor, "press Apply")
}

func TestBrowserHandsARequestBackFromTheKeyboard(t *testing.T) {
	t.Parallel()
	s, b := StartNotes(t, nil), openBrowser(t)
	r := s.InReview(Note, `{}`)
	b.do(chromedp.Navigate(r.URL))
	b.actAs(Reviewer2)
	b.do(chromedp.Click(chromedp.CSS("#to-reply")))
	Eventually(t, "a box has the focus", func() bool { return evaluate[string](b, "document.activeElement.tagName") == "TEXTAREA" })
	b.press("Fewer, please.")
	_, err := chromedp.RunResponse(b.ctx, chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	Must(t, err)
	Contains(t, s.Get(r).WaitingFor, "A reviewer asked for changes.")
}
