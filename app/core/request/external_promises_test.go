package request_test

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/sutler-portal/sutler/app/core/request"
)

// audit is the test's own record of who has consented to what, so that no promise rests on the request's word for that.
type audit struct {
	subject           subject
	approvers         []string
	accepted, ordered bool

	// was is how the last check found the request.
	was struct {
		revision int
		leave    request.Permission
		result   request.Result
	}
	// authorized is the last revision whose apply began with every consent, and in its turn.
	authorized int
	// broken is the first promise that was not kept.
	broken string
}

// subject is what consents are given for. They end when it changes.
type subject struct {
	revision int
	external bool
	// without is the seal less what else the plan does, where a reviewer has to accept that.
	seal, without request.Seal
}

func (a *audit) expect(kept bool, promise string) {
	if !kept && a.broken == "" {
		a.broken = promise
	}
}

// adopt takes over what was found in a copy of the site.
func (a *audit) adopt(other audit) {
	a.expect(other.broken == "", other.broken)
}

// consented reports whether people have given all that the plan's rules ask for.
func (s *site) consented() bool {
	p := s.r.Current.Plan
	return p != nil && len(s.approvers) >= p.Rules.Approvals && (s.ordered || !p.Rules.ManualApply) && (s.accepted || p.Unrelated == nil)
}

func (s *site) endLapsedConsents() {
	rev := s.r.Current
	now := subject{revision: rev.Number, external: rev.External != nil}
	if rev.Plan != nil {
		now.seal = rev.Plan.Seal
	}
	if rev.Plan != nil && rev.Plan.Unrelated != nil {
		now.without = rev.Plan.Unrelated.Without
	}
	if now != s.subject || rev.Hold != nil && rev.Hold.Cause != request.HoldMergeRefused {
		s.subject, s.approvers, s.accepted, s.ordered = now, nil, false, false
	}
}

// check holds the request to the promises that are about every state, and about every write.
func (s *site) check() {
	r, rev := &s.r, s.r.Current
	s.endLapsedConsents()
	if s.was.revision != rev.Number {
		s.was.revision, s.was.leave, s.was.result = rev.Number, request.NotPermitted, ""
	}
	s.checkAuthorization()
	s.checkApply()
	s.checkClose()
	waitsForPeople := r.Turn() == request.TeamsTurn || r.Turn() == request.ReviewersTurn
	s.expect(!waitsForPeople || !r.Lane, "no lane is held while a person reads")
	s.expect(!waitsForPeople || r.PhaseEntry.Phase == r.Phase() && r.PhaseEntry.Turn == r.Turn(), "people hear that it is their turn")
	s.was.leave, s.was.result = r.Work().Permission(), ""
	if rev.Apply != nil {
		s.was.result = rev.Apply.Result
	}
}

func (s *site) checkAuthorization() {
	r, rev := &s.r, s.r.Current
	if r.Work().Permission() > s.was.leave {
		s.expect(s.freeze == nil, "nothing is authorized in a freeze")
		s.expect(s.subject.seal.Code == s.at(s.main).inputs(), "only the code that was approved is authorized")
	}
	if r.Closed != nil || rev.External == nil || rev.Apply != nil {
		return
	}
	if !rev.External.AuthorizedAt.IsZero() || !r.Delegation().AwaitsAuthorization() {
		s.expect(s.consented(), "an authorization does not outlive its approvals")
		s.expect(r.Lane && rev.Pause == nil && rev.Hold == nil, "an authorization does not outlive its turn")
	}
	if r.Delegation().ApplyAuthorized() {
		s.expect(r.Phase() == request.Approved, "people can call an authorization back until the apply begins")
	}
}

func (s *site) checkApply() {
	r, rev := &s.r, s.r.Current
	if rev.Apply == nil {
		s.expect(s.was.result == "", "an apply is never forgotten")
		return
	}
	inTurn := s.was.leave == request.LeftToApplier || rev.External == nil
	if s.was.result == "" && inTurn && s.consented() {
		s.authorized = rev.Number
	}
	s.expect(s.authorized == rev.Number || rev.Hold != nil, "an apply without leave holds the request")
	s.expect(rev.Apply.Result != request.Running || s.was.result == "" || s.was.result == request.Running, "a revision's apply starts once")
	s.expect(rev.Apply.Result == request.Succeeded || s.was.result != request.Succeeded, "a success is never taken back")
	s.expect(rev.Apply.Result != request.Succeeded || s.at(rev.Apply.Commit).applied, "only what was applied is said to be")
	s.expect(r.Closed != nil || r.NeedsRepair(), "an apply keeps others off the root until the request is closed")
	if rev.External != nil && !rev.External.Gated {
		s.expect(rev.Enforcement() == request.Observed && r.Work().Permission() == request.NotPermitted, "only an apply that has passed the gate is called enforced")
	}
}

func (s *site) checkClose() {
	r, rev := &s.r, s.r.Current
	if r.Closed == nil {
		return
	}
	if r.Closed.Outcome != request.Completed && r.Closed.Outcome != request.Reverted {
		applied := slices.ContainsFunc(r.Revisions(), func(rev request.Revision) bool { return rev.Apply != nil })
		merged := slices.ContainsFunc(r.Branches, func(b request.Branch) bool { return b.Merge != nil })
		s.expect(!applied && !merged, "what was merged or applied is not just dropped")
		return
	}
	proved := rev.Apply != nil && rev.Apply.Result == request.Succeeded && s.at(rev.Apply.Commit).values == rev.Edit.After
	s.expect(proved && s.authorized == rev.Number, "it is done only with proof of an apply of the approved revision")
	s.expect(s.at(s.main).values == rev.Edit.After, "it is done only once main holds what was applied")
}

func (s *site) checkApproved(p request.Plan) {
	s.expect(p.Seal == s.subject.seal || p.Seal == s.subject.without, "the gate passes only the approved seal")
}

// checkGate is for the gate's first answer about a plan.
func (s *site) checkGate(p request.Plan, replaced bool) {
	rev := s.r.Current
	s.expect(replaced == (p.Seal != s.subject.seal && p.Seal != s.subject.without), "any other plan goes to review in the approved one's place")
	if rev.Apply == nil {
		return
	}
	s.checkApproved(p)
	s.expect(s.consented() && rev.Plan.Rules == s.rules && !s.denied, "the gate passes only with every consent that is due now")
	s.expect(s.r.Lane && rev.Enforcement() == request.Enforced, "the gate passes only in the request's turn, and that is recorded")
}

// checkResultTaken is for a result on a commit that the request waits for.
func (s *site) checkResultTaken(end result) {
	apply := s.r.Current.Apply
	if end.succeeded {
		s.expect(apply != nil && apply.Result == request.Succeeded, "a success is recorded, however late")
		return
	}
	s.expect(apply == nil || apply.Result == request.Errored || apply.Result == request.Succeeded, "a failure ends an apply that has begun")
	if apply != nil && s.was.result == "" {
		s.expect(!s.r.Current.External.Gate, "a pipeline that the gate has not let through has applied nothing")
	}
}

// hasWayOut reports whether at most that many remedies close the request, once the applier and the forge behave.
func (s *site) hasWayOut(remedies int) bool {
	mended := s.clone()
	mended.freeze, mended.laneTaken, mended.refusesMerges, mended.denied, mended.empty = nil, false, false, false, false
	mended.advanceUntil(isClosed)
	found := mended.r.Closed != nil
	for i := 0; !found && remedies > 0 && i < len(teamMoves); i++ {
		next := mended.clone()
		teamMoves[i].do(next)
		next.check()
		taken := len(next.r.NewEvents) > 0
		found = taken && next.hasWayOut(remedies-1)
		mended.adopt(next.audit)
	}
	s.adopt(mended.audit)
	return found
}

func (s *site) checkStored() {
	var loaded request.Request
	text, err := json.Marshal(s.r)
	s.expect(err == nil && json.Unmarshal(text, &loaded) == nil, "a request can be stored and loaded")
	loaded.NewEvents = s.r.NewEvents
	s.expect(reflect.DeepEqual(s.r, loaded), "what is stored is all of the request")
}

// story is a request, and the names of what happens to it.
type story struct {
	setUp
	action request.Action
	rules  request.Rules
	names  []string
}

func (st story) play() *site {
	s := newSite(st.setUp, st.action, st.rules)
	s.play(st.names...)
	return s
}

// shortened leaves out whatever is not needed to break the same promise.
func (st story) shortened() story {
	broken := st.play().broken
	for i := range st.names {
		for n := min(3, len(st.names)-i); n > 0; n-- {
			shorter := st
			shorter.names = slices.Delete(slices.Clone(st.names), i, i+n)
			if shorter.play().broken == broken {
				return shorter.shortened()
			}
		}
	}
	return st
}

var sharedRootActions = []request.Action{request.Create, request.Update, request.Delete, request.Sync}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// tell makes up a story, which ends at the first broken promise. It does without rapid, whose draws favour the start of a list,
// and so seldom bring several rare moves together.
func tell(seed uint64) (st story, broken string) {
	random := rand.New(rand.NewPCG(seed, 0))
	st.setUp, st.action = pick(random, setUps()), pick(random, sharedRootActions)
	st.rules = pick(random, []request.Rules{{Approvals: 1}, {Approvals: 2, ManualApply: true}})
	s := st.play()
	kinds := [][]happening{progress, progress, progress, applierMoves, applierMoves, applierMoves, otherMoves, otherMoves, teamMoves}
	for i := 1; i <= 60 && s.broken == ""; i++ {
		name := pick(random, pick(random, kinds)).name
		if i%20 == 0 {
			name = inspection.name
		}
		before := s.clone()
		s.play(name)
		// A close has been checked by now. Mostly it is taken back, which makes for longer stories.
		if s.broken == "" && s.r.Closed != nil && before.r.Closed == nil && random.IntN(8) > 0 {
			s = before
			continue
		}
		st.names = append(st.names, name)
	}
	return st, s.broken
}

var stories = flag.Uint64("stories", 1500, "how many stories of external appliers to make up")

func TestNoApplierAndNoOrderOfEventsBreaksAPromise(t *testing.T) {
	seen := map[string]bool{}
	for seed := range *stories {
		st, broken := tell(seed)
		if broken == "" || seen[broken] {
			continue
		}
		seen[broken], st = true, st.shortened()
		t.Errorf("story %d breaks the promise that %s\nafter %q\nit began as %+v, and is %s", seed, broken, st.names, st.setUp, st.play())
	}
}

func TestAWellBehavedApplierFinishesEveryRequest(t *testing.T) {
	for _, u := range setUps() {
		for _, action := range sharedRootActions {
			s := newSite(u, action, request.Rules{Approvals: 2, ManualApply: true})
			s.advanceUntil(isClosed)
			if s.r.Phase() != request.Done || (s.r.Current.Enforcement() == request.Enforced) != u.Gate || s.broken != "" {
				t.Errorf("%s; %s; broken: %q", s, s.r.Current.Enforcement(), s.broken)
			}
		}
	}
}

// Random stories seldom come upon these.
func TestRareStoriesKeepThePromises(t *testing.T) {
	for name, tt := range map[string]struct {
		setUp
		names []string
	}{
		"a plan of other code comes while the merge is refused": {
			setUp{MergeFirst: true, Reports: true},
			[]string{
				"the forge refuses merges or stops", "on to the apply", "the root's code changes", "branch updated by hand", "it plans",
				"the forge refuses merges or stops", "retry", "on to its authorization",
			},
		},
		"a branch is cleared to merge, applied and behind main": {
			setUp{MergeFirst: true, Statuses: true},
			[]string{"on to the merge", "it applies unasked", "a neighbour lands", "an inspection"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := story{tt.setUp, request.Create, request.Rules{Approvals: 1}, tt.names}.play()
			if s.broken != "" {
				t.Errorf("it breaks the promise that %s: %s", s.broken, s)
			}
		})
	}
}
