package request_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/testkit/proptest"
)

// move is something that happens to a world. An error means that it cannot happen now.
type move struct {
	name string
	do   func(*world) error
}

var errNotNow = errors.New("not now")

// remedies are all that the pages offer a team member or an admin. Restoring a state is none: the right version may not exist.
var remedies = []move{
	{"cancel", func(w *world) error { return w.Request.Rework().Cancel(by("author"), "") }},
	{"retry", func(w *world) error { return w.Request.Rework().Retry(by("author"), "") }},
	{"revert", func(w *world) error { return w.Request.Rework().Revert(by("author"), w.Git, "") }},
	{"unlock", func(w *world) error { return w.Request.Rework().AskUnlock(by("admin"), "") }},
	{"import", func(w *world) error {
		if !w.Importable || w.Applier != nil {
			return errNotNow
		}
		return w.Request.Rework().ImportInstead(by("author"), "")
	}},
	{"stop managing", func(w *world) error { return w.Request.Rework().ForgetInstead(by("author"), w.Git, "") }},
	{"amend to large", amendTo("large")},
	{"amend to medium", amendTo("medium")},
	{"the platform team repairs its own root", func(w *world) error {
		if w.Applier == nil || w.Foreign || maps.Equal(w.State, w.Real) && !w.Undeletable {
			return errNotNow
		}
		w.State, w.Undeletable = maps.Clone(w.Real), false
		return nil
	}},
}

func amendTo(values string) func(*world) error {
	return func(w *world) error {
		return w.Request.Rework().Amend(by("author"), request.Draft{Edit: request.Edit{Before: w.Git, After: request.Holding(values)}})
	}
}

// mishaps are what else people and servers do.
var mishaps = []move{
	{"early merge", func(w *world) error {
		r := &w.Request
		if r.OpenMR() == nil || r.Branch().Revision != r.Current.Number || r.Branch().Tainted || w.Git != r.Current.Edit.Before {
			return errNotNow
		}
		w.merge()
		return nil
	}},
	{"foreign commit", onOpenMR(func(w *world) { w.Request.Proposal().ForeignCommit(w.tick()) })},
	{"retargeted", onOpenMR(func(w *world) { w.Request.Proposal().Retargeted(w.tick()) })},
	{"closed on the forge", onOpenMR(func(w *world) { w.Request.Proposal().ClosedOnForge(w.tick()) })},
	{"merge refused", onOpenMR(func(w *world) { w.Request.Proposal().MergeRefused("it says no", false, w.tick()) })},
	{"rejected", func(w *world) error { return w.Request.Review().Reject(by("reviewer"), "no") }},
	{"changes requested", func(w *world) error { return w.Request.Review().RequestChanges(by("reviewer"), "less") }},
	{"edit on main", func(w *world) error {
		if !w.Git.Present || w.Request.Phase() == request.Applying {
			return errNotNow
		}
		w.Git, w.Edited = request.Holding("by hand"), true
		return nil
	}},
	{"state restored", func(w *world) error {
		if w.Locked || w.Request.Lane || w.Applier != nil || len(w.Versions) == 0 {
			return errNotNow
		}
		w.Versions, w.State, w.Restored = append(w.Versions, w.State), maps.Clone(w.Versions[0]), w.tick()
		return nil
	}},
	{"deleted by hand", func(w *world) error {
		if w.Foreign || w.Request.Phase() == request.Applying {
			return errNotNow
		}
		w.Real = objects{}
		return nil
	}},
	{"backup restored after the apply", func(w *world) error {
		if w.Request.Next() != request.Land || w.Applier != nil {
			return errNotNow
		}
		lost := w.clone()
		lost.settle()
		w.Real, w.Made = lost.Real, lost.Made
		if w.Request.OpenMR() != nil && lost.Git != w.Git {
			w.merge()
		}
		w.Request.Work().Restored(w.Now, w.tick())
		return nil
	}},
}

func onOpenMR(happen func(*world)) func(*world) error {
	return func(w *world) error {
		if w.Request.OpenMR() == nil || w.Request.Current.Apply != nil {
			return errNotNow
		}
		happen(w)
		return nil
	}
}

// holds are those that come in place of a plan, and need nothing else to have happened.
var holds = []request.Hold{
	{Cause: request.HoldPlanFailed}, {Cause: request.HoldPlanFailed, Failure: request.Protected}, {Cause: request.HoldEmptyPlan},
	{Cause: request.HoldExists, Failure: request.Exists}, {Cause: request.HoldNoImport}, {Cause: request.HoldConflict},
	{Cause: request.HoldSetup}, {Cause: request.HoldApplier}, {Cause: request.HoldLeaseEnded},
}

// drawWorld starts a request of any action, on a resource whose state may have lost some of it.
func drawWorld(t *rapid.T) *world {
	w := &world{
		Now: noon, State: objects{}, Real: objects{}, Plans: map[int]request.ObjectChanges{}, Made: map[string]bool{},
		Importable: rapid.Bool().Draw(t, "importable"), Undeletable: rapid.Bool().Draw(t, "undeletable"),
	}
	values := rapid.Map(rapid.SampledFrom([]string{"small", "large"}), request.Holding)
	actions := []request.Action{request.Create, request.Create, request.Update, request.Sync, request.Delete, request.Import, request.Forget}
	d := request.Draft{Action: rapid.SampledFrom(actions).Draw(t, "action"), Resource: request.ResourceID{Team: "alpha", Name: "data"}}
	if d.Action != request.Import && d.Action != request.Forget && rapid.IntRange(0, 4).Draw(t, "applier") == 4 {
		u := rapid.SampledFrom(setUps()).Draw(t, "set-up")
		w.Applier, w.Unread = &request.Applier{MergeFirst: u.MergeFirst, Gate: u.Gate}, !u.Reports
	}
	if d.Action.Begins() {
		w.Foreign = rapid.IntRange(0, 3).Draw(t, "name in use") == 3
		if w.Foreign {
			w.Real["main"] = "theirs"
		}
	} else {
		w.Git = values.Draw(t, "applied")
		w.Applied, w.State, w.Real, w.Expected = w.Git, module(w.Git), module(w.Git), len(module(w.Git))
		w.Versions = []objects{{}}
		for _, address := range rapid.SampledFrom([][]string{nil, {"main", "extra"}, {"extra"}}).Draw(t, "lost from the state") {
			delete(w.State, address)
		}
	}
	d.Applied, d.Edit.Before = w.Applied, w.Git
	switch d.Action {
	case request.Sync:
		d.Edit.After = w.Git
	case request.Delete, request.Forget:
		d.Removed = w.Git
	default:
		d.Edit.After = values.Draw(t, "asked")
	}
	w.Request = request.New("req-1", d, by("author"))
	return w
}

// stumble takes the request on to its next stop, or a part of the way, and then has something happen.
func stumble(t *rapid.T, w *world) {
	l := luck{
		End:        rapid.SampledFrom([]request.Result{request.Unseen, request.Errored, request.Succeeded}).Draw(t, "end"),
		Operations: rapid.IntRange(0, 2).Draw(t, "operations"), Saves: rapid.Bool().Draw(t, "saves"),
		LosesEngine: rapid.Bool().Draw(t, "loses the engine"),
	}
	steps := rapid.SampledFrom([]int{20, 20, 20, 20, 0, 1, 2, 3, 4, 5}).Draw(t, "steps")
	for range steps {
		if !w.work(l) && w.approve() != nil {
			break
		}
	}
	r := &w.Request
	if r.Closed != nil {
		return
	}
	if r.Phase() == request.Planning && rapid.Bool().Draw(t, "held") {
		r.HoldFor(rapid.SampledFrom(holds).Draw(t, "hold"))
		return
	}
	var possible []string
	outcomes := map[string]*world{}
	for _, m := range slices.Concat(remedies, mishaps) {
		after := w.clone()
		if m.do(after) == nil {
			possible, outcomes[m.name] = append(possible, m.name), after
		}
	}
	if len(possible) > 0 {
		*w = *outcomes[rapid.SampledFrom(possible).Draw(t, "move")]
	}
}

// untruth says how a closed request's last sentence, or what Sutler has stored, differs from the world. It is "" if neither does.
func (w *world) untruth() string {
	r := &w.Request
	says, applied := r.Wording().WaitingFor(), r.Current.Apply != nil
	leftBehind := slices.ContainsFunc(w.unmanaged(), func(address string) bool { return w.Made[address] })
	asWanted := !slices.ContainsFunc(module(w.Git).addresses(), func(address string) bool {
		return w.Real[address] != w.Git.Text || w.State[address] == ""
	})
	switch {
	case w.Locked:
		return "the state is still locked"
	case w.Foreign && w.Real["main"] == "":
		return "somebody else's object is destroyed"
	case w.Git != w.Applied && (applied || !w.Edited):
		return "git holds values that were not applied"
	case applied && !w.Git.Present && len(w.State) > 0:
		return "the state still has objects"
	case strings.Contains(says, "It is deleted") && len(w.Real) > 0:
		return "it exists"
	case (strings.Contains(says, "It was reverted") || strings.Contains(says, "ready to use")) && !asWanted && !r.Current.Plan.Partial:
		return "it is not as git says"
	case applied && leftBehind && !w.Unread && !r.Current.Plan.Partial && r.Action != request.Forget && !r.MayRemain() && !r.Forgets():
		return "what the request made is left behind without a word"
	case strings.Contains(says, "It was reverted") && leftBehind:
		return "what the request made still exists"
	}
	return ""
}

// maxRemedies is the longest way out that anybody should have to find.
const maxRemedies = 5

// reaches searches the remedies, fewest first, for a closed request that meets the goal. Every close that it passes has to be true.
func reaches(t *rapid.T, start *world, goal func(*world) bool) bool {
	type path struct {
		end   *world
		moves []string
	}
	queue := []path{{end: start.clone()}}
	for ; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		p.end.settle()
		if p.end.Request.Closed != nil {
			if untruth := p.end.untruth(); untruth != "" {
				t.Fatalf("after %q the request says %q, but %s", p.moves, p.end.Request.Wording().WaitingFor(), untruth)
			}
			if goal(p.end) {
				return true
			}
			continue
		}
		if len(p.moves) == maxRemedies {
			continue
		}
		for _, m := range remedies {
			next := p.end.clone()
			if m.do(next) == nil {
				queue = append(queue, path{next, append(slices.Clip(p.moves), m.name)})
			}
		}
	}
	return false
}

func (w *world) String() string {
	r := &w.Request
	return fmt.Sprintf("%s, %s: %q; git %v, state %v, real %v", r.Action, r.Phase(), r.Wording().WaitingFor(), w.Git, w.State, w.Real)
}

func TestEveryStateHasAWayToAClosedRequestThatSaysWhatIsSo(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		for range 8 {
			stumble(t, w)
			if !reaches(t, w, func(*world) bool { return true }) {
				t.Fatalf("there is no way out of %s", w)
			}
			if w.Request.Closed != nil {
				return
			}
		}
	})
}

func TestACreateCanBeFinishedWhileNothingIsInItsWay(t *testing.T) {
	creates := rapid.Custom(drawWorld).Filter(func(w *world) bool { return w.Request.Action == request.Create })
	exists := func(w *world) bool { return w.Request.Phase() == request.Done && w.Real["main"] != "" }
	proptest.Check(t, func(t *rapid.T) {
		w := creates.Draw(t, "world")
		for range 4 {
			stumble(t, w)
			r := &w.Request
			if r.Closed != nil || r.Current.Reverts {
				return
			}
			if len(w.unmanaged()) == 0 && !reaches(t, w, exists) {
				t.Fatalf("there is no way to create it from %s", w)
			}
		}
	})
}
