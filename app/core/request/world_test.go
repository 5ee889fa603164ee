package request_test

import (
	"maps"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

// objects are the real things, or a state's record of them: each address with its setting.
type objects map[string]string

// module makes one object of any values, and a second one of "large".
func module(values request.Content) objects {
	switch {
	case !values.Present:
		return objects{}
	case values.Text == "large":
		return objects{"main": values.Text, "extra": values.Text}
	}
	return objects{"main": values.Text}
}

func (o objects) addresses() []string { return slices.Sorted(maps.Keys(o)) }

// world is one request with all that it acts on. It stands in for git, the engine and the worker.
type world struct {
	Request request.Request
	Now     time.Time

	Git         request.Content
	State, Real objects
	Locked      bool
	// Versions are the earlier states, and Restored is when an admin last went back to one.
	Versions []objects
	Restored time.Time

	// Applied and Expected are what Sutler has stored of the resource.
	Applied  request.Content
	Expected int
	Plans    map[int]request.ObjectChanges

	Importable bool
	// Undeletable is a bucket that its team will not empty.
	Undeletable bool
	Applier     *request.Applier
	// Unread is an applier that reports no plans.
	Unread bool

	// Made are the objects that this request's applies have created. Foreign is true if "main" is somebody else's.
	Made    map[string]bool
	Foreign bool
	// Edited is true once a person has changed the slot on main.
	Edited bool
}

// clone copies whatever a transition changes in place.
func (w *world) clone() *world {
	c := *w
	c.State, c.Real, c.Versions = maps.Clone(w.State), maps.Clone(w.Real), slices.Clip(w.Versions)
	c.Plans, c.Made = maps.Clone(w.Plans), maps.Clone(w.Made)
	c.Request = cloneRequest(w.Request)
	return &c
}

// cloneRequest copies whatever a transition changes in place, and leaves out the news.
func cloneRequest(r request.Request) request.Request {
	rev := &r.Current
	r.Past, r.Branches, r.OrphanedLock, r.NewEvents = slices.Clone(r.Past), slices.Clone(r.Branches), copyOf(r.OrphanedLock), nil
	for i := range r.Branches {
		r.Branches[i].Commits = slices.Clip(r.Branches[i].Commits)
	}
	rev.Plan, rev.Apply, rev.External, rev.Approvals = copyOf(rev.Plan), copyOf(rev.Apply), copyOf(rev.External), slices.Clip(rev.Approvals)
	return r
}

func copyOf[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

func (w *world) tick() time.Time {
	w.Now = w.Now.Add(time.Minute)
	return w.Now
}

// unmanaged lists the real things that the state lacks.
func (w *world) unmanaged() []string {
	return slices.DeleteFunc(w.Real.addresses(), func(address string) bool { return w.State[address] != "" })
}

// operation is what a plan does to one object.
type operation struct{ verb, address, setting string }

// operations is the engine's plan. missing is true for an import that finds nothing.
func (w *world) operations() (planned []operation, partial, missing bool) {
	r := &w.Request
	wanted := module(r.Current.Edit.After)
	for _, address := range w.State.addresses() {
		switch {
		case r.Forgets():
			planned = append(planned, operation{verb: "forget", address: address})
		case wanted[address] == "" && w.Real[address] != "":
			planned = append(planned, operation{verb: "destroy", address: address})
		}
	}
	for _, address := range slices.Backward(wanted.addresses()) {
		recorded, exists := w.State[address] != "", w.Real[address] != ""
		switch {
		case recorded && exists && w.Real[address] != wanted[address]:
			planned = append(planned, operation{"update", address, wanted[address]})
		case recorded && exists:
		case !r.Imports():
			planned = append(planned, operation{"create", address, wanted[address]})
		case exists:
			planned = append(planned, operation{"import", address, wanted[address]})
		case address == "main" || recorded:
			return nil, false, true
		default:
			partial = true
		}
	}
	return planned, partial, false
}

// plan returns the plan for review, or holds the request.
func (w *world) plan() (p request.Plan, held bool) {
	r := &w.Request
	planned, partial, missing := w.operations()
	var hold request.Hold
	switch {
	case !r.SlotFits(w.Git):
		hold.Cause = request.HoldConflict
	case missing:
		hold.Cause, hold.Failure = request.HoldPlanFailed, request.Missing
	case r.Work().NeedsUnlockFirst():
		hold.Cause = request.HoldSetup
	}
	if hold.Cause != "" {
		hold.At = w.tick()
		r.HoldFor(hold)
		return p, true
	}

	p = request.Plan{Rules: request.Rules{Approvals: 1}, At: w.tick(), Seal: request.Seal{Edit: r.Current.Edit.After.Text}}
	if w.Unread {
		p.Unread = true
		return p, false
	}
	var turnover request.ObjectChanges
	counts := map[string]int{}
	for _, op := range planned {
		counts[op.verb]++
		p.Seal.Changes += op.verb + op.address
		switch op.verb {
		case "create", "import":
			turnover.Adds = append(turnover.Adds, op.address)
		case "destroy":
			turnover.Destroys = append(turnover.Destroys, op.address)
		}
	}
	w.Plans[r.Current.Number] = turnover
	p.Summary = request.Summary{
		Add: counts["create"], Change: counts["update"], Destroy: counts["destroy"], Import: counts["import"], Forget: counts["forget"],
	}
	inventory := w.inventory()
	p.Partial, p.Found, p.MayRemain = partial, r.NeverApplied() && len(inventory.Live) > 0, r.Work().LeavesBehind(inventory)
	return p, false
}

func (w *world) inventory() request.Inventory {
	found := request.Inventory{Expected: w.Expected, Restored: w.Restored, Plans: w.Plans}
	for _, address := range w.State.addresses() {
		if w.Real[address] == "" {
			found.Gone = append(found.Gone, address)
		} else {
			found.Live = append(found.Live, address)
		}
	}
	return found
}

// luck is how an apply goes.
type luck struct {
	// End is how it ends after that many Operations, if it has more.
	End        request.Result
	Operations int
	// Saves is false for an engine that is killed before it writes the state.
	Saves bool
	// LosesEngine is true where there is no engine afterwards to read the outputs with.
	LosesEngine bool
}

var goodLuck = luck{End: request.Succeeded}

// apply is the engine's. It saves the state unless it is killed, and then leaves its lock.
func (w *world) apply(l luck) (request.Result, request.FailureCause) {
	planned, _, _ := w.operations()
	forgets := w.Request.Forgets()
	switch {
	case forgets && len(planned) == 0:
		return request.Succeeded, "" // There is nothing to run.
	case forgets && w.Locked:
		return request.Errored, "" // `state rm` prints no diagnostic that Sutler can read.
	case w.Locked:
		return request.Errored, request.Locked
	}
	state := maps.Clone(w.State)
	maps.DeleteFunc(state, func(address, _ string) bool { return w.Real[address] == "" })
	result, snag := l.End, request.FailureCause("")
	for i, op := range planned {
		if l.End != request.Succeeded && i == l.Operations {
			break
		}
		snag = w.operate(op, state)
		if snag != "" {
			result = request.Errored
			break
		}
	}
	if result != request.Unseen || l.Saves {
		w.Versions, w.State = append(w.Versions, w.State), state
	}
	w.Locked = result == request.Unseen && w.Applier == nil
	return result, snag
}

func (w *world) operate(op operation, state objects) request.FailureCause {
	switch {
	case op.verb == "create" && w.Real[op.address] != "":
		return request.Exists
	case op.verb == "destroy" && op.address == "main" && w.Undeletable:
		return request.NotEmpty
	case op.verb == "destroy":
		delete(w.Real, op.address)
		delete(state, op.address)
	case op.verb == "forget":
		delete(state, op.address)
	default:
		w.Made[op.address] = w.Made[op.address] || op.verb == "create"
		w.Real[op.address], state[op.address] = op.setting, op.setting
	}
	return ""
}

// work does the next step that needs no person, and reports whether there was one.
func (w *world) work(l luck) bool {
	r := &w.Request
	if r.Closed == nil && !r.Delegation().HasApplier(w.Applier) {
		r.Delegation().SetApplier(w.Applier)
	}
	if r.Delegation().AwaitsApplier() {
		w.pipeline(l)
		return true
	}
	switch r.Next() {
	case request.Wait:
		return false
	case request.Report:
		report(r)
	case request.Propose:
		w.propose()
	case request.MakePlan:
		if p, held := w.plan(); !held {
			r.Work().Planned(p)
		}
	case request.TakeLane:
		r.Lane = true
	case request.Land:
		w.land()
	case request.Follow:
		result, snag := w.apply(l)
		r.Current.Apply.Failure = snag
		if result == request.Unseen {
			r.Work().MayHaveLeftLock(w.tick())
		}
		r.Work().SetApplyResult(result, "", w.tick())
	case request.MergeApplied:
		w.merge()
	case request.Publish:
		if l.LosesEngine && w.Applier == nil {
			r.HoldFor(request.Hold{Cause: request.HoldSetup, At: w.tick()})
			break
		}
		w.Applied, w.Expected = r.Current.Edit.After, len(w.State)
		r.Work().Published(nil, w.tick())
	case request.Unlock:
		w.Locked = false
		r.Work().Unlocked("", w.tick())
	}
	return true
}

func (w *world) propose() {
	r := &w.Request
	switch w.Git {
	case r.Current.Edit.After:
		r.Proposal().AlreadyWritten(w.tick())
	case r.Current.Edit.Before:
		propose(r)
	default:
		r.HoldFor(request.Hold{Cause: request.HoldConflict, At: w.tick()})
	}
}

func (w *world) merge() {
	r := &w.Request
	w.Git = r.Current.Edit.After
	r.Proposal().Merged(*r.OpenMR(), "merge", true, w.tick())
}

func (w *world) land() {
	r := &w.Request
	p, held := w.plan()
	if held {
		return
	}
	if w.Applier != nil && w.Applier.MergeFirst && r.OpenMR() != nil {
		r.Delegation().ClearToMerge()
		w.merge()
		return
	}
	if w.Applier != nil {
		r.Delegation().AuthorizeApply(w.tick())
		return
	}
	r.Work().FinalPlanned(p)
	if !r.Current.Cleared {
		return
	}
	if r.OpenMR() != nil {
		w.merge()
	}
	r.Work().StartApply(request.Apply{Started: w.tick()})
}

// pipeline is an external applier that behaves. One that does not is in a site.
func (w *world) pipeline(l luck) {
	r := &w.Request
	act := request.Act{By: request.TheApplier, At: w.tick()}
	if r.Current.Apply != nil {
		result, _ := w.apply(l)
		if result == request.Unseen {
			r.Delegation().AlertOverdue(act.At)
		} else {
			r.Delegation().ApplierEnded(*r.Current.Apply, result == request.Succeeded, "", act)
		}
		return
	}
	p, held := w.plan()
	switch {
	case held:
	case !r.Delegation().ApplyAuthorized():
		r.Delegation().ApplierPlanned(p, "")
	case w.Applier.Gate:
		p.Run = request.RunID(act.At.String())
		r.Delegation().ApplierAtGate(p, "", request.Apply{}, act)
	default:
		r.Delegation().ApplierBegan(request.Apply{}, false, act)
	}
}

// approve gives the consent of a reviewer who has read the page.
func (w *world) approve() error {
	r := &w.Request
	reviewer := by("reviewer")
	if err := r.Review().CanApprove(reviewer.By, asReviewer); err != nil {
		return err
	}
	return r.Review().Approve(reviewer, asReviewer, request.Consent{Seal: r.Seal().String(), Confirm: r.Resource.Name})
}

// settle lets the request run for as long as reviewers approve and no apply has bad luck.
func (w *world) settle() {
	for w.work(goodLuck) || w.approve() == nil {
		w.Request.NewEvents = nil
	}
}
