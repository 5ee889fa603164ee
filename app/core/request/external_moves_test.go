package request_test

import (
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

// happening is something that the applier, a person or the forge may do to a site. It does nothing where it cannot happen.
type happening struct {
	name string
	do   func(*site)
}

// ownCommit is the one that a well-behaved applier works on next.
func (s *site) ownCommit() string {
	r := &s.r
	if r.OpenMR() != nil {
		return r.Branch().Head
	}
	if s.Reports || r.Current.External == nil || s.commitToApply() == "" {
		return s.main
	}
	if r.Current.Plan == nil {
		return r.Branch().Head
	}
	return s.commitToApply()
}

// oldCommit is the newest one of the request's that is not its own any more.
func (s *site) oldCommit() string {
	for _, branch := range slices.Backward(s.r.Branches) {
		for _, id := range slices.Backward(branch.Commits) {
			if id != s.ownCommit() {
				return id
			}
		}
	}
	return "0"
}

// mustReport is also true where no status can count, so that somebody runs `sutler report` by hand.
func (s *site) mustReport() bool {
	x := s.r.Current.External
	return s.Reports || x != nil && (x.Reports || s.r.Branch() == nil)
}

func (s *site) plans(id string) {
	if s.mustReport() {
		s.reportPlan(id)
	}
	s.at(id).planStatus = request.Succeeded
}

func (s *site) starts(id string) {
	if s.Gate && !s.gate(id) {
		s.ends(id, false)
		return
	}
	s.startsUnasked(id)
}

func (s *site) startsUnasked(id string) {
	s.running, s.at(id).applyStatus = append(s.running, id), request.Running
}

func (s *site) ends(id string, succeeded bool) {
	s.at(id).applyStatus = request.Errored
	if succeeded {
		s.at(id).applyStatus, s.at(id).applied = request.Succeeded, true
	}
	if s.mustReport() {
		s.reportResult(result{id, succeeded})
	}
}

// endsOldest ends the apply that has run longest, if there is one.
func (s *site) endsOldest(succeeded bool) bool {
	if len(s.running) == 0 {
		return false
	}
	id := s.running[0]
	s.running = s.running[1:]
	s.ends(id, succeeded)
	return true
}

// staysSilent lets the deadline pass twice, with the watcher looking.
func (s *site) staysSilent() {
	for looks := 0; s.broken == "" && s.poll(); looks++ {
		s.now = s.now.Add(time.Second)
		s.expect(looks < 10, "what the watcher has seen is recorded once")
	}
	for _, first := range []bool{true, false} {
		x, news := s.r.Current.External, len(s.r.NewEvents)
		due := first && s.r.Delegation().AwaitsApplier() && x.Alerted.IsZero()
		s.now = s.now.Add(2 * applierDeadline)
		s.poll()
		told := slices.ContainsFunc(s.r.NewEvents[news:], func(e request.Event) bool { return e.Topic == request.TopicFailed })
		s.expect(told || !due, "people hear of a silence past the deadline")
		s.expect(first || !told, "people hear of one silence only once")
	}
	running := s.r.Current.External != nil && s.r.Current.Apply != nil && s.r.Current.Apply.Result == request.Running
	s.expect(!running || s.r.Current.Hold != nil, "a silent apply counts as interrupted, unless it waits for a person already")
}

// consents gives the next consent that is missing, and reports whether there was one.
func (s *site) consents() bool {
	defer s.check()
	r := &s.r
	consent := request.Consent{Seal: r.Seal().String(), Confirm: r.Resource.Name}
	ann := s.act(by("ann").By)
	switch {
	case r.Review().AwaitsAcceptance():
		s.accepted = r.Review().Accept(ann, consent) == nil
		return s.accepted
	case r.Phase() == request.Approved && !r.Review().MayLand():
		s.ordered = r.Review().OrderApply(ann, consent) == nil
		return s.ordered
	case r.Phase() != request.InReview:
		return false
	}
	for _, id := range []string{"ann", "bo"} {
		if r.Review().Approve(s.act(by(id).By), asReviewer, consent) == nil {
			s.approvers = append(s.approvers, id)
			return true
		}
	}
	return false
}

// advance does the next thing that happens when everybody behaves, and reports whether there was one.
func (s *site) advance() bool {
	s.now = s.now.Add(time.Second)
	if s.work() || s.poll() || s.consents() || s.endsOldest(true) {
		return true
	}
	switch r := &s.r; {
	case !r.Delegation().AwaitsApplier():
		return false
	case r.Current.Apply != nil:
		s.staysSilent()
	case r.Delegation().ApplyAuthorized():
		s.starts(s.ownCommit())
	default:
		s.plans(s.ownCommit())
	}
	return true
}

// advanceUntil gives up after more steps than any request needs, since a step that fails is tried again for ever.
func (s *site) advanceUntil(stop func(*request.Request) bool) {
	for range 40 {
		if stop(&s.r) || !s.advance() {
			return
		}
	}
}

func until(stop func(*request.Request) bool) func(*site) {
	return func(s *site) { s.advanceUntil(stop) }
}

func isClosed(r *request.Request) bool { return r.Closed != nil }

func awaitsMerge(r *request.Request) bool {
	return r.Delegation().Unmerged() || r.Current.Cleared && r.Next() == request.Land
}

var progress = []happening{
	{"one step", func(s *site) { s.advance() }},
	{"on to its authorization", until(func(r *request.Request) bool { return r.Delegation().ApplyAuthorized() })},
	{"on to the apply", until(func(r *request.Request) bool { return r.Current.Apply != nil })},
	{"on to review", until(func(r *request.Request) bool { return r.Current.Plan != nil })},
	{"on to its turn", until(func(r *request.Request) bool { return r.Lane })},
	{"on to the merge", until(awaitsMerge)},
	{"the worker works", func(s *site) { s.work() }},
	{"the watcher looks", func(s *site) { s.poll() }},
}

var applierMoves = []happening{
	{"it starts", func(s *site) { s.starts(s.ownCommit()) }},
	{"it plans", func(s *site) { s.plans(s.ownCommit()) }},
	{"it fails", func(s *site) { s.endsOldest(false) }},
	{"it succeeds", func(s *site) { s.endsOldest(true) }},
	{"it starts unasked", func(s *site) { s.startsUnasked(s.ownCommit()) }},
	{"it applies unasked", func(s *site) { s.ends(s.ownCommit(), true) }},
	{"it fails unasked", func(s *site) { s.ends(s.ownCommit(), false) }},
	{"it plans an old commit", func(s *site) { s.plans(s.oldCommit()) }},
	{"it starts an old commit", func(s *site) { s.starts(s.oldCommit()) }},
	{"it applies an old commit", func(s *site) { s.ends(s.oldCommit(), true) }},
	{"it applies main", func(s *site) { s.ends(s.main, true) }},
	{"its plan fails", func(s *site) { s.at(s.ownCommit()).planStatus = request.Errored }},
	{"it is silent", (*site).staysSilent},
	{"it dies", func(s *site) { s.running = nil }},
	{"it reports again", func(s *site) {
		if s.lastResult != nil {
			s.reportResult(*s.lastResult)
		}
	}},
	{"it plans after a drift", func(s *site) {
		s.drift++
		s.plans(s.ownCommit())
	}},
	{"it starts after a drift", func(s *site) {
		s.drift++
		s.starts(s.ownCommit())
	}},
}

// teamMoves are the remedies that the page offers. One that is refused changes nothing.
var teamMoves = []happening{
	{"retry", func(s *site) { _ = s.r.Rework().Retry(s.act(by("author").By), "") }},
	{"revert", func(s *site) { _ = s.r.Rework().Revert(s.act(by("author").By), s.at(s.main).values, "") }},
	{"amend", func(s *site) {
		values := request.Holding("new")
		if s.r.Current.Edit.After == values {
			values = request.Holding("newer")
		}
		_ = s.r.Rework().Amend(s.act(by("author").By), request.Draft{Edit: request.Edit{Before: s.at(s.main).values, After: values}})
	}},
	{"cancel", func(s *site) { _ = s.r.Rework().Cancel(s.act(by("author").By), "") }},
}

var otherMoves = []happening{
	{"the root's code changes", func(s *site) {
		c := s.fromMain(s.at(s.main).values)
		c.code++
		s.pushToMain(c)
	}},
	{"a neighbour lands", func(s *site) {
		c := s.fromMain(s.at(s.main).values)
		c.neighbours++
		s.pushToMain(c)
	}},
	{"a freeze begins or ends", func(s *site) {
		if s.freeze != nil {
			s.freeze = nil
			return
		}
		s.freeze = &request.Pause{Until: noon.AddDate(1, 0, 0), Freeze: "Year end"}
	}},
	{"the lane is taken or freed", func(s *site) { s.laneTaken = !s.laneTaken && !s.r.Lane && !s.r.NeedsRepair() }},
	{"the forge refuses merges or stops", func(s *site) { s.refusesMerges, s.refusalPasses = !s.refusesMerges, false }},
	{"the forge puts merges off", func(s *site) { s.refusesMerges, s.refusalPasses = true, true }},
	{"the root changes hands", func(s *site) { s.builtIn = !s.builtIn }},
	{"the order changes", func(s *site) { s.MergeFirst = !s.MergeFirst }},
	{"the gate comes or goes", func(s *site) { s.Gate, s.Reports = !s.Gate, true }},
	{"the rules get stricter", func(s *site) { s.rules = request.Rules{Approvals: 2, ManualApply: true} }},
	{"plans do more or stop", func(s *site) { s.unrelated = !s.unrelated }},
	{"policy denies or stops", func(s *site) { s.denied = !s.denied }},
	{"plans are empty or stop", func(s *site) { s.empty = !s.empty }},
	{"changes requested", func(s *site) { _ = s.r.Review().RequestChanges(s.act(by("ann").By), "less") }},
	{"rejected", func(s *site) { _ = s.r.Review().Reject(s.act(by("ann").By), "no") }},
	{"backup restored", func(s *site) { s.r.Work().Restored(s.now, s.now) }},
	{"merged by hand", onOwnBranch((*site).merge)},
	{"foreign commit", onOwnBranch(func(s *site) { s.r.Proposal().ForeignCommit(s.now) })},
	{"closed on the forge", onOwnBranch(func(s *site) { s.r.Proposal().ClosedOnForge(s.now) })},
	{"branch updated by hand", onOwnBranch(func(s *site) {
		if s.r.Branch().Revision == s.r.Current.Number && !s.upToDate(s.r.Branch().Head) {
			s.r.Proposal().HeadMoved(s.add(s.fromMain(s.r.Current.Edit.After)))
		}
	})},
}

func onOwnBranch(happen func(*site)) func(*site) {
	return func(s *site) {
		if s.r.OpenMR() != nil && !s.r.Branch().Tainted {
			happen(s)
		}
	}
}

// inspection checks the promises that cost too much to check after every move.
var inspection = happening{"an inspection", func(s *site) {
	s.checkStored()
	s.expect(s.hasWayOut(3), "there is always a way out")
}}

var happenings = slices.Concat(progress, applierMoves, teamMoves, otherMoves, []happening{inspection})

// play has the happenings with these names happen, and checks the promises after each.
func (s *site) play(names ...string) {
	for _, name := range names {
		s.now = s.now.Add(time.Second)
		happenings[slices.IndexFunc(happenings, func(h happening) bool { return h.name == name })].do(s)
		s.check()
	}
}
