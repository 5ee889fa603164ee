//go:build lab

package e2e

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

type point struct{ X, Y float64 }

func (b browser) middleOf(selector string) point {
	b.t.Helper()
	return evaluate[point](b, fmt.Sprintf(
		`(box => ({X: box.x + box.width / 2, Y: box.y + box.height / 2}))(document.querySelector(%q).getBoundingClientRect())`, selector))
}

func TestBrowserTakesNoClickOnApplyRightAfterAnApproval(t *testing.T) {
	t.Parallel()
	s, b := startNotes(t, nil), openBrowser(t)
	r := s.inReview("prod/alpha/note/one", `{}`)
	s.approve(reviewer1, r).expect(200)
	b.do(chromedp.Navigate(r.URL))
	b.actAs(reviewer2)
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
	equal(t, "whether a click half a second after the approval reaches a button", underPointer == "BUTTON", false)
	b.follow("#apply")
	s.await(r, "done")
}

func TestBrowserDropsAClickOnAButtonThatHasComeUnderThePointer(t *testing.T) {
	t.Parallel()
	s, b := startNotes(t, nil), openBrowser(t)
	inPlace, r := s.inReview("prod/alpha/note/one", `{}`), s.inReview("prod/alpha/note/two", `{}`)
	s.approve(reviewer1, inPlace).expect(200)
	s.approve(reviewer2, inPlace).expect(200)
	b.do(chromedp.Navigate(inPlace.URL))
	b.actAs(reviewer2)
	spot := b.middleOf("#apply")

	s.approve(reviewer2, r).expect(200)
	b.do(chromedp.Navigate(r.URL), chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, spot.X, spot.Y))
	eventually(t, "their own approval is a while ago", func() bool {
		b.do(chromedp.Reload())
		return evaluate[bool](b, `!document.querySelector(".just-acted")`)
	})
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, spot.X+1, spot.Y))
	s.approve(reviewer1, r).expect(200)
	b.sees("#apply", "Apply this plan")
	b.do(chromedp.MouseClickXY(spot.X+1, spot.Y))
	b.sees("#moved", "that click did nothing")
	contains(t, s.get(r).WaitingFor, "press Apply")
}

func TestBrowserHandsARequestBackFromTheKeyboard(t *testing.T) {
	t.Parallel()
	s, b := startNotes(t, nil), openBrowser(t)
	r := s.inReview(note, `{}`)
	b.do(chromedp.Navigate(r.URL))
	b.actAs(reviewer2)
	b.do(chromedp.Click(chromedp.CSS("#to-reply")))
	eventually(t, "a box has the focus", func() bool { return evaluate[string](b, "document.activeElement.tagName") == "TEXTAREA" })
	b.press("Fewer, please.")
	_, err := chromedp.RunResponse(b.ctx, chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	must(t, err)
	contains(t, s.get(r).WaitingFor, "A reviewer asked for changes.")
}
