package batch_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/batch"
	"github.com/sutler-portal/sutler/app/core/request"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func by(id string) request.Act { return request.Act{By: request.Person{ID: id, Name: id}, At: noon} }

// rig is a batch that is settled after each change, as the store does.
type rig struct {
	*testing.T
	batch.Group
	told []request.Notice
}

// newRig takes each member as NAME or NAME:EARLIER,EARLIER.
func newRig(t *testing.T, members ...string) *rig {
	g := &rig{T: t, Group: batch.Group{Batch: batch.Batch{ID: "bun-1", Title: "All"}}}
	for _, member := range members {
		name, after, _ := strings.Cut(member, ":")
		part := request.Part{Name: name, Label: name}
		for id := range strings.FieldsFuncSeq(after, func(r rune) bool { return r == ',' }) {
			part.After = append(part.After, request.ID(id))
		}
		draft := request.Draft{Action: request.Create, Resource: request.ResourceID{Team: "alpha", Name: name}}
		draft.Edit.After = request.Holding("a = 1")
		g.Add(new(request.New(request.ID(name), draft, by("author"))), part)
	}
	return g
}

func (g *rig) change(do func(*request.Request) error, ids ...request.ID) {
	g.Helper()
	for _, id := range ids {
		if err := do(g.Member(id)); err != nil {
			g.Fatalf("%s: %v", id, err)
		}
		g.Settle(noon)
		g.told = append(g.told, g.Notices(noon, false)...)
	}
}

func plan(r *request.Request) error {
	r.Proposal().WillPush("head")
	r.Proposal().Proposed(request.MR{Number: 1}, "head", noon)
	seal := request.Seal{Edit: "e", Code: "c", Changes: string(r.ID)}
	r.Work().Planned(request.Plan{Seal: seal, Summary: request.Summary{Add: 1}, Rules: request.Rules{Approvals: 1}, Demands: r.Current.Demands})
	return nil
}

func approve(r *request.Request) error {
	return r.Review().Approve(by("reviewer"), []string{request.RoleReviewers}, request.Consent{Seal: r.Seal().String()})
}

func finish(r *request.Request) error {
	r.Current.Apply, r.Closed = &request.Apply{Result: request.Succeeded}, &request.Closure{Outcome: request.Completed}
	return nil
}

func fail(r *request.Request) error {
	r.Current.Apply = &request.Apply{Result: request.Errored}
	return nil
}

// expect checks the phase, and which open members may land.
func (g *rig) expect(phase request.Phase, mayLand string) {
	g.Helper()
	var free []string
	for _, r := range g.Open() {
		if r.Next() == request.TakeLane {
			free = append(free, string(r.ID))
		}
	}
	if got, want := fmt.Sprint(g.Phase(), free), fmt.Sprint(phase, strings.Fields(mayLand)); got != want {
		g.Fatalf("the batch is %s, want %s", got, want)
	}
}

func (g *rig) expectTold(want ...string) {
	g.Helper()
	var got []string
	for _, n := range g.told {
		got = append(got, fmt.Sprint(n.Topic, " ", n.Request))
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		g.Errorf("the notices are %q, want %q", got, want)
	}
}

func TestNoMemberLandsBeforeAllAreApprovedAndThenEachAfterThoseBeforeIt(t *testing.T) {
	g := newRig(t, "a", "b", "c:a,b")
	g.change(plan, "a", "b")
	g.change(approve, "a")
	g.expect(request.Planning, "")
	g.change(plan, "c")
	g.change(approve, "b")
	g.expect(request.InReview, "")
	g.change(approve, "c")
	g.expect(request.Approved, "a b")
	g.change(finish, "b")
	g.expect(request.Applying, "a")
	g.change(finish, "a")
	g.expect(request.Applying, "c")
	g.change(finish, "c")
	g.expect(request.Done, "")
	g.expectTold("review b", "done c")
}

func TestAFailedMemberStopsOnlyThoseAfterIt(t *testing.T) {
	g := newRig(t, "a", "b:a", "c:b", "d")
	g.change(plan, "a", "b", "c", "d")
	g.change(approve, "a", "b", "c", "d")
	g.change(fail, "a")
	g.expect(request.Approved, "d")
	g.change(finish, "d")
	g.expect(request.Failed, "")
	if wait := g.Member("c").Part.Wait; wait != (request.PartWait{Cause: request.ForStoppedPart, For: "a"}) {
		t.Errorf("the last one waits for %v", wait)
	}
	if g.CanRecall() == nil || g.CanUndo() != nil {
		t.Errorf("it can only be undone, but a recall gives %v and an undo %v", g.CanRecall(), g.CanUndo())
	}
	g.change(func(r *request.Request) error { return r.Rework().Retry(by("author"), "") }, "a")
	g.change(plan, "a")
	g.expect(request.InReview, "")
	g.change(approve, "a")
	g.change(finish, "a")
	g.expect(request.Applying, "b")
}

func TestTheEndOfOneMemberEndsTheOthers(t *testing.T) {
	for want, end := range map[request.Phase]func(*request.Request) error{
		request.Rejected:  func(r *request.Request) error { return r.Review().Reject(by("reviewer"), "No") },
		request.Cancelled: func(r *request.Request) error { return r.Rework().Cancel(by("author"), "No") },
	} {
		g := newRig(t, "a", "b", "c")
		g.change(plan, "a")
		g.change(end, "b")
		g.expect(want, "")
		g.expectTold(string(want) + " b")
		if g.Member("a").Phase() != want || g.Member("c").Phase() != want || g.told[0].Words != "No" {
			t.Errorf("the others are %s and %s, and the notice says %q", g.Member("a").Phase(), g.Member("c").Phase(), g.told[0].Words)
		}
	}
}

func TestTheSealIsForEveryMembersPlanAndTerms(t *testing.T) {
	g := newRig(t, "a", "b")
	g.change(plan, "a")
	if g.SealText() != "" || g.CheckSeal("") == nil {
		t.Fatalf("it has the seal %q before all plans", g.SealText())
	}
	g.change(plan, "b")
	seen := g.SealText()
	g.change(approve, "a")
	if err := g.CheckSeal(" " + seen + "\n"); err != nil || !request.LooksLikeSeal(seen) {
		t.Errorf("the seal %s is refused: %v", seen, err)
	}
	for name, change := range map[string]func(*request.Request){
		"ticket":  func(r *request.Request) { r.Ticket = "T-1" },
		"code":    func(r *request.Request) { r.Current.Plan.Seal.Code = "other" },
		"changes": func(r *request.Request) { r.Current.Plan.Seal.Changes = "other" },
	} {
		change(g.Member("b"))
		if g.CheckSeal(seen) == nil {
			t.Errorf("the seal holds for another %s", name)
		}
		seen = g.SealText()
	}
}

func TestAMemberThatNeedsAnAppliedOutputIsReviewedLaterAndSoAreThoseThatNeedIt(t *testing.T) {
	g := newRig(t, "a", "b:a", "c:b")
	g.Member("b").Current.Linking.Pending = []request.Link{{To: g.Member("a").Resource}}
	g.Member("c").Current.Linking.Pending = []request.Link{{To: g.Member("b").Resource}}
	g.change(plan, "a")
	g.expect(request.Planning, "")
	g.change(func(r *request.Request) error { r.Current.Linking.AfterApply = true; return nil }, "b")
	g.expect(request.InReview, "")
	g.change(approve, "a")
	g.expect(request.Approved, "a")
	g.change(finish, "a")
	g.expect(request.Applying, "")
	g.change(func(r *request.Request) error { r.Current.Linking = request.Linking{}; return plan(r) }, "b", "c")
	g.expect(request.InReview, "")
	g.expectTold("review a", "review b")
}

func TestEachGroupOfApproversIsCalledOnceWhenItIsItsTurn(t *testing.T) {
	g := newRig(t, "a", "b", "c")
	lead := request.Requirement{Name: "lead", Role: request.RoleLeads("alpha"), Count: 1, First: true}
	for _, r := range g.Members {
		r.Current.Demands.Others = []request.Requirement{lead}
	}
	g.Member("c").Part.Reviewers = "others"
	g.change(plan, "a", "b", "c")
	g.expectTold("review a")
	if reviewer := (request.Reader{ID: "reviewer", Reviews: true}); g.told[0].Concerns(reviewer) || g.told[0].Plan.Add != 3 {
		t.Errorf("the first notice is %+v", g.told[0])
	}
	g.change(func(r *request.Request) error {
		return r.Review().Approve(by("lead"), []string{lead.Role}, request.Consent{Seal: r.Seal().String()})
	}, "a", "b", "c")
	g.expectTold("review a", "review a", "review c")
	if first, second := g.Notices(noon, true), g.Notices(noon, true); len(first) != 2 || len(second) != 0 {
		t.Errorf("the reminders are %v, and then %v", first, second)
	}
}

func TestAMemberThatNeedsThePlanOfAStoppedOneDoesNotKeepTheBatchPlanning(t *testing.T) {
	g := newRig(t, "a", "b:a", "c:b")
	g.Member("b").Current.Linking.Pending = []request.Link{{To: g.Member("a").Resource}}
	g.Member("c").Current.Linking.Pending = []request.Link{{To: g.Member("b").Resource}}
	g.change(func(r *request.Request) error {
		r.HoldFor(request.Hold{Cause: request.HoldSetup, At: noon})
		return nil
	}, "a")
	g.expect(request.Held, "")
	if !g.Released.IsZero() || g.PlannedLater(g.Member("b")) {
		t.Errorf("it was released at %v, or passes the member off as planned later", g.Released)
	}
	g.change(func(r *request.Request) error { return r.Rework().Retry(by("author"), "") }, "a")
	g.expect(request.Planning, "")
}

func TestAMemberThatWasMergedByHandIsNotAppliedOnceAnotherIsRejected(t *testing.T) {
	g := newRig(t, "a", "b")
	g.change(plan, "a", "b")
	g.change(approve, "a")
	g.Member("a").Branch().Merge = &request.Merge{Commit: "merged"}
	g.change(func(r *request.Request) error { return r.Review().Reject(by("reviewer"), "No") }, "b")
	g.expect(request.Approved, "")
	g.expectTold("review a", "rejected b")
	if err := g.CanUndo(); err != nil {
		t.Error(err)
	}
	g.change(func(r *request.Request) error { return r.Rework().Revert(by("author"), request.Holding("a = 1"), "") }, "a")
	g.change(plan, "a")
	g.change(approve, "a")
	g.expect(request.Applying, "a")
}

func TestARestoreHoldsAnApprovedMemberThatWaitedForItsTurn(t *testing.T) {
	g := newRig(t, "a", "b:a")
	g.change(plan, "a", "b")
	g.change(approve, "a", "b")
	if !g.Member("b").Work().Restored(noon, noon) {
		t.Error("it may have been applied since the backup, and is not held")
	}
}
