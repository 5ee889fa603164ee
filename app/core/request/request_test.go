package request_test

import (
	"encoding/json"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/sutler-portal/sutler/app/core/fault"
	. "github.com/sutler-portal/sutler/app/core/request" //nolint:revive // The tables read as the rules they state.
	"github.com/sutler-portal/sutler/app/testkit/proptest"
)

var (
	noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	seal = Seal{Edit: "e1", Code: "c1", Changes: "d1"}
	dev  = Rules{Approvals: 1}
)

var asReviewer = []string{RoleReviewers}

func by(id string) Act { return Act{By: Person{ID: id, Name: id}, At: noon} }

func submitted() *Request {
	return new(New("req-1", Draft{Action: Create, Resource: ResourceID{Team: "alpha", Name: "data"}, Edit: Edit{After: Holding("a = 1")}}, by("author")))
}

func propose(r *Request) {
	r.Proposal().WillPush("head")
	r.Proposal().Proposed(MR{Number: r.Current.Branch}, "head", noon)
}

func report(r *Request) {
	for i := range r.Branches {
		r.Branches[i].Reported = r.Proposal().ReportKey(i)
	}
}

func approved(t *testing.T) *Request {
	t.Helper()
	r := submitted()
	propose(r)
	r.Work().Planned(Plan{Seal: seal, Rules: dev})
	if err := r.Review().Approve(by("reviewer"), asReviewer, Consent{Seal: seal.String()}); err != nil {
		t.Fatal(err)
	}
	r.Lane = true
	return r
}

func TestTheFinalPlanLandsOnlyIfItIsTheApprovedOne(t *testing.T) {
	tests := map[string]struct {
		final Plan
		want  Phase
	}{
		"a neighbour landed first":    {Plan{Seal: seal, Rules: dev}, Applying},
		"the module was edited":       {Plan{Seal: Seal{Edit: "e1", Code: "c2", Changes: "d1"}, Rules: dev}, InReview},
		"the bucket drifted":          {Plan{Seal: Seal{Edit: "e1", Code: "c1", Changes: "d2"}, Rules: dev}, InReview},
		"more approvals are now due":  {Plan{Seal: seal, Rules: Rules{Approvals: 2}}, InReview},
		"a press on Apply is now due": {Plan{Seal: seal, Rules: Rules{Approvals: 1, ManualApply: true}}, Approved},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			r := approved(t)
			r.Work().FinalPlanned(tt.final)
			if r.Phase() != tt.want || r.Lane != (tt.want == Applying) {
				t.Errorf("phase %s with lane %v, want %s", r.Phase(), r.Lane, tt.want)
			}
		})
	}
}

func TestRetryingMakesNobodyAnAuthorButRevertingDoes(t *testing.T) {
	for verb, want := range map[string]fault.Kind{"retry": fault.KindConflict, "revert": fault.KindForbidden} {
		r := approved(t)
		r.Work().StartApply(Apply{})
		r.Work().SetApplyResult(Errored, "", noon)
		err := r.Rework().Retry(by("helper"), "")
		if verb == "revert" {
			err = r.Rework().Revert(by("helper"), Holding("a = 1"), "")
		}
		if got := r.Review().CanApprove(by("helper").By, asReviewer); err != nil || !fault.Is(got, want) {
			t.Errorf("%s (%v): CanApprove says %v", verb, err, got)
		}
	}
}

func TestAFinalPlanThatEndsAfterARetryClearsNothing(t *testing.T) {
	r := approved(t)
	r.Proposal().Merged(*r.OpenMR(), "early", true, noon)
	if err := errors.Join(r.Review().Reject(by("reviewer"), "no"), r.Rework().Retry(by("author"), "")); err != nil {
		t.Fatal(err)
	}
	if r.Work().FinalPlanned(Plan{Seal: seal, Rules: dev}); r.Next() != MakePlan {
		t.Errorf("next is %s", r.Next())
	}
}

func TestAChangeCannotBeAmendedIntoOneWhoseRevertDestroys(t *testing.T) {
	r := New("req-1", Draft{Action: Update, Edit: Edit{Before: Holding("a = 1"), After: Holding("a = 2")}}, by("author"))
	if err := r.Rework().Amend(by("author"), Draft{Edit: Edit{After: Holding("a = 3")}}); !fault.Is(err, fault.KindConflict) {
		t.Errorf("amending after the file was removed gives %v", err)
	}
}

func TestTroubleBacksOffToFiveMinutes(t *testing.T) {
	r := submitted()
	var pauses []time.Duration
	for range 70 {
		r.Work().StepFailed(Propose, "", noon)
		pauses = append(pauses, r.Backoff.RetryAt.Sub(noon))
	}
	if got, want := []time.Duration{pauses[0], pauses[3], pauses[69]}, []time.Duration{time.Second, 8 * time.Second, 5 * time.Minute}; !slices.Equal(got, want) {
		t.Errorf("pauses %v, want %v", got, want)
	}
}

// work does the machine's next step, with whatever outcome is drawn.
func work(t *rapid.T, r *Request) {
	plan := Plan{
		Seal:  Seal{Edit: r.Current.Edit.After.Text, Code: rapid.SampledFrom([]string{"c1", "c1", "c1", "c2"}).Draw(t, "code")},
		Rules: Rules{Approvals: 2, ManualApply: true},
	}
	switch r.Next() {
	case Propose:
		propose(r)
	case MakePlan:
		r.Work().Planned(plan)
	case TakeLane:
		r.Lane = true
	case Land:
		if r.Work().FinalPlanned(plan); !r.Current.Cleared {
			return
		}
		checkMayApply(t, r, plan)
		if r.OpenMR() != nil {
			r.Proposal().Merged(*r.OpenMR(), "merge", true, noon)
		}
		r.Work().StartApply(Apply{})
	case Follow:
		r.Work().SetApplyResult(rapid.SampledFrom([]Result{Succeeded, Errored, Errored, Unseen}).Draw(t, "result"), "", noon)
	case Publish:
		r.Work().Published(nil, noon)
	case Report:
		report(r)
	}
}

func checkMayApply(t *rapid.T, r *Request, final Plan) {
	var approvers []string
	for _, a := range r.Current.Approvals {
		if a.Seal == final.Seal && !slices.Contains(r.Authors(), a.By.ID) && !slices.Contains(approvers, a.By.ID) {
			approvers = append(approvers, a.By.ID)
		}
	}
	if len(approvers) < 2 || r.Current.ApplyPressed == nil || r.Current.Apply != nil {
		t.Fatalf("cleared to apply: %+v", r.Current)
	}
}

// interfere is anything that a person may try, whether or not it is allowed now.
func interfere(t *rapid.T, r *Request) {
	act := by(rapid.SampledFrom([]string{"author", "ann", "bo", "cy"}).Draw(t, "person"))
	var consent Consent
	if r.Current.Plan != nil {
		consent.Seal = r.Current.Plan.Seal.String()
	}
	before, _ := json.Marshal(r)
	var err error
	switch n := rapid.IntRange(0, 99).Draw(t, "move"); {
	case n < 2:
		err = r.Review().RequestChanges(act, "less")
	case n < 4:
		err = r.Comment(act, "why?")
	case n < 70:
		if err = r.Review().Approve(act, asReviewer, consent); err != nil {
			err = r.Review().OrderApply(act, consent)
		}
	case n < 85:
		err = r.Rework().Retry(act, "")
	case n < 88:
		err = r.Rework().Amend(by("cy"), Draft{Edit: Edit{After: Holding(rapid.StringMatching("[a-c]").Draw(t, "text"))}})
	case n < 91:
		err = r.Rework().Revert(by("cy"), r.Current.Edit.After, "")
	case n < 92:
		err = r.Rework().Cancel(act, "")
	case n < 93:
		err = r.Review().Reject(act, "no")
	case r.OpenMR() == nil:
	case n < 96:
		r.Proposal().Merged(*r.OpenMR(), "early", true, noon)
	case n < 99:
		r.Proposal().ForeignCommit(noon)
	default:
		r.Proposal().ClosedOnForge(noon)
	}
	if after, _ := json.Marshal(r); err != nil && string(before) != string(after) {
		t.Fatalf("refused with %q, but changed the request", err)
	}
}

func TestNoOrderOfEventsBreaksTheRules(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		r := submitted()
		for range 120 {
			ahead := r.NeedsRepair()
			if rapid.Bool().Draw(t, "machine") {
				work(t, r)
			} else {
				interfere(t, r)
			}
			if r.Closed != nil && ahead && (r.Current.Apply == nil || r.Current.Apply.Result != Succeeded) {
				t.Fatalf("closed as %s while main was ahead of the last good apply", r.Closed.Outcome)
			}
			if r.Lane && (r.Next() == Wait || r.Next() == Report) {
				t.Fatalf("holds the lane while it waits in %s", r.Phase())
			}
			if waits := r.Turn() == TeamsTurn || r.Turn() == ReviewersTurn; waits && (r.PhaseEntry.Phase != r.Phase() || r.PhaseEntry.Turn != r.Turn()) {
				t.Fatalf("waits for %s in %s, and nobody was told", r.Turn(), r.Phase())
			}
			stuck := r.Closed == nil && r.Next() == Wait && r.Rework().CanAmend() != nil
			if stuck || r.Phase() == "" || r.Wording().WaitingFor() == "" {
				t.Fatalf("no way on from %+v", r)
			}
		}
		// What is stored must be all that the next step depends on.
		text, err := json.Marshal(r)
		var loaded Request
		if r.NewEvents = nil; err != nil || json.Unmarshal(text, &loaded) != nil || !cmp.Equal(*r, loaded) {
			t.Fatalf("stored and loaded (%v):\n%s", err, cmp.Diff(*r, loaded))
		}
	})
}
