package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

func (j *job) takeLane(ctx context.Context) error {
	if err := j.heedPauses(ctx); err != nil {
		return err
	}
	if j.r.Current.Pause != nil {
		return errBlocked
	}
	taken, err := j.Store.TakeLane(ctx, j.claim)
	if err != nil || taken {
		return err
	}
	others, err := j.Store.Landing(ctx, &j.r, j.Now())
	stuck := slices.ContainsFunc(others, func(other request.Request) bool { return other.NeedsRepair() && !other.Lane })
	if err == nil && stuck != j.r.Current.BehindRepair {
		_, err = j.record(ctx, func(r *request.Request) { r.Current.BehindRepair = stuck })
	}
	return cmp.Or(err, errBlocked)
}

// heedPauses records a grace period or a freeze that has begun or ended, and then returns errOvertaken.
func (j *job) heedPauses(ctx context.Context) error {
	pause, err := j.pause(ctx)
	if err != nil || j.r.PausedAs(pause) {
		return err
	}
	_, err = j.record(ctx, func(r *request.Request) { r.PauseFor(pause, j.Now()) })
	return cmp.Or(err, errOvertaken)
}

// heedRefusal records the freeze if err is the store's refusal to let an apply start in one. It returns any other err as it is.
func (j *job) heedRefusal(ctx context.Context, err error) error {
	if !errors.Is(err, store.ErrFrozen) {
		return err
	}
	return cmp.Or(j.heedPauses(ctx), errOvertaken)
}

// pause is nil unless a grace period or a freeze is running.
func (j *job) pause(ctx context.Context) (pause *request.Pause, err error) {
	main, err := j.Source.Main()
	if err != nil {
		return nil, err
	}
	if environment := main.Catalog.Environment(j.r.Resource.Environment); environment != nil {
		pause = j.r.Grace(environment.Rules, j.Now())
	}
	freeze, err := j.Store.FreezeOn(ctx, j.r.Resource.Environment, j.r.Root)
	if freeze != nil && (pause == nil || freeze.Until.After(pause.Until)) {
		pause = &request.Pause{Until: freeze.Until, Freeze: freeze.Reason}
	}
	return pause, err
}

// land makes the final plan, merges, and starts the apply of that plan. A crash anywhere before
// the apply is recorded leads back here, and so to a new final plan.
func (j *job) land(ctx context.Context) error {
	if err := j.observe(ctx, j.r); err != nil {
		return err
	}
	if err := j.entrust(ctx); err != nil {
		return err
	}
	if j.r.Current.External != nil {
		return j.invite(ctx)
	}
	rn, err := j.recordApply(ctx)
	if err != nil {
		j.discardWorkspace(ctx)
		return j.heedRefusal(ctx, err)
	}
	return rn.workspace.StartApply(rn.env)
}

// recordApply does all that comes before the engine is started on the final plan, and returns the run for that.
func (j *job) recordApply(ctx context.Context) (*run, error) {
	commit, root, err := j.clear(ctx)
	if err != nil {
		return nil, err
	}
	rn, err := j.newRun(ctx, newRunID(), root)
	if err != nil {
		return nil, err
	}
	// Writing credentials are fetched only for a cleared plan, and while a failure still leaves main untouched.
	if err := j.equipOrHold(ctx, rn, config.ApplyPhase); err != nil {
		return nil, err
	}
	if err := rn.fitToPlan(); err != nil {
		return nil, err
	}
	if err := j.heedPauses(ctx); err != nil { // The final plan may have taken minutes.
		return nil, err
	}
	if err := j.Runner.CheckRoom(); err != nil {
		return nil, err
	}
	if err := rn.workspace.KeepSecrets(j.seal(rn.given)); err != nil {
		return nil, err
	}
	if j.r.OpenMR() != nil {
		commit, err = j.merge(ctx, root)
		if err != nil {
			return nil, err
		}
		if err := j.checkMerged(commit, root); err != nil {
			return nil, err
		}
	}
	apply := request.Apply{
		Run: rn.id, Commit: commit, Inputs: root.Inputs(j.Keys), Backend: root.BackendDigest(j.Keys), Started: j.Now(), Node: j.Node,
	}
	return rn, j.Store.StartRun(ctx, j.claim, rn.id, store.ApplyRun, j.ifCurrent(func(r *request.Request) { r.StartApply(apply) }))
}

// clear makes the final plan, and returns the commit of main that it is true to. errOvertaken
// means that there is none: the facts now say what comes next.
func (j *job) clear(ctx context.Context) (string, *platform.Root, error) {
	commit, root, err := j.rootOnMain()
	if err != nil {
		return "", nil, err
	}
	cleared := false
	if err := j.plan(ctx, root, store.FinalPlanRun, func(r *request.Request, p request.Plan) {
		r.FinalPlanned(p)
		cleared = r.Current.Cleared
	}); err != nil {
		return "", nil, err
	}
	if !cleared {
		return "", nil, errOvertaken
	}
	return commit, root, nil
}
