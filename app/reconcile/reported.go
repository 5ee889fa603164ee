package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// Desk takes what an external applier's pipeline sends. It runs no engine, and keeps no plan or state: it reads them in memory.
// Its errors are faults. A commit that is none of Sutler's is not found.
type Desk struct{ *Worker }

// remembered is how long after its close a request's commits are still told from those written by hand.
const remembered = 30 * 24 * time.Hour

// find returns the request that a commit is about, which need not be one that can use a report on it. For the gate, that includes one that an
// apply of the commit would undo, or apply unseen.
func (d Desk) find(ctx context.Context, root request.RootID, commit string, gate bool) (request.Request, error) {
	open, fetched := d.Forge.List(ctx) // A result is taken even while the forge is down.
	open = slices.DeleteFunc(open, func(mr forge.MR) bool { return mr.Head != commit || mr.Branch == "" })
	if len(open) > 0 && !d.Repo.Has(commit) {
		_, fetched = d.Forge.Head(ctx, open[0].Branch)
	}
	all, err := d.Store.OnRoot(ctx, root, d.Now().Add(-remembered))
	if err != nil {
		return request.Request{}, err
	}
	for _, r := range all {
		if r.Current.Apply != nil && r.Current.Apply.Commit == commit && r.Closed == nil {
			return r, nil
		}
	}
	for _, about := range []func(r *request.Request) bool{
		func(r *request.Request) bool {
			return r.Closed == nil && (&job{Worker: d.Worker, r: *r}).carries(commit)
		},
		func(r *request.Request) bool { return r.Knows(commit) },
		// What a person pushes to a request's branch is no change written by hand: it has the request's values.
		func(r *request.Request) bool {
			return slices.ContainsFunc(open, func(mr forge.MR) bool { return request.OfBranch(mr.Branch) == r.ID })
		},
	} {
		if i := slices.IndexFunc(all, func(r request.Request) bool { return about(&r) }); i >= 0 {
			return all[i], nil
		}
	}
	if fetched != nil {
		return request.Request{}, fault.Unavailable("Sutler cannot read the forge just now, and so cannot tell whose commit this is.")
	}
	if i := slices.IndexFunc(all, func(r request.Request) bool { return r.NeedsRepair() || r.Closed == nil && r.Current.Cleared }); gate && i >= 0 {
		return all[i], fault.Conflict("Request %s is landing on this root, so nothing else may be applied.", all[i].ID)
	}
	return request.Request{}, fault.NotFound("%s %.8s on root %s.", request.NoneOfOurs, commit, root)
}

// carries reports whether the commit is the current revision's own: its branch's head, a commit of main that has its values or, with no
// merge request open, any commit that has the root as main does.
func (j *job) carries(commit string) bool {
	branch := j.r.Branch()
	if j.r.Current.External == nil {
		return false
	}
	if branch != nil && branch.Revision == j.r.Current.Number && commit == branch.Head {
		return true
	}
	if slot, err := j.Source.SlotAt(commit, j.r.Slot); err != nil || slot != j.r.Current.Edit.After {
		return false
	}
	if branch != nil && len(branch.Commits) > 0 && commit == branch.Commits[len(branch.Commits)-1] {
		return true // It has been pushed, and that is not recorded yet.
	}
	main, err := j.Source.Main()
	if err != nil {
		return false
	}
	if branch != nil && j.Repo.Holds(main.Commit, commit) &&
		(j.Repo.Holds(commit, branch.Head) || branch.Merge != nil && j.Repo.Holds(commit, branch.Merge.Commit) || branch.Merge == nil && commit == main.Commit) {
		return true
	}
	root, err := j.root(main)
	return err == nil && (branch == nil || branch.Merge != nil) && j.upToDate(root, commit)
}

// take returns the job for a report on the commit, once Sutler has done its own part.
func (d Desk) take(ctx context.Context, root request.RootID, commit string, gate bool) (*job, error) {
	r, err := d.find(ctx, root, commit, gate)
	if err == nil {
		r, err = d.caughtUp(ctx, r)
	}
	j := &job{Worker: d.Worker, r: r}
	applied := j.r.Current.Apply != nil && j.r.Current.Apply.Commit == commit
	switch {
	case err != nil:
		return j, err
	case j.r.Current.External == nil:
		return j, fault.Conflict("Sutler applies request %s itself.", r.ID)
	case !applied && (j.r.Closed != nil || j.r.Current.Apply != nil || !j.carries(commit)):
		return j, fault.Conflict("Commit %.8s is not the one that request %s waits for. %s", commit, r.ID, j.r.Brief())
	}
	return j, nil
}

// save applies a report unless a person has amended or closed the request meanwhile.
func (j *job) save(ctx context.Context, change func(*request.Request) error, runs ...store.Reported) (request.Request, error) {
	r, err := j.Store.UpdateReported(ctx, j.r.ID, func(r *request.Request) error {
		if r.Closed != nil || r.Current.Number != j.r.Current.Number || r.Current.External == nil {
			return fault.Conflict("Request %s has changed this moment. %s", r.ID, r.Brief())
		}
		return change(r)
	}, runs...)
	if err != nil {
		return j.r, err
	}
	return r, nil
}

// decodeInTurn has large documents read one at a time, since each then takes several times its size. The caller calls done.
func (w *Worker) decodeInTurn(document []byte) (done func()) {
	if len(document) <= runner.LargeDocument {
		return func() {}
	}
	w.decoding.Lock()
	return w.decoding.Unlock
}

// reportedPlan is a plan, read against main's rules and policies.
type reportedPlan struct {
	request.Plan
	run store.Reported
	// inputs are those of the commit, and upToDate says that its root is main's.
	inputs   string
	upToDate bool
	// objection is nil unless the plan would not do what was asked.
	objection *holdError
}

func (j *job) readReported(ctx context.Context, commit string, planJSON []byte, purpose store.RunPurpose) (p reportedPlan, err error) {
	done := j.decodeInTurn(planJSON)
	defer done()
	switch has, err := plan.HasEntry(planJSON, j.r.Slot.Variable, j.r.Slot.Key); {
	case err != nil:
		return p, fault.InvalidField("plan", "The plan cannot be used: %s.", err)
	case has == j.r.Current.Destroys():
		return p, fault.InvalidField("plan", "The plan was not made with this commit's %s. Check its var files.", j.r.Slot.File)
	}
	main, mainErr := j.Source.Main()
	at, err := j.Source.At(commit)
	if err = cmp.Or(mainErr, err); err != nil {
		return p, err
	}
	var root, planned *platform.Root
	if root, err = j.root(main); err == nil {
		planned, err = j.root(at)
	}
	if err != nil {
		return p, fault.Conflict("%s", needsMending(err))
	}
	var passing []request.Request
	if purpose == store.PlanRun {
		if passing, err = j.Store.Landing(ctx, &j.r, j.r.Current.Made.At); err != nil {
			return p, err
		}
	}
	rn := &run{id: newRunID()}
	p.inputs, p.upToDate = planned.Inputs(j.Keys), j.upToDate(root, commit)
	parsed, made, err := j.readPlan(ctx, rn, root, planJSON, passing, []string{p.inputs})
	if err != nil {
		return p, err
	}
	p.Plan, p.run = made, store.Reported{
		ID: rn.id, Purpose: purpose, Findings: j.findings(parsed), Line: "The applier reported this plan for commit " + commit + ".",
	}
	err = j.vet(ctx, root, parsed)
	if errors.As(err, &p.objection) {
		return p, nil
	}
	return p, err
}

// Plan takes a plan for review.
func (d Desk) Plan(ctx context.Context, root request.RootID, commit string, planJSON []byte) (request.Request, error) {
	j, err := d.take(ctx, root, commit, false)
	if err != nil || j.r.Current.Apply != nil {
		return j.r, cmp.Or(err, errApplied(&j.r))
	}
	p, err := j.readReported(ctx, commit, planJSON, store.PlanRun)
	if err != nil {
		return j.r, err
	}
	return j.save(ctx, func(r *request.Request) error {
		switch {
		case r.Current.Apply != nil || r.Current.Cleared:
			return errApplied(r)
		case p.objection != nil && r.Current.Hold != nil && !r.HeldFor(request.HoldApplier):
		case p.objection != nil:
			r.Current.External.Reports = true
			r.HoldFor(request.Hold{Cause: p.objection.cause, Message: p.objection.message, At: d.Now()})
		default:
			r.ApplierPlanned(p.Plan, p.inputs)
		}
		return nil
	}, p.run)
}

func errApplied(r *request.Request) error {
	return fault.Conflict("The apply of request %s has begun already. %s", r.ID, r.Brief())
}

// Gate returns nil only for the approved plan, in its turn, and then records that its apply has begun. Another plan goes to review in its place.
func (d Desk) Gate(ctx context.Context, root request.RootID, commit string, planJSON []byte, by request.Act) (request.Request, error) {
	j, err := d.take(ctx, root, commit, true)
	if err != nil {
		return j.r, err
	}
	p, err := j.readReported(ctx, commit, planJSON, store.FinalPlanRun)
	pause, pauseErr := j.pause(ctx)
	if err = cmp.Or(err, pauseErr); err != nil {
		return j.r, err
	}
	if rev := j.r.Current; rev.Apply != nil {
		if rev.Apply.Result == request.Running && rev.External.Gated && (rev.Plan.Seal == p.Seal || rev.Plan.Also != nil && rev.Plan.Also.Without == p.Seal) {
			return j.r, nil // The first answer may have been lost. The engine applies a saved plan only once.
		}
		return j.r, errApplied(&j.r)
	}
	run, apply := reportedApply(commit, "It passed the gate")
	var refusal string
	r, err := j.save(ctx, func(r *request.Request) error {
		switch {
		case !r.Invited():
			return fault.Conflict("Request %s may not be applied now. %s", r.ID, r.Brief())
		case pause != nil:
			r.PauseFor(pause, d.Now())
		case !p.upToDate:
			r.Uninvite()
			refusal = "The root has changed on main since this commit, so plan the newest one. "
		case p.objection != nil:
			r.HoldFor(request.Hold{Cause: p.objection.cause, Message: p.objection.message, At: d.Now()})
		default:
			r.Current.External.Inputs, r.Current.External.Reports = p.inputs, true
			if r.FinalPlanned(p.Plan); r.Current.Plan.Run == p.Run {
				refusal = "This is not the approved plan, and it has gone to review in its place. "
			} else if r.Current.Cleared {
				r.ApplierBegan(apply, true, by)
			}
		}
		return nil
	}, p.run, run)
	if errors.Is(err, store.ErrFrozen) {
		return r, fault.Conflict("Request %s may not be applied now. A freeze has just begun.", r.ID)
	}
	if err == nil && r.Current.Apply != nil {
		return r, nil
	}
	return r, cmp.Or(err, fault.Conflict("Request %s may not be applied. %s%s", r.ID, refusal, r.Brief()))
}

// Result takes the end of an apply.
func (d Desk) Result(ctx context.Context, root request.RootID, commit string, succeeded bool, by request.Act) (request.Request, error) {
	j, err := d.take(ctx, root, commit, false)
	if succeeded && fault.Is(err, fault.KindConflict) && j.r.Current.External != nil {
		_, failure := d.Store.Update(ctx, j.r.ID, func(r *request.Request) error { r.AppliedAstray(commit, by); return nil })
		err = cmp.Or(failure, err)
	}
	if err != nil || j.r.Closed != nil {
		return j.r, err
	}
	run, apply := reportedApply(commit, "It reported the result")
	return j.save(ctx, func(r *request.Request) error {
		r.ApplierEnded(apply, succeeded, "The applier's own log says why.", by)
		return nil
	}, run)
}

// Outputs takes the state that an apply has left. The entry's outputs are published once the request is done, or at once if it is.
func (d Desk) Outputs(ctx context.Context, root request.RootID, commit string, stateJSON []byte) (request.Request, error) {
	j, err := d.take(ctx, root, commit, false)
	if err != nil {
		return j.r, err
	}
	main, err := d.Source.Main()
	if err != nil {
		return j.r, err
	}
	form, err := main.Form(j.r.Resource, j.r.Slot)
	if err != nil {
		return j.r, fault.Conflict("%s", needsMending(err))
	}
	done := d.decodeInTurn(stateJSON)
	defer done()
	state, err := plan.ParseState(stateJSON, new(plan.Secrets))
	if err != nil {
		return j.r, fault.InvalidField("state", "This is not a state as `show -json` prints it. What `output -json` prints does not say which texts are secret.")
	}
	entry := state.Entry(form.Shared.Output, j.r.Slot.Key)
	outputs := request.Outputs{Commit: commit, Outputs: form.Kind.Publishable(entry.Outputs), Withheld: entry.Withheld}
	if _, err := j.save(ctx, func(r *request.Request) error { r.Current.External.Outputs = &outputs; return nil }); !fault.Is(err, fault.KindConflict) {
		return j.r, err
	}
	return j.r, d.Store.SetOutputs(ctx, &j.r, outputs.Outputs)
}
