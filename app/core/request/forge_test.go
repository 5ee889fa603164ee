package request_test

import (
	"strconv"
	"testing"
	"time"

	. "github.com/sutler-portal/sutler/app/core/request" //nolint:revive // The tables read as the rules they state.
)

func TestAMergeThatIsPutOffFreesTheLaneAndIsHeldAfterHalfAnHour(t *testing.T) {
	r, now := approved(t), noon
	for r.Phase() != Held && now.Before(noon.Add(time.Hour)) {
		r.Lane = true
		r.Work().FinalPlanned(Plan{Seal: seal, Rules: dev})
		if r.Proposal().MergeRefused("CI is running", true, now); r.Lane || r.Review().MissingApprovals() > 0 {
			t.Fatalf("at %s it has the lane (%t), or has lost its approval", now, r.Lane)
		}
		if delay := r.Current.MergeBackoff; delay != nil {
			now = delay.RetryAt
		}
	}
	if waited := now.Sub(noon); waited != 30*time.Minute+15*time.Second {
		t.Errorf("held after %s", waited)
	}
	if err := r.Rework().Retry(by("author"), ""); err != nil || r.Phase() != Approved || r.Current.Number != 1 {
		t.Errorf("a retry gives revision %d, %s (%v)", r.Current.Number, r.Phase(), err)
	}
}

func TestWhichReviewsOnTheForgeCount(t *testing.T) {
	for name, tt := range map[string]struct {
		change func(*Request, *ForgeReview)
		want   Phase
	}{
		"a reviewer's, after the plan": {func(*Request, *ForgeReview) {}, Approved},
		"in the plan's own second":     {func(_ *Request, v *ForgeReview) { v.At = noon }, InReview},
		"before the plan is posted":    {func(r *Request, _ *ForgeReview) { r.Current.Plan.Posted = time.Time{} }, InReview},
		"the author's":                 {func(_ *Request, v *ForgeReview) { v.By.ID = "author" }, InReview},
		"the author's other account":   {func(r *Request, _ *ForgeReview) { r.Current.Made.By.Email = "Reviewer@example.com" }, InReview},
		"of a plan that destroys":      {func(r *Request, _ *ForgeReview) { r.Current.Plan.Summary.Destroy = 1 }, InReview},
	} {
		r, review := submitted(), ForgeReview{By: Person{ID: "reviewer", Email: "reviewer@example.com"}, Roles: asReviewer, Login: "login", At: noon.Add(time.Second)}
		propose(r)
		r.Work().Planned(Plan{Seal: seal, Rules: dev, Posted: noon})
		tt.change(r, &review)
		if r.Review().ReviewedOnForge([]ForgeReview{review}, noon); r.Phase() != tt.want {
			t.Errorf("%s: %s, want %s", name, r.Phase(), tt.want)
		}
		r.Lane = r.Phase() == Approved
		if r.Review().ReviewedOnForge(nil, noon); r.Phase() != InReview || r.PhaseEntry.Phase != InReview || r.Lane {
			t.Errorf("%s, once dismissed: %s, told as %s, with lane %t", name, r.Phase(), r.PhaseEntry.Phase, r.Lane)
		}
	}
}

func TestEachNewCommitGetsItsOwnHalfHourForItsChecksButNotForEver(t *testing.T) {
	r, refusals := approved(t), 0
	for ; r.Phase() != Held && refusals < 1000; refusals++ {
		if refusals%5 == 0 {
			r.Proposal().HeadMoved(strconv.Itoa(refusals))
		}
		r.Proposal().MergeRefused("CI is running", true, noon)
	}
	if refusals != 10*5+12 {
		t.Errorf("held after %d refusals", refusals)
	}
}
