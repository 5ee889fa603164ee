// Package drift checks whether what has been applied is still as git says, one root at a time. It changes neither a state nor
// a real thing.
package drift

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/reconcile/enginerun"
	"github.com/sutler-portal/sutler/app/reconcile/replica"
	"github.com/sutler-portal/sutler/app/reconcile/step"
)

// Workspace names the work directory of its plans.
const Workspace = "drift"

// A check is put off briefly while its root is being applied, and for longer after a failure.
const (
	pauseWhileLanding = 2 * time.Second
	pauseAfterFailure = time.Minute
)

var errLanding = errors.New("a request is landing on the root")

// Checker checks the roots that are due.
type Checker struct {
	*step.Env
	Host     *enginerun.Host
	Mirror   *replica.Mirror
	Schedule Schedule
	// Environments are the only ones that it checks. None means all.
	Environments []string
}

// Reschedule has every root take a new turn if the schedule, or the server's time zone, is not the one that it last ran with.
func (c Checker) Reschedule(ctx context.Context) {
	schedule := fmt.Sprint(c.Schedule.DriftEvery, c.Schedule.DriftWindow, c.Now().Format(" -0700"))
	if err := c.Store.ResetDriftSchedule(ctx, schedule); err != nil {
		c.Log.WarnContext(ctx, "drift checks keep their earlier times", "error", err)
	}
}

// CheckNext checks the root that is due next, and reports whether there was one.
func (c Checker) CheckNext(ctx context.Context) (bool, error) {
	first, err := c.Store.DriftDue(ctx, c.Environments)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	err = c.takeAndCheck(ctx, first)
	if errors.Is(err, store.ErrNotFound) { // It has been taken, asked for again or deleted.
		return true, nil
	}
	return true, err
}

// takeAndCheck takes the root by moving its due time, which only one node can do.
func (c Checker) takeAndCheck(ctx context.Context, first store.Checked) error {
	began := c.Now()
	if unscheduled := first.DriftDue.IsZero() && first.RequestedAt.IsZero(); unscheduled {
		return c.Store.PostponeDrift(ctx, first, c.Schedule.NextDrift(first.Root, began))
	}
	// This outlasts a check, so only one whose server has died is taken again.
	until := began.Add(4 * c.Host.Runner.Limits().PlanLimit)
	if err := c.Store.PostponeDrift(ctx, first, until); err != nil {
		return err
	}
	first.DriftDue = until
	err := c.checkRoot(ctx, first, began)
	switch {
	case err == nil || ctx.Err() != nil:
		return err
	case errors.Is(err, errLanding):
		return c.Store.PostponeDrift(ctx, first, c.Now().Add(pauseWhileLanding))
	}
	return errors.Join(err, c.Store.PostponeDrift(ctx, first, c.Now().Add(pauseAfterFailure)))
}

// checkRoot plans main, and records for each resource of the root what has drifted.
func (c Checker) checkRoot(ctx context.Context, first store.Checked, began time.Time) error {
	c.Mirror.CatchUp(ctx)
	main, err := c.Source.Main()
	if err != nil {
		return err
	}
	placed := main.Locate(first.Resource)
	all, err := c.onRoot(ctx, main, first)
	if err != nil {
		return err
	}
	if err := c.checkQuiet(ctx, placed.Root, began); err != nil {
		return err
	}
	var parsed plan.Parsed
	var failure *plan.Diagnostic
	worthPlanning := slices.ContainsFunc(all, func(checked store.Checked) bool {
		lag, _ := main.Lag(c.Keys, checked.Resource)
		return lag.Comparable() && main.Catalog.HasTeam(checked.ID.Team)
	})
	if worthPlanning && main.RunsEngine(first.ID) {
		parsed, failure = c.Host.PlanCommit(ctx, c.Log, main, placed, Workspace)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err := c.checkQuiet(ctx, placed.Root, began); err != nil {
		return err
	}
	for _, checked := range all {
		found, notice := c.verdict(main, checked, parsed, failure)
		if err := c.Store.SaveDrift(ctx, checked, found, c.Schedule.NextDrift(first.Root, c.Now()), notice); err != nil {
			return err
		}
	}
	return nil
}

// onRoot lists the resources in first's root, with the slots that they have on main.
func (c Checker) onRoot(ctx context.Context, main *platform.Snapshot, first store.Checked) ([]store.Checked, error) {
	if !first.Slot.Traits().SharesRoot {
		return []store.Checked{first}, nil
	}
	inEnvironment := store.ResourceFilter{Scope: store.Scope{All: true}, Search: store.Search{Environment: first.ID.Environment}}
	all, err := c.Store.AllChecked(ctx, inEnvironment)
	if err != nil {
		return nil, err
	}
	for i := range all {
		all[i].Resource = main.Locate(all[i].Resource)
	}
	root := main.Locate(first.Resource).Root
	return slices.DeleteFunc(all, func(other store.Checked) bool { return other.Root != root }), nil
}

// checkQuiet returns errLanding if a request is landing on the root, or has since then. A plan would see half of that.
func (c Checker) checkQuiet(ctx context.Context, root request.RootID, since time.Time) error {
	landing, err := c.Store.Landing(ctx, &request.Request{Root: root}, since)
	if err != nil {
		return err
	}
	for _, r := range landing {
		failedSince := r.Current.Apply != nil && r.WaitingSince().After(since)
		if r.Lane || r.Closed != nil || failedSince {
			return errLanding
		}
	}
	return nil
}

// verdict returns what is to be stored for one resource, and the notice for its team if it has newly drifted.
func (c Checker) verdict(
	main *platform.Snapshot, checked store.Checked, parsed plan.Parsed, failure *plan.Diagnostic,
) (store.Drift, *request.Notice) {
	lag, inputs := main.Lag(c.Keys, checked.Resource)
	if !lag.Comparable() || !main.Catalog.HasTeam(checked.ID.Team) {
		return checked.Drift, nil
	}
	found := store.Drift{At: c.Now(), Inputs: inputs, Behind: lag != platform.NoLag, Failure: failure, Notified: checked.Drift.Notified}
	if failure != nil {
		return found, nil
	}
	found.Changes, found.Failure = driftOf(main, checked.Resource, parsed, found.Behind)
	if found.Failure != nil {
		return found, nil
	}
	found.Notified = len(found.Changes) > 0
	if !found.Notified || checked.Drift.Notified {
		return found, nil
	}
	words := english.Plural(len(found.Changes), "object is", "objects are") +
		" different from the configuration. On the resource's page you can see the change, and undo it or keep it."
	return found, new(checked.ID.Notice(request.TopicDrift, words, found.At))
}
