package request_test

import (
	"slices"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/fault"
	. "github.com/sutler-portal/sutler/app/core/request" //nolint:revive // The tables read as the rules they state.
)

func leaseFor(term time.Duration) *Lease { return &Lease{Until: noon.Add(term), Term: term} }

func leasedDraft() Draft {
	return Draft{
		Action: Create, Resource: ResourceID{Team: "alpha", Name: "data"}, Edit: Edit{After: Holding("a = 1")},
		Lease: leaseFor(48 * time.Hour), Ticket: "OPS-1",
	}
}

// planned brings the current revision to where its plan leaves it.
func planned(r *Request, p Plan) *Request {
	if r.Next() == Propose {
		propose(r)
	}
	p.Seal, p.At = seal, noon
	if p.Rules.Approvals == 0 {
		p.Rules = dev
	}
	r.Work().Planned(p)
	return r
}

func succeeds(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestASealDoesNotOutlastTheTermsThatItWasShownWith(t *testing.T) {
	amendments := map[string]func(*Draft){
		"a later end":    func(d *Draft) { d.Lease = leaseFor(480 * time.Hour) },
		"no end":         func(d *Draft) { d.Lease = nil },
		"another ticket": func(d *Draft) { d.Ticket = "OPS-2" },
		"no ticket":      func(d *Draft) { d.Ticket = "" },
	}
	for name, amend := range amendments {
		t.Run(name, func(t *testing.T) {
			draft := leasedDraft()
			r := planned(new(New("req-1", draft, by("author"))), Plan{})
			seen, terms := r.Seal().String(), r.Terms()
			amend(&draft)
			succeeds(t, r.Rework().Amend(by("author"), draft))
			planned(r, Plan{})

			if err := r.Review().Approve(by("reviewer"), asReviewer, Consent{Seal: seen}); !fault.Is(err, fault.KindConflict) {
				t.Errorf("approving with the earlier seal gives %v", err)
			}
			if err := r.Review().CheckSeen(Seen{Seal: seen}); !fault.Is(err, fault.KindConflict) {
				t.Errorf("rejecting with the earlier seal gives %v", err)
			}
			if !r.TermsOf(1).Equal(terms) || len(terms.Differences(r.Terms())) != 1 {
				t.Errorf("revision 1 had %s and now reads as %s, and revision 2 has %s", terms, r.TermsOf(1), r.Terms())
			}
			succeeds(t, r.Review().Approve(by("reviewer"), asReviewer, Consent{Seal: r.Seal().String()}))
		})
	}
}

func TestASealDoesNotOutlastWhatWasSaidOfItsPlan(t *testing.T) {
	plans := map[string]Plan{
		"a denial":       {Policy: &Policy{Denials: []string{"Too many."}}},
		"two denials":    {Policy: &Policy{Denials: []string{"Too many.", "Public."}}},
		"a warning":      {Policy: &Policy{Warnings: []string{"Too many."}}},
		"a loss":         {Losses: []Loss{{Text: "Old objects go."}}},
		"a failed check": {Warnings: EngineWarnings{{FailedCheck: true, Where: "check.small"}}},
		"nothing":        {},
	}
	seals := map[Seal]string{}
	for name, p := range plans {
		shown := planned(submitted(), p).Seal()
		if other, taken := seals[shown]; taken {
			t.Errorf("a plan with %s has the seal of one with %s", name, other)
		}
		seals[shown] = name
	}
	if seals[seal] != "nothing" {
		t.Error("a plan with no terms and no remarks is not shown with its own seal")
	}
}

func TestAWaiverIsOnlyForTheDenialsThatWereRead(t *testing.T) {
	r := planned(submitted(), Plan{Policy: &Policy{Denials: []string{"Too many."}}})
	seen := r.Seal().String()
	succeeds(t, r.Rework().Retry(by("author"), ""))
	planned(r, Plan{Policy: &Policy{Denials: []string{"Too many.", "Public."}}})
	if err := r.Review().Waive(by("admin"), seen, "For the launch."); !fault.Is(err, fault.KindConflict) || r.Current.Waived() {
		t.Errorf("waiving a denial that came later gives %v", err)
	}
}

func TestARequestWithNoPlanIsKnownByItsRevision(t *testing.T) {
	r := submitted()
	succeeds(t, r.Review().CheckSeen(Seen{Revision: 1}))
	succeeds(t, r.Rework().Amend(by("author"), Draft{Edit: Edit{After: Holding("a = 2")}}))
	for _, seen := range []Seen{{Revision: 1}, {Seal: seal.String()}, {Seal: Seal{}.String()}} {
		if err := r.Review().CheckSeen(seen); !fault.Is(err, fault.KindConflict) {
			t.Errorf("%+v gives %v", seen, err)
		}
	}
	succeeds(t, r.Review().CheckSeen(Seen{}))
}

func TestALeaseThatHasEndedIsHeldWhereverItWaited(t *testing.T) {
	late := noon.Add(49 * time.Hour)
	consent := func(r *Request) Consent { return Consent{Seal: r.Seal().String()} }
	manual := Rules{Approvals: 1, ManualApply: true}
	waits := map[string]func(*testing.T, *Request){
		"for a planner": func(_ *testing.T, r *Request) {
			propose(r)
			r.Work().Planned(Plan{Seal: seal, Rules: dev, Rule: "small", At: late})
		},
		"for a reviewer": func(t *testing.T, r *Request) {
			planned(r, Plan{})
			succeeds(t, r.Review().Approve(Act{By: by("reviewer").By, At: late}, asReviewer, consent(r)))
		},
		"for Apply": func(t *testing.T, r *Request) {
			planned(r, Plan{Rules: manual})
			succeeds(t, r.Review().Approve(by("reviewer"), asReviewer, consent(r)))
			succeeds(t, r.Review().OrderApply(Act{By: by("reviewer").By, At: late}, consent(r)))
		},
		"through a freeze": func(t *testing.T, r *Request) {
			planned(r, Plan{})
			succeeds(t, r.Review().Approve(by("reviewer"), asReviewer, consent(r)))
			r.Lane = true
			r.Work().FinalPlanned(Plan{Seal: seal, Rules: dev, At: late})
		},
	}
	for name, wait := range waits {
		t.Run(name, func(t *testing.T) {
			draft := leasedDraft()
			r := new(New("req-1", draft, by("author")))
			wait(t, r)
			if r.Phase() != Held || r.Lane || len(r.Current.Approvals) > 0 {
				t.Fatalf("it is %s, with %d approvals", r.Phase(), len(r.Current.Approvals))
			}
			draft.Lease = leaseFor(100 * time.Hour)
			succeeds(t, r.Rework().Amend(Act{By: by("author").By, At: late}, draft))
			if phase := planned(r, Plan{}).Phase(); phase != InReview {
				t.Errorf("with a new end it is %s", phase)
			}
		})
	}
}

func TestAnObjectionStaysOpenUntilSomethingChangesOrItsAuthorApproves(t *testing.T) {
	draft := leasedDraft()
	two := Plan{Rules: Rules{Approvals: 3}}
	r := planned(new(New("req-1", draft, by("author"))), two)
	want := func(when string, names ...string) {
		t.Helper()
		var got []string
		for _, objection := range r.Review().OpenObjections(r.NewEvents) {
			got = append(got, objection.By.Name+": "+objection.Note)
		}
		if !slices.Equal(got, names) {
			t.Errorf("%s, the open objections are %q, want %q", when, got, names)
		}
	}
	succeeds(t, r.Review().RequestChanges(by("ann"), "Fewer."))
	succeeds(t, r.Rework().Retry(by("author"), ""))
	succeeds(t, planned(r, two).Review().RequestChanges(by("bo"), "Shorter."))
	succeeds(t, r.Rework().Amend(by("author"), draft))
	planned(r, two)
	want("sent back as it was", "ann: Fewer.", "bo: Shorter.")

	succeeds(t, r.Review().Approve(by("ann"), asReviewer, Consent{Seal: r.Seal().String()}))
	want("after one of them has approved", "bo: Shorter.")

	draft.Lease = leaseFor(time.Hour)
	succeeds(t, r.Rework().Amend(by("author"), draft))
	want("after an amendment")
}

func TestLettingGoOfWhatWasAppliedAsALeaseSaysSo(t *testing.T) {
	r := planned(new(New("req-1", leasedDraft(), by("author"))), Plan{})
	fail := func() {
		succeeds(t, r.Review().Approve(by("reviewer"), asReviewer, Consent{Seal: r.Seal().String()}))
		r.Work().StartApply(Apply{})
		r.Work().SetApplyResult(Errored, "", noon)
	}
	fail()
	succeeds(t, r.Rework().Revert(by("author"), r.Current.Edit.After, ""))
	if len(planned(r, Plan{}).Wording().MadePermanent(nil)) > 0 {
		t.Error("a revert that destroys the resource is said to leave its lease behind")
	}
	fail()
	succeeds(t, r.Rework().ForgetInstead(by("author"), Content{}, ""))
	if len(r.Wording().MadePermanent(nil)) != 1 {
		t.Error("letting go says nothing of the lease")
	}
}

func TestAReviewOnTheForgeThatWasVoidedDoesNotCountAgain(t *testing.T) {
	finals := map[string]Plan{
		"a warning":      {Policy: &Policy{Warnings: []string{"New."}}},
		"a denial":       {Policy: &Policy{Denials: []string{"New."}}},
		"a failed check": {Warnings: EngineWarnings{{FailedCheck: true, Where: "check.small"}}},
	}
	for name, final := range finals {
		r := planned(submitted(), Plan{Posted: noon, Warnings: EngineWarnings{}})
		reviews := []ForgeReview{{By: Person{ID: "reviewer", Email: "reviewer@example.com"}, Roles: asReviewer, Login: "login", At: noon.Add(time.Second)}}
		r.Review().ReviewedOnForge(reviews, noon)
		r.Lane = true
		final.Seal, final.Rules = seal, dev
		r.Work().FinalPlanned(final)
		if r.HeldFor(HoldPolicy) {
			succeeds(t, r.Review().Waive(by("admin"), r.Seal().String(), "For the launch."))
		}
		if r.Review().ReviewedOnForge(reviews, noon); r.Phase() != InReview {
			t.Errorf("after %s in the final plan, the same review leaves it %s", name, r.Phase())
		}
	}
}

func TestABranchThatHasToBeWrittenAgainGivesUpItsLane(t *testing.T) {
	r := approved(t)
	if r.Proposal().RewriteBranch(noon); r.Lane || r.Review().MissingApprovals() > 0 {
		t.Errorf("it has the lane (%t), or has lost its approval", r.Lane)
	}
}
