package request_test

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

// This file stands in for the callers of the external applier's transitions: the worker in app/reconcile, and
// app/reconcile/applier/external. A method that has the name of one there keeps its conditions and their order.

// commit is one version of the root, with the applier's statuses on it.
type commit struct {
	values request.Content
	// code counts the changes to the root's inputs, and neighbours those to its other entries.
	code, neighbours int
	onMain           bool

	planStatus, applyStatus request.Result
	// applied is true once an apply of it has really succeeded.
	applied bool
}

func (c commit) inputs() string { return "code " + strconv.Itoa(c.code) }

// setUp is how a root's applier is configured, and what it really does.
type setUp struct {
	MergeFirst, Gate, Reports, Statuses bool
}

func setUps() (all []setUp) {
	for _, mergeFirst := range []bool{false, true} {
		all = append(all,
			setUp{MergeFirst: mergeFirst, Statuses: true},
			setUp{MergeFirst: mergeFirst, Reports: true},
			setUp{MergeFirst: mergeFirst, Reports: true, Statuses: true},
			setUp{MergeFirst: mergeFirst, Reports: true, Gate: true},
			setUp{MergeFirst: mergeFirst, Reports: true, Gate: true, Statuses: true},
		)
	}
	return all
}

const applierDeadline = 24 * time.Hour

// site is one request on a shared root, with the forge and the applier around it. Unlike a world, it has commits and no objects.
type site struct {
	r   request.Request
	now time.Time

	setUp
	// builtIn is true while sutler.hcl has Sutler apply the root. The pipeline may still run.
	builtIn bool
	rules   request.Rules
	// commits are named by their index.
	commits []commit
	main    string
	runs    int

	freeze    *request.Pause
	laneTaken bool
	// refusesMerges is true while the forge says no, and refusalPasses if it says that this will end by itself.
	refusesMerges, refusalPasses bool
	// These shape the next plan.
	drift                    int
	unrelated, denied, empty bool

	// running are the commits that the applier is applying, and lastResult is what it has last reported.
	running    []string
	lastResult *result

	audit
}

type result struct {
	commit    string
	succeeded bool
}

func newSite(u setUp, action request.Action, rules request.Rules) *site {
	s := &site{now: noon, setUp: u, rules: rules}
	d := request.Draft{Action: action, Resource: request.ResourceID{Team: "alpha", Name: "data"}}
	if !action.Begins() {
		d.Applied, d.Edit.Before = request.Holding("old"), request.Holding("old")
	}
	switch action {
	case request.Sync:
		d.Edit.After = d.Edit.Before
	case request.Delete:
		d.Removed = d.Edit.Before
	default:
		d.Edit.After = request.Holding("new")
	}
	s.main = s.add(commit{values: d.Edit.Before, onMain: true})
	s.r = request.New("req-1", d, by("author"))
	s.choose()
	return s
}

func (s *site) clone() *site {
	c := *s
	c.r = cloneRequest(s.r)
	c.commits, c.running, c.approvers = slices.Clone(s.commits), slices.Clone(s.running), slices.Clip(s.approvers)
	return &c
}

func (s *site) act(who request.Person) request.Act { return request.Act{By: who, At: s.now} }

func (s *site) at(id string) *commit {
	return &s.commits[position(id)]
}

func position(id string) int {
	i, err := strconv.Atoi(id)
	if err != nil {
		panic(err)
	}
	return i
}

func (s *site) add(c commit) string {
	s.commits = append(s.commits, c)
	return strconv.Itoa(len(s.commits) - 1)
}

// fromMain is a commit on top of main, with these values in the slot.
func (s *site) fromMain(values request.Content) commit {
	return commit{values: values, code: s.at(s.main).code, neighbours: s.at(s.main).neighbours}
}

func (s *site) pushToMain(c commit) {
	c.onMain = true
	s.main = s.add(c)
}

// plan is what the engine makes of a commit just now.
func (s *site) plan(c commit) request.Plan {
	s.runs++
	p := request.Plan{Run: request.RunID(strconv.Itoa(s.runs)), Rules: s.rules, At: s.now}
	p.Seal = request.Seal{Edit: c.values.Text, Code: c.inputs(), Changes: strconv.Itoa(s.drift)}
	if s.unrelated {
		p.Unrelated = &request.UnrelatedChanges{Objects: 1, Without: p.Seal}
		p.Seal.Changes += " and more"
	}
	if s.denied {
		p.Policy = &request.Policy{Denials: []string{"No"}}
	}
	return p
}

// choose is applier.Choose. Like the other parts of a step, it reports whether it has recorded something.
func (s *site) choose() bool {
	var configured *request.Applier
	if !s.builtIn {
		configured = &request.Applier{MergeFirst: s.MergeFirst, Gate: s.Gate, Deadline: applierDeadline}
		if s.Statuses {
			configured.PlanStatus, configured.ApplyStatus = "plan", "apply"
		}
	}
	if s.r.Delegation().HasApplier(configured) {
		return false
	}
	s.r.Delegation().SetApplier(configured)
	return true
}

// work does the worker's next step, once that is due. It reports whether there was one that could be done.
func (s *site) work() bool {
	defer s.check()
	r, next := &s.r, s.r.Next()
	if r.Work().BackingOff(s.now) {
		s.now = r.Work().DueAt(s.now)
	}
	if slices.Contains([]request.Step{request.Propose, request.MakePlan, request.Land}, next) && s.choose() {
		return true
	}
	trouble := r.Backoff
	switch next {
	case request.Wait:
		return false
	case request.Report:
		report(r)
	case request.Propose:
		if head := s.push(); head != "" {
			r.Proposal().Proposed(request.MR{Number: r.Current.Branch}, head, s.now)
		}
	case request.MakePlan:
		r.Work().Planned(s.plan(s.fromMain(r.Current.Edit.After)))
	case request.TakeLane:
		if !s.takeLane() {
			return false
		}
	case request.Land:
		s.land()
	case request.Follow:
		s.at(r.Current.Apply.Commit).applied = true
		r.Work().SetApplyResult(request.Succeeded, "", s.now)
	case request.MergeApplied:
		if s.refusesMerges {
			r.Delegation().NotMerged("it says no", s.now)
			return false
		}
		s.merge()
	case request.Publish:
		r.Work().Published(nil, s.now)
	}
	if trouble != nil && r.Backoff == trouble {
		r.Work().StepSucceeded()
	}
	return true
}

// push returns the commit that it has pushed, or "" if it has recorded a reason not to.
func (s *site) push() string {
	r, branch, held := &s.r, s.r.Branch(), s.at(s.main).values
	status := s.applyStatus(branch.Head)
	begun := status == request.Running || status == request.Succeeded
	switch {
	case !r.SlotFits(held):
		r.HoldFor(request.Hold{Cause: request.HoldConflict, At: s.now})
	case held == r.Current.Edit.After:
		r.Proposal().AlreadyWritten(s.now)
	case begun && branch.Revision < r.Current.Number:
		r.Delegation().AppliedMeanwhile(s.now)
		s.expect(r.NeedsRepair(), "an apply of earlier values needs repair")
	case begun && r.Current.Cleared:
		r.Proposal().MergeRefused("its apply has begun", true, s.now)
	case begun:
		r.Work().StepFailed(r.Next(), "", s.now)
	default:
		head := s.add(s.fromMain(r.Current.Edit.After))
		r.Proposal().WillPush(head)
		return head
	}
	return ""
}

func (s *site) recordPause() bool {
	if s.r.Work().PausedAs(s.freeze) {
		return false
	}
	s.r.Work().PauseFor(s.freeze, s.now)
	return true
}

func (s *site) takeLane() bool {
	if s.recordPause() {
		return true
	}
	if !s.r.Work().WantsLane() || s.laneTaken {
		return false
	}
	s.r.Work().TookLane()
	return true
}

func (s *site) land() {
	r, x, open := &s.r, s.r.Current.External, s.r.OpenMR() != nil
	switch {
	case !r.SlotFits(s.at(s.main).values):
		r.HoldFor(request.Hold{Cause: request.HoldConflict, At: s.now})
	case x == nil:
		s.landBuiltIn()
	case open && !s.upToDate(r.Branch().Head):
		s.updateBranch()
	case x.Inputs != s.at(s.main).inputs():
		r.Delegation().PlanOutdated(s.now)
	case s.recordPause():
	case open && x.MergeFirst && !r.Current.Cleared:
		r.Delegation().ClearToMerge() // The merge is a step of its own here, so that things can happen in between.
	case open && x.MergeFirst && s.refusesMerges:
		r.Proposal().MergeRefused("it says no", s.refusalPasses, s.now)
	case open && x.MergeFirst:
		s.merge()
	default:
		r.Delegation().AuthorizeApply(s.now)
	}
}

func (s *site) landBuiltIn() {
	r := &s.r
	if s.recordPause() {
		return
	}
	r.Work().FinalPlanned(s.plan(s.fromMain(r.Current.Edit.After)))
	if !r.Current.Cleared {
		return
	}
	if r.OpenMR() != nil {
		s.merge()
	}
	r.Work().StartApply(request.Apply{Commit: s.main, Started: s.now})
}

func (s *site) updateBranch() {
	if s.pollApplyStatus() {
		return
	}
	if head := s.push(); head != "" {
		s.r.Proposal().HeadMoved(head)
	}
}

func (s *site) upToDate(id string) bool {
	c, main := s.at(id), s.at(s.main)
	return c.values == s.r.Current.Edit.After && c.code == main.code && c.neighbours == main.neighbours
}

// merge merges the open merge request, and records that.
func (s *site) merge() {
	r := &s.r
	values := s.at(r.Branch().Head).values
	s.pushToMain(s.fromMain(values))
	r.Proposal().Merged(*r.OpenMR(), s.main, values == r.Current.Edit.After, s.now)
}

// poll is a look of the forge's watcher.
func (s *site) poll() bool {
	defer s.check()
	r := &s.r
	if !r.Proposal().Watched() || r.Current.External == nil {
		return false
	}
	switch {
	case s.pollApplyStatus(), s.pollPlanStatus(), r.Current.Apply == nil && s.choose():
	case s.freeze != nil && r.Delegation().ApplyAuthorized():
		r.Work().PauseFor(s.freeze, s.now)
	case r.Delegation().Overdue(s.now):
		r.Delegation().AlertOverdue(s.now)
	default:
		return false
	}
	return true
}

func (s *site) applyStatus(id string) request.Result {
	if name, _ := s.r.Delegation().ApplyStatus(); name == "" || id == "" {
		return ""
	}
	return s.at(id).applyStatus
}

func (s *site) commitToApply() string {
	branch := s.r.Branch()
	switch {
	case branch == nil || branch.Revision != s.r.Current.Number:
		return ""
	case !s.r.Current.External.MergeFirst:
		return branch.Head
	case branch.Merge != nil:
		return branch.Merge.Commit
	}
	return ""
}

func (s *site) pollApplyStatus() bool {
	r, x, begun, id := &s.r, s.r.Current.External, s.r.Current.Apply, s.commitToApply()
	if begun != nil && (begun.Result == request.Succeeded || begun.Commit != id) {
		return false
	}
	apply, act := request.Apply{Commit: id}, s.act(request.TheApplier)
	switch state := s.applyStatus(id); {
	case state == request.Running && r.Delegation().ApplyAuthorized() && !x.Gate:
		r.Delegation().ApplierBegan(apply, false, act)
	case state == request.Succeeded:
		r.Delegation().ApplierEnded(apply, true, "", act)
	case state != request.Errored:
		return false
	case begun == nil && !r.Delegation().ApplyAuthorized() && !x.FailedBeforeAuthorized:
		r.Delegation().ApplierTurnedAway()
	case begun == nil && (x.WaitNote != "" || x.FailedBeforeAuthorized), begun != nil && begun.Result == request.Errored:
		return false
	default:
		r.Delegation().ApplierEnded(apply, false, "Its log says why.", act)
	}
	return true
}

func (s *site) planStatusMatters() bool {
	r, rev, branch := &s.r, s.r.Current, s.r.Branch()
	switch {
	case branch == nil || branch.Revision != rev.Number || rev.Apply != nil:
		return false
	case rev.Hold != nil && !r.HeldFor(request.HoldApplier):
		return false
	}
	return rev.Plan == nil || r.Delegation().ApplyAuthorized() && rev.External.WaitNote == ""
}

func (s *site) pollPlanStatus() bool {
	r, rev, x := &s.r, s.r.Current, s.r.Current.External
	if x.PlanStatus == "" || !s.planStatusMatters() {
		return false
	}
	planned := s.at(r.Branch().Head)
	if planned.planStatus == request.Errored && rev.Hold == nil {
		r.Delegation().ApplierPlanFailed("The applier's plan failed.", s.now)
		return true
	}
	if planned.planStatus != request.Succeeded || rev.Plan != nil || x.Reports || x.Gate {
		return false
	}
	if r.Branch().Merge != nil {
		planned = s.at(s.main)
	}
	unread := request.Seal{Edit: rev.Edit.After.Text, Code: planned.inputs(), Changes: "unread"}
	r.Delegation().ApplierPlanned(request.Plan{Seal: unread, Unread: true, Rules: s.rules, At: s.now}, planned.inputs())
	return true
}

func (s *site) carries(id string) bool {
	branch, c := s.r.Branch(), s.at(id)
	switch {
	case branch != nil && branch.Revision == s.r.Current.Number && id == branch.Head:
		return true
	case c.values != s.r.Current.Edit.After:
		return false
	case branch == nil:
		return s.upToDate(id)
	case len(branch.Commits) > 0 && id == branch.Commits[len(branch.Commits)-1]:
		return true
	case branch.Merge == nil:
		return id == s.main
	}
	return c.onMain && position(id) >= position(branch.Merge.Commit) || s.upToDate(id)
}

// awaits is jobFor: it reports whether the request can use a report on the commit.
func (s *site) awaits(id string) bool {
	rev := s.r.Current
	switch {
	case rev.External == nil:
		return false
	case rev.Apply != nil:
		return rev.Apply.Commit == id
	}
	return s.r.Closed == nil && s.carries(id)
}

// reportPlan is `sutler report plan`.
func (s *site) reportPlan(id string) {
	defer s.check()
	r := &s.r
	if !s.awaits(id) || r.Current.Apply != nil || r.Current.Cleared {
		return
	}
	if s.empty {
		r.Delegation().ApplierPlanRefused(request.Hold{Cause: request.HoldEmptyPlan, At: s.now})
		return
	}
	r.Delegation().ApplierPlanned(s.plan(*s.at(id)), s.at(id).inputs())
}

// gate is `sutler gate`. It reports whether the apply may go on.
func (s *site) gate(id string) bool {
	defer s.check()
	if !s.awaits(id) {
		return false
	}
	r, p := &s.r, s.plan(*s.at(id))
	if rev := r.Current; rev.Apply != nil {
		again := rev.Apply.Result == request.Running && rev.External.Gated && rev.Plan.Covers(p)
		if again {
			s.checkApproved(p)
		}
		return again
	}
	switch {
	case !r.Delegation().ApplyAuthorized():
	case s.freeze != nil:
		r.Work().PauseFor(s.freeze, s.now)
	case !s.upToDate(id):
		r.Delegation().RevokeAuthorization()
	case s.empty:
		r.HoldFor(request.Hold{Cause: request.HoldEmptyPlan, At: s.now})
	default:
		replaced := r.Delegation().ApplierAtGate(p, s.at(id).inputs(), request.Apply{Commit: id}, s.act(request.TheApplier))
		s.checkGate(p, replaced)
	}
	return r.Current.Apply != nil
}

// reportResult is `sutler report outputs` after a success, and then `sutler report result`.
func (s *site) reportResult(end result) {
	defer s.check()
	r, act := &s.r, s.act(request.TheApplier)
	s.lastResult = &end
	switch awaited := s.awaits(end.commit); {
	case awaited && r.Closed == nil:
		if end.succeeded {
			r.Delegation().ApplierSentOutputs(request.Outputs{Commit: end.commit})
		}
		r.Delegation().ApplierEnded(request.Apply{Commit: end.commit}, end.succeeded, "Its log says why.", act)
		s.checkResultTaken(end)
	case !awaited && end.succeeded && r.Current.External != nil && r.Proposal().HasCommit(end.commit):
		told, news := r.Current.External.StrayCommit == end.commit, len(r.NewEvents)
		r.Delegation().AppliedAstray(end.commit, act)
		s.expect(told == (len(r.NewEvents) == news), "people hear once of an apply that nobody waits for")
	}
}

func (s *site) String() string {
	r := &s.r
	return fmt.Sprintf("%+v, %s, revision %d, %s: %q", s.setUp, r.Action, r.Current.Number, r.Phase(), r.Wording().WaitingFor())
}
