package request_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/fault"
	. "github.com/sutler-portal/sutler/app/core/request" //nolint:revive // The tables read as the rules they state.
)

// told returns the notices since it was last called.
func told(r *Request) (notices []Notice) {
	for _, event := range r.NewEvents {
		if event.Topic != "" {
			notices = append(notices, r.Wording().Notice(event))
		}
	}
	r.NewEvents = nil
	return notices
}

func TestReviewersAreCalledOnceWhicheverOfPlanAndMergeRequestComesLast(t *testing.T) {
	plan := func(r *Request) { r.Work().Planned(Plan{Seal: seal, Rules: dev}) }
	for _, steps := range [][]func(*Request){{propose, plan}, {plan, propose}} {
		r := submitted()
		if steps[0](r); len(told(r)) > 0 {
			t.Error("they are called before there is something to review")
		}
		steps[1](r)
		r.Proposal().Merged(*r.OpenMR(), "early", true, noon)
		if notices := told(r); len(notices) != 1 || notices[0].Topic != TopicReview {
			t.Errorf("the notices are %+v", notices)
		}
	}
}

func TestEachTurnIsToldToThoseWhomItConcernsAndStartsTheWaitAfresh(t *testing.T) {
	r, now := submitted(), noon
	at := func(id string) Act { return Act{By: by(id).By, At: now} }
	plan := func() error {
		r.Work().Planned(Plan{Seal: seal, Rules: Rules{Approvals: 2, ManualApply: true}, At: now})
		return nil
	}
	consent := Consent{Seal: seal.String()}
	propose(r)
	// Everyone but the author is a reviewer, and the author is one too.
	for i, step := range []struct {
		do   func() error
		want string
	}{
		{plan, "reviewers for 0s: Ready for review [one two]"},
		{func() error { return r.Comment(at("one"), "Why?") }, "reviewers for 1m0s: New comment [author]"},
		{func() error { return r.Comment(at("author"), "Because.") }, "reviewers for 2m0s: New comment [one]"},
		{func() error { return r.Review().Approve(at("one"), asReviewer, consent) }, "reviewers for 3m0s: More approvals needed [author]"},
		{func() error { return r.Review().RequestChanges(at("two"), "Less.") }, "team for 0s: Changes requested [author]"},
		{func() error { return r.Rework().Retry(at("author"), "") }, "sutler for 0s: Retried []"},
		{plan, "reviewers for 0s: Back in review [one two]"},
		{func() error { return r.Review().Approve(at("one"), asReviewer, consent) }, "reviewers for 1m0s: More approvals needed [author]"},
		{func() error { return r.Review().Approve(at("two"), asReviewer, consent) }, "reviewers for 0s: Ready to apply [author one]"},
		{func() error { return r.Review().OrderApply(at("one"), consent) }, "sutler for 0s:"},
		{func() error {
			r.Work().StartApply(Apply{Started: now})
			r.Work().SetApplyResult(Unseen, "", now)
			return nil
		}, "team for 0s: Apply interrupted [author one two]"},
	} {
		now = now.Add(time.Minute)
		err := step.do()
		got := fmt.Sprintf("%s for %s:", r.Turn(), now.Sub(r.WaitingSince()))
		for _, n := range told(r) {
			var people []string
			for _, person := range []string{"author", "one", "two"} {
				if n.Concerns(Reader{ID: person, Reviews: true, Owns: true}) {
					people = append(people, person)
				}
			}
			got += fmt.Sprint(" ", n.Headline(), " ", people)
		}
		if err != nil || got != step.want {
			t.Fatalf("step %d (%v): got %q, want %q", i, err, got, step.want)
		}
	}
}

func TestNoStopGoesUntold(t *testing.T) {
	for want, stop := range map[string]func(*Request){
		"Cancelled by admin: Not needed":                                  func(r *Request) { _ = r.Rework().Cancel(by("admin"), "Not needed") },
		"Cancelled by : Someone closed the merge request outside Sutler.": func(r *Request) { r.Proposal().ClosedOnForge(noon) },
		"On hold by : Someone merged the merge request by hand, with other content than this request asks for. Nothing has been applied.": func(r *Request) {
			_ = r.Review().RequestChanges(by("other"), "Less")
			r.Proposal().Merged(*r.OpenMR(), "by hand", false, noon)
		},
	} {
		r := approved(t)
		stop(r)
		notices := told(r)
		if n := notices[len(notices)-1]; fmt.Sprintf("%s by %s: %s", n.Headline(), n.By.Name, n.Words) != want || !n.Concerns(Reader{ID: "author", Owns: true}) {
			t.Errorf("got %+v, want %s", n, want)
		}
	}
}

func TestAskingForChangesStopsALandingThatHasNotBeenCleared(t *testing.T) {
	r := approved(t)
	if err := r.Review().RequestChanges(by("author"), "x"); !fault.Is(err, fault.KindForbidden) {
		t.Errorf("the author gets %v", err)
	}
	if err := r.Review().RequestChanges(by("other"), "x"); err != nil {
		t.Fatal(err)
	}
	if r.Work().FinalPlanned(Plan{Seal: seal, Rules: dev}); r.Phase() != Held || r.Lane || len(r.Current.Approvals) > 0 {
		t.Errorf("it is %s with lane %v and approvals %v", r.Phase(), r.Lane, r.Current.Approvals)
	}
	r = approved(t)
	if r.Work().FinalPlanned(Plan{Seal: seal, Rules: dev}); !fault.Is(r.Review().RequestChanges(by("other"), "x"), fault.KindConflict) {
		t.Error("a cleared plan was called back")
	}
}

func TestAThreadTakesNoDoubleClickAndHasALimit(t *testing.T) {
	r := submitted()
	for i := range 2 * MaxComments {
		if err := r.Comment(by("author"), fmt.Sprint(i/2)); err != nil {
			t.Fatal(err)
		}
	}
	if n, err := len(told(r)), r.Comment(by("author"), "more"); n != MaxComments || !fault.Is(err, fault.KindConflict) {
		t.Errorf("after %d comments, one more gives %v", n, err)
	}
}
